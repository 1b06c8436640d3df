// Large levels launch a kernel for each pass. All the small ones run in a single team, with barriers in between.
#include "multigrid/cycle_passes.hpp"
#include "multigrid/hierarchy.hpp"

namespace idem::detail {

template <class Real, class Pass>
struct PassStep {
  static constexpr int sums = 0;
  Level<Real> fine, coarse;
  Gate gate;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return gate.is_open(); }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    Pass::run(fine, coarse, strip);
  }
};

template <class Real>
struct EnterStep {
  static constexpr int sums = 0;
  const Real* inverse_diagonal;
  Real* u;
  const double* r;
  double scale;
  Gate gate;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return gate.is_open(); }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    strip.each([&](int lane) {
      const std::int64_t g = strip.first + lane;
      u[g] = inverse_diagonal[g] * static_cast<Real>(scale * r[g]);
    });
  }
};

/// The last pass, with r·z. Its r is the one the cycle saw, which saves reading the original.
template <class Real>
struct LeaveStep {
  static constexpr int sums = 1;
  Level<Real> level;
  ProductSink sink;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return sink.gate.is_open(); }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    SmoothAgain::observed(level, strip, [&](int lane, int g, Real z) {
      sum[0][lane] = add_product(sum[0][lane], times_diagonal(level, g, level.u[g]), z);
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const { *sink.products = totals[0]; }
};

template <class Real>
struct SmallLevels {
  static constexpr int scratch_doubles = 1;
  const Level<Real>* levels;
  int first, bottom;
  const double* inverse;
  Gate gate;

  template <class Team, class Function>
  KOKKOS_FORCEINLINE_FUNCTION static void pass(const Team& team, int nodes, const Function& function) {
    team.each_strip(0, nodes, function);
    team.barrier();
  }

  template <class Pass, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run_one(const Team& team, int l) const {
    const Level<Real> fine = levels[l], coarse = levels[l + 1];
    pass(team, Pass::on_coarse ? coarse.nodes : fine.nodes, [&](const auto& strip) { Pass::run(fine, coarse, strip); });
  }

  template <class Team, class... Each>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, int l, Passes<Each...> /*passes*/) const {
    (run_one<Each>(team, l), ...);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void solve_bottom(const Team& team) const {
    const Level<Real> level = levels[bottom];
    pass(team, level.nodes, [&](const auto& strip) {
      strip.each([&](int lane) {
        const auto node = static_cast<int>(strip.first + lane);
        level.t[node] = times_diagonal(level, node, level.u[node]);
      });
    });
    pass(team, level.nodes, [&](const auto& strip) {
      PerLane<std::decay_t<decltype(strip)>, double> sum{};
      for (int j = 0; j < level.nodes; ++j) {
        strip.each([&](int lane) {
          sum[lane] = add_product(sum[lane], inverse[j * level.nodes + strip.first + lane], level.t[j]);
        });
      }
      strip.each([&](int lane) { level.x[strip.first + lane] = static_cast<Real>(sum[lane]); });
    });
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    if (!gate.is_open()) return;
    for (int l = first; l < bottom; ++l) run(team, l, WayDown{});
    solve_bottom(team);
    for (int l = bottom - 1; l >= first; --l) run(team, l, WayUp{});
  }
};

template <class Real, class Exec>
Arrival ghosts_for(Reads vector, const Exec& exec, const Tier<Real, Exec>& tier) {
  if (vector == Reads::none) return {};
  return start_sharing(exec, tier.halo.get(),
                       vector == Reads::u   ? tier.level.u
                       : vector == Reads::x ? tier.level.x
                                            : tier.level.t);
}

template <class Real, class Exec, class... Each>
void launch(const char* label, const Exec& exec, const Tier<Real, Exec>* pair, Gate gate, Passes<Each...> /*passes*/) {
  const Level<Real>&fine = pair[0].level, &coarse = pair[1].born;
  (sweep(label, exec,
         Each::on_coarse ? Domain(coarse.nodes, coarse.active_strips) : Domain(fine.nodes, fine.active_strips),
         PassStep<Real, Each>{fine, coarse, gate}, {}, fine.nodes, ghosts_for(Each::reads, exec, pair[0])),
   ...);
}

/// Takes the right-hand side to where the level is worked on.
template <class Real, class Exec>
void hand_down(const Exec& exec, const Tier<Real, Exec>& tier) {
  if (!tier.moved) return;
  tier.moved->start(exec, tier.born.u);
  tier.moved->finish(exec, tier.born.u, tier.level.u);
}

template <class Real, class Exec>
void hand_up(const Exec& exec, const Tier<Real, Exec>& tier) {
  if (!tier.moved) return;
  tier.moved->start(exec, tier.level.x, Route<Exec>::back);
  tier.moved->finish(exec, tier.level.x, tier.born.x, Route<Exec>::back);
}

template <class Real, class Exec>
void Cycle<Real, Exec>::run(const Exec& exec, const Hierarchy<Real, Exec>& hierarchy, const double* r, double scale,
                            const ProductSink& sink) {
  const Tier<Real, Exec>* const tiers = hierarchy.tiers.data();
  const Level<Real>&entry = tiers[0].born, &finest = tiers[0].level;
  const int bottom = static_cast<int>(hierarchy.tiers.size()) - 1;
  int small = 1;
  while (tiers[small].whole_nodes() > most_nodes_for_one_team) ++small;

  sweep("idem::Multigrid::enter", exec, hierarchy.cells,
        EnterStep<Real>{entry.inverse_diagonal + hierarchy.first_cell, entry.u + hierarchy.first_cell, r, scale,
                        sink.gate});
  hand_down(exec, tiers[0]);
  for (int l = 0; l < small; ++l) {
    launch("idem::Multigrid::down", exec, tiers + l, sink.gate, WayDown{});
    hand_down(exec, tiers[l + 1]);
  }
  for_each_team("idem::Multigrid::small_levels", exec, tiers[small].level.nodes > 0 ? 1 : 0, 0,
                SmallLevels<Real>{hierarchy.levels_on_device, small, bottom, hierarchy.bottom_inverse, sink.gate});
  for (int l = small - 1; l >= 0; --l) {
    hand_up(exec, tiers[l + 1]);
    l > 0 ? launch("idem::Multigrid::up", exec, tiers + l, sink.gate, WayUp{})
          : launch("idem::Multigrid::up", exec, tiers, sink.gate, Passes<Prolong, SmoothOnce>{});
  }
  sweep("idem::Multigrid::leave", exec, {finest.nodes, finest.active_strips, hierarchy.partition.get()},
        LeaveStep<Real>{finest, sink}, sink.partials, 0, ghosts_for(SmoothAgain::reads, exec, tiers[0]));
  hand_up(exec, tiers[0]);
}

IDEM_INSTANTIATE(struct Cycle)

}  // namespace idem::detail
