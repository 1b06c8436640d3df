// A team owns one tile of work: a block of 256 threads on a GPU, one thread on a CPU.
#pragma once

#include <idem/detail/compat.hpp>

#include <idem/detail/crew.hpp>
#include "core/spaces.hpp"
#include "core/strip.hpp"

namespace idem::detail {

inline constexpr int team_strips = 8;
inline constexpr int team_lanes = team_strips * strip_lanes;

/// Asks for the element that this thread will want in its next strip. A stencil has too few bytes in flight to fill a
/// GPU's memory bus without this. The address need not be valid.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_next([[maybe_unused]] const T* element) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0 + %1];" ::"l"(element), "n"(team_lanes * sizeof(T)));
#endif
}

struct HostTeam {
  std::int64_t index;

  KOKKOS_FORCEINLINE_FUNCTION static bool is_leader() { return true; }

  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {}

  /// Calls `function(strip)` on the strips of [first, last) in order. With `active`, `first` must start a strip.
  /// The first strip leaves out `skipped` lanes.
  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each_strip(std::int64_t first, std::int64_t last, const Function& function,
                                              ActiveBits active = nullptr, int skipped = 0) const {
    for (; first < last; first += strip_lanes, skipped = 0) {
      std::uint32_t lanes = (active == nullptr ? all_lanes : active[first / strip_lanes]) & all_lanes << skipped;
      if (last - first < strip_lanes) lanes &= (1U << (last - first)) - 1;
      if (lanes == all_lanes) {
        function(HostStrip<true>{first, lanes});
      } else if (lanes != 0) {
        function(HostStrip<false>{first, lanes});
      }
    }
  }
};

template <class Member>
struct DeviceTeam {
  std::int64_t index;
  const Member& member;
  double* scratch;

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION bool is_leader() const { return rank() == 0; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }

  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each_strip(std::int64_t first, std::int64_t last, const Function& function,
                                              ActiveBits active = nullptr, int skipped = 0) const {
    const int lane = rank() & (strip_lanes - 1);
    const auto count = static_cast<int>(last - first);
    const int start = rank() < skipped ? rank() + team_lanes : rank();
    if (active == nullptr) {
      for (int offset = start; offset < count; offset += team_lanes)
        function(DeviceStrip{first + (offset - lane), lane});
      return;
    }
    const std::uint32_t* const words = active + first / strip_lanes;
    for (int offset = start; offset < count; offset += team_lanes) {
      if ((words[offset >> 5] >> lane & 1) != 0) function(DeviceStrip{first + (offset - lane), lane});
    }
  }
};

/// The team as a crew. Only a kernel with a word of scratch memory for each lane may poll it.
KOKKOS_FORCEINLINE_FUNCTION Solo crew_of(const HostTeam& /*team*/) { return {}; }

template <class Member>
KOKKOS_FORCEINLINE_FUNCTION Crew<DeviceTeam<Member>> crew_of(const DeviceTeam<Member>& team) {
  return {team, team.rank(), team_lanes, reinterpret_cast<std::uint64_t*>(team.scratch)};
}

/// A thread of a team that never synchronises.
struct LooseMember {
  int rank;
  KOKKOS_FORCEINLINE_FUNCTION int team_rank() const { return rank; }
};

template <class Exec>
using DevicePolicy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<team_lanes>>;

template <class Exec>
using IndexRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

/// The hint passes the kernel's arguments by value. Without it Kokkos may stage them in constant memory, which all
/// streams share and wait for.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Kernel>
struct HostLaunch {
  Kernel kernel;
  void operator()(std::int64_t index) const { kernel(HostTeam{index}); }
};

template <class Kernel>
struct DeviceLaunch {
  Kernel kernel;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    void* const scratch = member.team_shmem().get_shmem(Kernel::scratch_doubles * sizeof(double));
    kernel(DeviceTeam<Member>{member.league_rank(), member, static_cast<double*>(scratch)});
  }
};

template <class Kernel>
struct LooseLaunch {
  Kernel kernel;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::uint32_t thread) const {
    const LooseMember member{static_cast<int>(thread % team_lanes)};
    kernel(DeviceTeam<LooseMember>{thread / team_lanes, member, nullptr});
  }
};

/// Below this many elements of work, waking a CPU's threads costs more than they save.
inline constexpr std::int64_t least_threaded_work = 16384;

/// Calls `kernel(team)` for `teams` teams, which between them touch about `work` elements. Only a kernel
/// with scratch memory may use barriers.
template <class Exec, class Kernel>
void for_each_team(const char* label, const Exec& exec, std::int64_t teams, std::int64_t work, const Kernel& kernel) {
  if (teams == 0) return;
  if constexpr (!runs_on_host<Exec> && Kernel::scratch_doubles == 0) {
    // A range is cheaper to launch than a league.
    using Threads = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::uint32_t>, Kokkos::LaunchBounds<team_lanes>>;
    Kokkos::parallel_for(label, light_weight(Threads(exec, 0, teams * team_lanes)), LooseLaunch<Kernel>{kernel});
  } else if constexpr (!runs_on_host<Exec>) {
    DevicePolicy<Exec> league(exec, static_cast<int>(teams), team_lanes);
    league.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_doubles * sizeof(double)));
    Kokkos::parallel_for(label, light_weight(league), DeviceLaunch<Kernel>{kernel});
  } else if (work >= least_threaded_work) {
    Kokkos::parallel_for(label, IndexRange<Exec>(exec, 0, teams), HostLaunch<Kernel>{kernel});
  } else {
    fence(exec, label);
    for (std::int64_t index = 0; index < teams; ++index) kernel(HostTeam{index});
  }
}

/// A plain loop over [0, count), for work that is neither hot nor a sum.
template <class Exec, class Function>
void for_each_index(const char* label, const Exec& exec, std::int64_t count, const Function& function) {
  Kokkos::parallel_for(label, light_weight(IndexRange<Exec>(exec, 0, count)), function);
}

}  // namespace idem::detail
