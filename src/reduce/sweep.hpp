// One pass over vectors, with sums fused in and delivered on the device. A step is a functor with
//
//     static constexpr int sums;      how many sums it forms
//     bool load();                    reads its scalars from device memory; false skips the pass
//     void operator()(strip, sums);   updates one strip (without `sums` where there are none)
//     void finish(Sums<sums>);        runs once, after every strip
//
// The tiles' sums are added by the same fixed-order reduction that formed them, by whichever team finishes last.
#pragma once

#include "reduce/tile_sum.hpp"

namespace idem::detail {

inline constexpr int most_fused_sums = 3;

/// The indices that a sweep visits. Entries that are not active are neither read nor written.
struct Domain {
  std::int64_t size;
  ActiveBits active;

  KOKKOS_INLINE_FUNCTION Domain(std::int64_t length, ActiveBits bits = nullptr) : size(length), active(bits) {}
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
  Tiling tiling;
  std::int64_t tiles;
  ActiveBits active;
  PartialSums partials;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    Step step = unloaded_step;
    if (!step.load()) return;
    if constexpr (count == 0) {
      team.each_strip(tiling.first(team.index), tiling.last(team.index), step, active);
    } else {
      const auto sums = tile_sum<count>(team, tiling.first(team.index), tiling.last(team.index), step, active);
      if (team.is_leader()) {
        for (int k = 0; k < count; ++k) partials.values[k * tiles + team.index] = sums[k];
      }
      if constexpr (!std::is_same_v<Team, HostTeam>) {
        // A volatile read goes past this multiprocessor's cache, to what the other teams wrote.
        if (finishes_last(team)) finish<const volatile double>(team, step);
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

  template <class Partial, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Team& team, const Step& step) const {
    Partial* const values = partials.values;
    const auto totals = tile_sum<count>(team, 0, tiles, [&](const auto& strip, auto& sums) {
      for (int k = 0; k < count; ++k)
        strip.each([&](int lane) { sums[k][lane] += values[k * tiles + strip.first + lane]; });
    });
    if (team.is_leader()) step.finish(totals);
  }
};

/// `work` is the number of elements touched, where that is far more than the size of the domain.
template <class Exec, class Step>
void sweep(const char* label, const Exec& exec, Domain domain, const Step& step, PartialSums partials = {},
           std::int64_t work = 0) {
  // Without sums the tiling cannot show in the result.
  const Tiling tiling(domain.size, Step::sums == 0 && !runs_on_host<Exec> ? 1 : 2);
  const SweepKernel<Step> kernel{step, tiling, tiling.tiles(), domain.active, partials};
  for_each_team(label, exec, kernel.tiles, max(domain.size, work), kernel);
  if constexpr (runs_on_host<Exec> && Step::sums > 0) {
    fence(exec, label);
    if (Step loaded = step; loaded.load()) kernel.template finish<const double>(HostTeam{0}, loaded);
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
