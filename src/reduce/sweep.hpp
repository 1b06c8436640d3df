// One pass over vectors, with sums fused in and delivered on the device. A step is a functor with
//
//     static constexpr int sums;      how many sums it forms
//     bool load();                    reads its scalars from device memory; false skips the pass
//     void operator()(strip, sums);   updates one strip (without `sums` where there are none)
//     void finish(Sums<sums>);        runs once, after every strip
//
// The tiles' sums are added by the same fixed-order reduction that formed them, by whichever team finishes last. On
// several ranks the host adds them.
#pragma once

#include "reduce/partition.hpp"

namespace idem::detail {

/// The indices that a sweep visits. Entries that are not active are neither read nor written.
struct Domain {
  std::int64_t size;
  ActiveBits active;
  /// Null unless the indices are a part of a longer vector. Only the host follows it.
  const Partition* partition;

  KOKKOS_INLINE_FUNCTION Domain(std::int64_t length, ActiveBits bits = nullptr, const Partition* whole = nullptr)
      : size(length), active(bits), partition(whole) {}
};

struct PartialSums {
  double* values;
  unsigned* finished_teams;
};

/// The memory for sweeps of up to `tiles` tiles. It serves one execution-space instance at a time.
template <class Exec>
class SweepWorkspace {
 public:
  SweepWorkspace(const Exec& exec, std::int64_t tiles)
      : values_(allocate<Array<double, Exec>>(exec, "idem::sweep::partial_sums", most_fused_sums * tiles)),
        finished_teams_(allocate<Array<unsigned, Exec>>(exec, "idem::sweep::finished_teams", 1)) {
    Kokkos::deep_copy(exec, finished_teams_, 0U);
  }

  PartialSums partial_sums() const { return {values_.data(), finished_teams_.data()}; }

 private:
  Array<double, Exec> values_;
  Array<unsigned, Exec> finished_teams_;
};

template <class Step>
struct SweepKernel {
  static constexpr int count = Step::sums;
  static constexpr int scratch_doubles = tile_sum_scratch(count);
  static_assert(count <= most_fused_sums);

  Step unloaded_step;
  TileRun run;
  ActiveBits active;
  /// The distance between the values for each sum. Without a counter of teams, nothing is finished here.
  std::int64_t tiles = 0;
  PartialSums partials = {};
  /// For a run of one tile, which is cut.
  const double* taken_over = nullptr;
  double* handed_on = nullptr;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    Step step = unloaded_step;
    if (!step.load()) return;
    const std::int64_t start = run.origin + team.index * run.tile_size, last = min(start + run.tile_size, run.last);
    if constexpr (count == 0) {
      team.each_strip(start, last, step, active);
    } else {
      const std::int64_t first = max(start, run.first), strip = first & -strip_lanes;
      const auto sums = tile_sum<count>(
          team, strip, last, step, active,
          TileEdges{static_cast<int>(first - strip), static_cast<int>(strip - start), taken_over, handed_on});
      if (team.is_leader() && handed_on == nullptr) {
        for (int k = 0; k < count; ++k) partials.values[k * tiles + team.index] = sums[k];
      }
      if constexpr (!std::is_same_v<Team, HostTeam>) {
        if (partials.finished_teams == nullptr || !finishes_last(team)) return;
        // A volatile read goes past this multiprocessor's cache, to what the other teams wrote.
        const auto totals = sum_of_tiles<count, Team, const volatile double>(team, partials.values, tiles);
        if (team.is_leader()) step.finish(totals);
      }
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool finishes_last(const Team& team) const {
    if (team.is_leader()) {
      Kokkos::memory_fence();
      const bool last = Kokkos::atomic_fetch_add(partials.finished_teams, 1U) == tiles - 1;
      if (last) {
        *partials.finished_teams = 0;
        Kokkos::memory_fence();
      }
      team.scratch[0] = last ? 1 : 0;
    }
    team.barrier();
    const bool last = team.scratch[0] != 0;
    if (last) team.barrier();
    return last;
  }
};

template <class Step>
struct FinishSweep {
  Step unloaded_step;
  Sums<Step::sums> totals;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t /*index*/) const {
    if (Step step = unloaded_step; step.load()) step.finish(totals);
  }
};

/// `work` is the number of elements touched, where that is far more than the size of the domain.
template <class Exec, class Step>
void sweep(const char* label, const Exec& exec, Domain domain, const Step& step, PartialSums partials = {},
           std::int64_t work = 0, const Arrival& arrival = {}) {
  SweepKernel<Step> kernel{step, {}, domain.active};
  const auto launch = [&](const TileRun& run, std::int64_t teams) {
    kernel.run = run;
    const std::int64_t size = run.last - run.first;
    for_each_team(label, exec, teams, size * max<std::int64_t>(work / max<std::int64_t>(domain.size, 1), 1), kernel);
  };
  if constexpr (Step::sums == 0) {
    // Without sums the tiling cannot show in the result.
    const std::int64_t tile_size = Tiling(domain.size, runs_on_host<Exec> ? 2 : 1).tile_size;
    arrival.overlap({0, domain.size}, team_lanes, [&](Range part) {
      launch({part.first, tile_size, part.first, part.last}, divide_up(part.size(), tile_size));
    });
  } else if (domain.partition == nullptr) {
    const Tiling tiling(domain.size);
    kernel.tiles = tiling.tiles();
    kernel.partials = partials;
    launch({0, tiling.tile_size, 0, domain.size}, kernel.tiles);
    if constexpr (runs_on_host<Exec>) {
      fence(exec, label);
      FinishSweep<Step>{step, sum_of_tiles<Step::sums>(HostTeam{0}, partials.values, kernel.tiles)}(0);
    }
  } else {
    FinishSweep<Step> finish{step, {}};
    const auto add_tiles = [&](const Partition::Tiles& tiles) {
      kernel.tiles = tiles.stride;
      kernel.partials.values = tiles.sums;
      kernel.taken_over = tiles.taken_over;
      kernel.handed_on = tiles.handed_on;
      launch(tiles.run, tiles.run.tiles());
    };
    domain.partition->add_up(Step::sums, arrival, add_tiles, [&] { fence(exec, label); }, finish.totals.data());
    for_each_index(label, exec, 1, finish);
  }
}

template <class Function>
struct ElementStep {
  static constexpr int sums = 0;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION static bool load() { return true; }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    strip.each([&](int lane) { function(strip.first + lane); });
  }
};

/// Calls `function(i)` for each i of the domain.
template <class Exec, class Function>
void sweep_elements(const char* label, const Exec& exec, Domain domain, const Function& function) {
  sweep(label, exec, domain, ElementStep<Function>{function});
}

// Not a lambda: nvcc miscompiles a device lambda whose enclosing function is instantiated in two files.
template <class From, class To>
struct CopyElement {
  From from;
  To to;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const { to[i] = from[i]; }
};

template <class Exec, class From, class To>
void copy_elements(const char* label, const Exec& exec, Domain domain, From from, To to) {
  sweep_elements(label, exec, domain, CopyElement<From, To>{from, to});
}

}  // namespace idem::detail
