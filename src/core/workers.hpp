// Launches for kernels that keep a large tile in scratch memory: a team of warps on a GPU, a worker thread on a CPU.
#pragma once

#include "core/team.hpp"

#include <atomic>

namespace idem::detail {

inline constexpr int warp_lanes = strip_lanes;

/// `value`, which the whole warp shares. Told so, the compiler branches on it without guarding against divergence.
template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION Integer uniform(Integer value) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(all_lanes, value, 0);
#else
  return value;
#endif
}

/// Keeps a GPU's compiler from holding the contents of scratch memory in registers across this point.
KOKKOS_FORCEINLINE_FUNCTION void forget_memory() {
#ifdef __CUDA_ARCH__
  asm volatile("" ::: "memory");
#endif
}

// Atomic operations on a word of scratch memory, which return its old value. CUDA's own know the address space.
KOKKOS_FORCEINLINE_FUNCTION int swap_in_scratch(int* word, int expected, int value) {
#ifdef __CUDA_ARCH__
  return atomicCAS_block(word, expected, value);
#else
  return Kokkos::atomic_compare_exchange(word, expected, value);
#endif
}
KOKKOS_FORCEINLINE_FUNCTION int count_in_scratch(int* word) {
#ifdef __CUDA_ARCH__
  return atomicAdd_block(word, 1);
#else
  return Kokkos::atomic_fetch_add(word, 1);
#endif
}

template <class Member>
struct WarpTeam {
  std::int64_t index;
  Member member;
  /// Aligned to 16 bytes.
  char* scratch;
  int warp_index = uniform(member.team_rank() / warp_lanes);

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return member.team_size(); }
  KOKKOS_FORCEINLINE_FUNCTION int warp() const { return warp_index; }
  KOKKOS_FORCEINLINE_FUNCTION int warps() const { return size() / warp_lanes; }
  KOKKOS_FORCEINLINE_FUNCTION int lane() const { return rank() & (warp_lanes - 1); }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }
};

/// Whether lanes can read each other's registers, through `word_from`.
template <class Member>
inline constexpr bool can_shuffle = requires(Member member) { member.word_from(0U, 0, 1); };

struct League {
  std::int64_t teams;
  int warps;
  std::size_t scratch_bytes;
};

template <class Kernel>
struct WarpTeamLaunch {
  Kernel kernel;
  std::size_t scratch_bytes;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    auto* const scratch = static_cast<char*>(member.team_shmem().get_shmem_aligned(scratch_bytes, 16));
    kernel(WarpTeam<const Member&>{member.league_rank(), member, scratch});
  }
};

/// The most scratch memory that a team may have.
template <class Exec>
std::size_t scratch_limit(const Exec& /*exec*/) {
  return Kokkos::TeamPolicy<Exec>::scratch_size_max(0) - 16;
}

/// Calls `kernel(team)` in each thread. `Kernel::most_warps` bounds a team, and a multiprocessor should hold
/// `Kernel::resident_teams` of that size.
template <class Exec, class Kernel>
void for_each_warp_team(const char* label, const Exec& exec, const League& league, const Kernel& kernel) {
  using Bounds = Kokkos::LaunchBounds<Kernel::most_warps * warp_lanes, Kernel::resident_teams>;
  Kokkos::TeamPolicy<Exec, Bounds> policy(exec, static_cast<int>(league.teams), league.warps * warp_lanes);
  policy.set_scratch_size(0, Kokkos::PerTeam(league.scratch_bytes + 16));
  Kokkos::parallel_for(label, light_weight(policy), WarpTeamLaunch<Kernel>{kernel, league.scratch_bytes});
}

#ifdef KOKKOS_ENABLE_CUDA
// A TeamPolicy offers 48 KB of the 227 KB of scratch memory that Hopper has, so these launch on the instance's stream.

struct BlockMember {
  __device__ static int team_rank() { return static_cast<int>(threadIdx.x); }
  __device__ static int team_size() { return static_cast<int>(blockDim.x); }
  __device__ static void team_barrier() { __syncthreads(); }

  __device__ static void warp_barrier() { __syncwarp(); }

  /// The `word` of lane `source` in this aligned group of `lanes`, all of which must call.
  __device__ static std::uint32_t word_from(std::uint32_t word, int source, int lanes) {
    const unsigned first = threadIdx.x & (warp_lanes - lanes);
    return __shfl_sync(all_lanes >> (warp_lanes - lanes) << first, word, source, lanes);
  }
};

template <class Kernel>
__global__ __launch_bounds__(Kernel::most_warps* warp_lanes,
                             Kernel::resident_teams) void run_warp_team(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(128) char block_scratch[];
  kernel(WarpTeam<BlockMember>{blockIdx.x, {}, block_scratch});
}

inline std::size_t scratch_limit(const Kokkos::Cuda& exec) { return exec.cuda_device_prop().sharedMemPerBlockOptin; }

template <class Kernel>
void for_each_warp_team(const char* label, const Kokkos::Cuda& exec, const League& league, const Kernel& kernel) {
  if (league.teams == 0) return;
  const auto check = [&](cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(std::string(label) + ": " + cudaGetErrorString(error));
  };
  std::uint64_t event = 0;
  const bool watched = Kokkos::Tools::profileLibraryLoaded();
  if (watched) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &event);
  check(cudaSetDevice(exec.cuda_device()));
  check(cudaFuncSetAttribute(run_warp_team<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(scratch_limit(exec))));
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  check(cudaLaunchKernel(run_warp_team<Kernel>, dim3(league.teams), dim3(league.warps * warp_lanes), arguments,
                         league.scratch_bytes, exec.cuda_stream()));
  if (watched) Kokkos::Tools::endParallelFor(event);
}
#endif

/// A CPU thread at work on task `index`.
struct Worker {
  std::int64_t index;
  /// Aligned to a cache line, and holding whatever the last task left.
  char* scratch;
};

/// Scratch memory for each thread of a host instance. On a GPU it is empty.
template <class Exec>
class Workers {
 public:
  Workers(const Exec& exec, const char* label, std::size_t bytes_each)
      : count_(runs_on_host<Exec> ? exec.concurrency() : 0),
        stride_(divide_up(bytes_each, line) * line),
        scratch_(allocate<Array<char, Exec>>(exec, label, count_ * stride_)) {}

  int count() const { return count_; }

  /// Calls `kernel(worker)` for each of `tasks`, handing them out in order as threads fall idle.
  template <class Kernel>
  void for_each_task(const char* label, const Exec& exec, std::int64_t tasks, const Kernel& kernel) const {
    std::atomic<std::int64_t> next = 0;
    const auto work = [&](std::int64_t thread) {
      for (std::int64_t task = next++; task < tasks; task = next++)
        kernel(Worker{task, scratch_.data() + thread * stride_});
    };
    Kokkos::parallel_for(label, IndexRange<Exec>(exec, 0, min<std::int64_t>(count_, tasks)), work);
    fence(exec, label);
  }

 private:
  static constexpr std::size_t line = 64;

  int count_;
  std::size_t stride_;
  Array<char, Exec> scratch_;
};

}  // namespace idem::detail
