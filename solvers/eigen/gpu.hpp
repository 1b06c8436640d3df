// How the eigensolvers' steps are spread over a GPU. It has the interface of Cpu.
#pragma once

#include "dense/product.hpp"
#include "eigen/device_subtrees.hpp"
#include "eigen/device_vectors.hpp"

#include <algorithm>

namespace idem::detail::eigen {

template <class Step>
struct CrewKernel {
  static constexpr int most_warps = 16, resident_teams = 2;
  Step step;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    step(Crew<Team>{team, team.rank(), team.size(), reinterpret_cast<std::uint64_t*>(team.scratch)}, team.index);
  }
};

/// Several crews of `threads` may share a team. Spare threads join the last crew's barriers, with a rank that gets no
/// work.
template <class Step>
struct GroupKernel {
  static constexpr int most_warps = Step::most_warps, resident_teams = Step::resident_teams;
  std::int64_t count;
  int threads, per_team, bytes;
  Step step;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t first = team.index * per_team;
    const int in_team =
        per_team == 1 ? 0
                      : min(team.rank() / threads, static_cast<int>(min<std::int64_t>(per_team, count - first)) - 1);
    const int rank = team.rank() - in_team * threads;
    auto* const board = reinterpret_cast<std::uint64_t*>(team.scratch + per_team * bytes) + in_team * threads;
    step(Crew<Team>{team, rank < threads ? rank : idle_rank, threads, board}, first + in_team,
         team.scratch + in_team * bytes);
  }
};

/// Warps that work alone, `each` of them on one of `count` jobs.
struct LooseWarps {
  static constexpr int per_team = 4;
  unsigned count, each;

  League league() const { return {divide_up<std::int64_t>(std::int64_t{count} * each, per_team), per_team, 0}; }

  /// Calls `work(job, warp)`.
  template <class Team, class Work>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, const Work& work) const {
    const unsigned warp = static_cast<unsigned>(team.index) * per_team + team.warp(), job = warp / each;
    if (job < count) work(job, static_cast<int>(warp - job * each));
  }
};

template <class Scalar, class Step>
struct OwnerKernel {
  static constexpr int most_warps = LooseWarps::per_team, resident_teams = sizeof(Scalar) == 8 ? 6 : 8;
  LooseWarps warps;
  int lane_bits;
  Step step;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    warps.run(team, [&](std::int64_t job, int warp) {
      const int thread = warp * warp_lanes + team.lane(), lanes = 1 << lane_bits;
      if constexpr (can_shuffle<decltype(team.member)>) {
        using Group = LaneGroup<decltype(team.member)>;
        step(Owner<Scalar, false, Group>{thread >> lane_bits, {team.member, thread & (lanes - 1), lanes}}, job);
      } else if (thread % lanes == 0) {
        step(Owner<Scalar, false>{thread >> lane_bits}, job);
      }
    });
  }
};

struct WarpOfRows {
  static constexpr int size = warp_lanes;
  int rank;
};

template <class Step>
struct ColumnKernel {
  static constexpr int most_warps = LooseWarps::per_team, resident_teams = 12;
  LooseWarps warps;
  Step step;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    warps.run(team, [&](std::int64_t job, int column) { step(WarpOfRows{team.lane()}, job, column); });
  }
};

/// What `Gpu` needs of a device. The tests put threads in its place.
template <class Exec>
struct Launcher {
  Exec exec;

  std::size_t scratch_bytes() const { return scratch_limit(exec); }
  template <class Kernel>
  void operator()(const char* label, const League& league, const Kernel& kernel) const {
    for_each_warp_team(label, exec, league, kernel);
  }
};

template <class Scalar, class Exec, class Launch = Launcher<Exec>>
class Gpu {
  using Subtrees = DeviceSubtrees<Scalar>;

 public:
  static constexpr int thread_lanes = 1;

  explicit Gpu(const Exec& exec) : launch_{exec}, multiplier_(exec, 0, 0) {}

  /// As large as the kernels' counts of warps allow.
  static std::int64_t wave_items(std::int64_t bytes_each) { return (std::int64_t{1} << 36) / bytes_each; }
  static std::int64_t item_step() { return 1; }

  bool has_scratch_for(int threads, std::size_t bytes) const {
    return group_bytes(threads, bytes) <= launch_.scratch_bytes();
  }

  void reserve(std::size_t /*bytes*/, int n) { multiplier_ = {launch_.exec, n, n}; }

  int prepare(const Tree& tree, const EigenOptions& options) {
    // Beyond this size too few teams fit a multiprocessor, and a level in the workspace is faster.
    int level = tree.level_within(104);
    while (Subtrees::scratch_bytes(tree.largest_node(level), divide_up(tree.largest_node(level), warp_lanes), true) >
           launch_.scratch_bytes())
      ++level;
    multiplier_ = {launch_.exec, options.vectors ? tree.largest_node(1) : 0, tree.n};
    return level;
  }

  void subtrees(const char* label, const TridiagonalJob<Scalar>& job, const Wave<Scalar>& wave, int level) const {
    const int size = Tree{wave.workspace.order()}.largest_node(level);
    const int warps =
        warps_for(size, Subtrees::most_warps, [&](int tried) { return Subtrees::scratch_bytes(size, tried, true); });
    const int per_team = warps * warp_lanes / size;
    launch_(label,
            {divide_up(wave.items << level, per_team), warps,
             Subtrees::scratch_bytes(size, warps, job.outputs.has_vectors())},
            Subtrees{job, wave, level, size, per_team});
  }

  template <class Step>
  void crews(const char* label, std::int64_t count, int size, const Step& step) const {
    const int warps = std::clamp(size / (count < 256 ? 64 : 128), size > 32 ? 2 : 1, CrewKernel<Step>::most_warps);
    launch_(label, {count, warps, warps * warp_lanes * sizeof(std::uint64_t)}, CrewKernel<Step>{step});
  }

  template <class Step>
  void groups(const char* label, std::int64_t count, int threads, std::size_t bytes, const Step& step) const {
    const auto team_bytes = [&](int warps) { return warps * warp_lanes / threads * group_bytes(threads, bytes); };
    const int warps = warps_for(threads, Step::most_warps, team_bytes), per_team = warps * warp_lanes / threads;
    launch_(label, {divide_up(count, per_team), warps, team_bytes(warps)},
            GroupKernel<Step>{count, threads, per_team, aligned(bytes), step});
  }

  template <class Work>
  void by_items(const char* /*label*/, std::int64_t items, const Work& work) const {
    work(*this, 0, items);
  }

  /// Where roots are few, up to eight lanes share each. More would cost more in loads than they save.
  template <class Step>
  void owners(const char* label, std::int64_t count, int size, const Step& step) const {
    int lane_bits = 0;
    while (lane_bits < 3 && (count * size << lane_bits) < 100'000 && 2 * chunk_poles << lane_bits <= size) ++lane_bits;
    const LooseWarps warps{static_cast<unsigned>(count),
                           static_cast<unsigned>(divide_up(size << lane_bits, warp_lanes))};
    launch_(label, warps.league(), OwnerKernel<Scalar, Step>{warps, lane_bits, step});
  }

  template <class Step>
  void columns(const char* label, std::int64_t count, int size, const Step& step) const {
    const LooseWarps warps{static_cast<unsigned>(count), static_cast<unsigned>(size)};
    launch_(label, warps.league(), ColumnKernel<Step>{warps, step});
  }

  const Multiplier<Scalar, Exec>& multiplier() const { return multiplier_; }

  void vectors_out(const char* label, const Wave<Scalar>& wave, const Outputs<Scalar>& outputs) const {
    using Kernel = DeviceVectors<Scalar>;
    const std::int64_t teams = wave.items * divide_up(wave.workspace.order(), Kernel::columns);
    launch_(label, {teams, Kernel::most_warps, sizeof(typename Kernel::Scratch)}, Kernel{wave, outputs});
  }

 private:
  static int aligned(std::size_t bytes) { return static_cast<int>(divide_up(bytes, 16) * 16); }
  /// With the crew's board.
  static std::size_t group_bytes(int threads, std::size_t bytes) {
    return aligned(bytes) + threads * sizeof(std::uint64_t);
  }

  /// The smallest team that leaves few lanes idle, for crews of `size`.
  template <class Bytes>
  int warps_for(int size, int most_warps, const Bytes& bytes) const {
    const auto busy = [&](int warps) {
      return 1 - static_cast<double>(warps * warp_lanes % size) / (warps * warp_lanes);
    };
    int best = divide_up(size, warp_lanes);
    for (int warps = best + 1; warps <= most_warps; ++warps) {
      if (busy(warps) > 1.1 * busy(best) && 3 * bytes(warps) <= launch_.scratch_bytes()) best = warps;
    }
    return best;
  }

  Launch launch_;
  Multiplier<Scalar, Exec> multiplier_;
};

}  // namespace idem::detail::eigen
