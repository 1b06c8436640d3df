// Lays the levels out in memory and runs the kernels that fill them.
#include "multigrid/coarse_weights.hpp"
#include "multigrid/hierarchy.hpp"

#include <algorithm>
#include <numeric>

namespace idem::detail {

template <class Real>
std::int64_t margin_of(const Level<Real>& level) {
  return divide_up(level.box.widest_stride() + 1, 128) * 128;
}

template <class Real, class Exec>
void Coarsening<Real, Exec>::allocate_nodes(const Exec& exec, Arena<Exec>& arena, Level<Real>& level) {
  const std::int64_t margin = margin_of(level);
  for (auto& weights : level.weights)
    weights = arena.template take<typename Level<Real>::Weight>(exec, margin + level.nodes) + margin;
  for (Real** vector : {&level.u, &level.x, &level.t})
    *vector = arena.template take<Real>(exec, level.nodes + 2 * margin) + margin;
  level.inverse_diagonal = arena.template take<Real>(exec, level.nodes);
  level.parent = arena.template take<int>(exec, level.nodes);
}

template <class Real>
struct ClearWeightMargins {
  Level<Real> level;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    for (int axis = 0; axis < 3; ++axis) level.weights[axis][-1 - k] = typename Level<Real>::Weight(0);
  }
};

template <class Real>
struct InvertDiagonal {
  Level<Real> level;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t node) const {
    Real sum = level.excess(static_cast<int>(node));
    for (int axis = 0; axis < 3; ++axis)
      sum += level.weights[axis][node - level.stride[axis]] + level.weights[axis][node];
    level.links.for_each(node, [&](int, Real weight) { sum += weight; });
    level.inverse_diagonal[node] = sum > Level<Real>::least_diagonal ? 1 / sum : 0;
  }
};

template <class Real>
struct ClearVectors {
  Level<Real> level;
  std::int64_t margin;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t k) const {
    level.u[k - margin] = level.x[k - margin] = level.t[k - margin] = 0;
  }
};

template <class Real>
struct RoundOperator {
  StencilView a;
  Level<Real> level;
  std::int64_t first_cell;
  double scale;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t g) const {
    const unsigned flags = a.flags[g];
    for (int axis = 0; axis < 3; ++axis) {
      const double weight = scale * a.faces[axis][g];
      level.weights[axis][first_cell + g] =
          typename Level<Real>::Weight(static_cast<Real>((flags >> 2 * axis & 2) != 0 ? weight : 0));
    }
    // The cycle stays positive definite even if the operator is not.
    level.t[first_cell + g] = static_cast<Real>(scale * max(a.excess_of(g), 0.0));
  }
};

template <class Real>
struct FindActiveStrips {
  Level<Real> level;
  std::uint32_t* strips;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t strip) const {
    bool any = false;
    for (std::int64_t node = strip * strip_lanes;
         node < min<std::int64_t>((strip + 1) * strip_lanes, level.nodes) && !any; ++node) {
      any = level.inverse_diagonal[node] != 0;
      // A node with only tiny couplings still passes corrections on, and must not depend on the strip it falls in.
      if (!any) level.for_each_coupling(static_cast<int>(node), [&](int, Real) { any = true; });
    }
    strips[strip] = any ? all_lanes : 0;
  }
};

template <class Real, class Exec>
void Coarsening<Real, Exec>::complete(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec>& tier) {
  Level<Real>& level = tier.level;
  if (tier.halo) LevelSharing<Real, Exec>::share_weights(exec, tier);
  sweep_elements("idem::Multigrid::margins", exec, margin_of(level), ClearWeightMargins<Real>{level});
  sweep_elements("idem::Multigrid::diagonal", exec, level.nodes, InvertDiagonal<Real>{level});
  // On a small level, looking up the strips would cost more than it saves.
  if (shop.has_inactive_cells && level.nodes > 1 << 16) {
    auto* const strips = shop.arena.template take<std::uint32_t>(exec, divide_up(level.nodes, strip_lanes));
    for_each_index("idem::Multigrid::strips", exec, divide_up(level.nodes, strip_lanes),
                   FindActiveStrips<Real>{level, strips});
    level.active_strips = strips;
  }
}

template <class Real, class Exec>
void add_tier(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec> tier, int extras, int links,
              Hierarchy<Real, Exec>& hierarchy) {
  Coarsening<Real, Exec>::complete(exec, shop, tier);
  const int* const extent = tier.slabs.whole.extent;
  tier.whole =
      MultigridLevel{extent[0], extent[1], extent[2], total_of(shop.ranks(), extras), total_of(shop.ranks(), links)};
  tier.born = tier.level;
  hierarchy.tiers.push_back(std::move(tier));
}

template <class Real, class Exec>
Tier<Real, Exec> tier_on(const Slabs& slabs) {
  return {slabs, level_on<Real>(slabs.box_of(slabs.window()))};
}

template <class Real, class Exec>
void Coarsening<Real, Exec>::start(const Exec& exec, Workshop<Exec>& shop, const CutCellKernels<Exec>& a, double scale,
                                   Hierarchy<Real, Exec>& hierarchy) {
  const StencilView& stencil = a.stencil().view();
  const int links = a.stencil().link_count();
  auto tier = tier_on<Real, Exec>(a.inputs().slabs());
  Level<Real>& level = tier.level;
  for (int axis = 0; axis < 3; ++axis) hierarchy.coarsest_widths[axis].assign(tier.slabs.whole.extent[axis], 1);
  hierarchy.cells = a.size();
  hierarchy.cells.active = a.active();
  hierarchy.first_cell = tier.near().own.local;
  level.links = Links<Real>{stencil.links.offsets, stencil.links.columns};
  tier.slabs.is_shared() ? LevelSharing<Real, Exec>::open_finest(exec, shop, a, tier)
                         : allocate_nodes(exec, shop.arena, level);
  sweep_elements("idem::Multigrid::round", exec, a.size(),
                 RoundOperator<Real>{stencil, level, hierarchy.first_cell, scale});
  if (links > 0) {
    const double* const from = stencil.links.weights;
    Real* const to = level.links.weights = shop.arena.template take<Real>(exec, links);
    sweep_elements(
        "idem::Multigrid::round", exec, links,
        KOKKOS_LAMBDA(std::int64_t k) { to[k] = static_cast<Real>(scale * from[k]); });
  }
  add_tier(exec, shop, std::move(tier), 0, links, hierarchy);
}

/// Pairs up the planes, and moves a pair that lies on two ranks to the lower one.
template <class Real, class Exec>
Tier<Real, Exec> coarse_grid(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec>& fine, PlaneWidths& widths) {
  PlanePairs pairs = PlanePairing<Real, Exec>::choose(exec, shop, fine, widths);
  Slabs slabs = fine.slabs;
  for (int axis = 0; axis < 3; ++axis) {
    const int extent = slabs.whole.extent[axis] = static_cast<int>(pairs[axis].size()) - 1;
    std::vector<int>& width = widths[axis];
    for (int p = 0; p < extent; ++p)
      width[p] = std::accumulate(width.begin() + pairs[axis][p], width.begin() + pairs[axis][p + 1], 0);
    width.resize(extent);
  }
  std::vector<int>& across = pairs[slabs.axis];
  std::vector<int> aligned;
  for (int& start : slabs.starts) {
    start = static_cast<int>(std::ranges::lower_bound(across, start) - across.begin());
    aligned.push_back(across[start]);
  }
  LevelSharing<Real, Exec>::move(exec, shop, fine, aligned);

  across = std::vector<int>(across.begin() + slabs.window().first, across.begin() + slabs.window().last + 1);
  const Range own = fine.slabs.own();
  for (int& plane : across)
    plane = static_cast<int>(std::clamp<std::int64_t>(plane, own.first, own.last) - fine.slabs.window().first);
  std::vector<int> planes;
  for (const std::vector<int>& firsts : pairs) planes.insert(planes.end(), firsts.begin(), firsts.end());
  auto coarse = tier_on<Real, Exec>(slabs);
  int** const first_finer = coarse.level.first_finer;
  first_finer[0] = shop.arena.template take<int>(exec, std::ssize(planes));
  for (int axis = 1; axis < 3; ++axis) first_finer[axis] = first_finer[axis - 1] + pairs[axis - 1].size();
  copy_to_device(exec, first_finer[0], planes.data(), planes.size());
  return coarse;
}

template <class Real, class Exec>
void aggregate(const Exec& exec, Arena<Exec>& arena, const Level<Real>& fine, Real strength, Level<Real>& coarse) {
  const char* const label = "idem::Multigrid::aggregate";
  int* const offsets = arena.template take<int>(exec, coarse.cells + 1);
  for_each_index(label, exec, coarse.cells, GroupBlock<Real>{fine, coarse, strength, offsets});
  const int extras = counts_to_offsets(label, exec, offsets, coarse.cells);
  if (extras == 0) return;
  coarse.nodes += extras;
  coarse.extra_offsets = offsets;
  coarse.extra_cells = arena.template take<int>(exec, extras);
  for_each_index(label, exec, coarse.cells, NumberExtraNodes<Real>{fine, coarse});
}

template <class Real, class Exec>
void Coarsening<Real, Exec>::extend(const Exec& exec, Workshop<Exec>& shop, double strength,
                                    Hierarchy<Real, Exec>& hierarchy) {
  const char* const label = "idem::Multigrid::coarse_weights";
  Arena<Exec>& arena = shop.arena;
  Tier<Real, Exec> tier = coarse_grid(exec, shop, hierarchy.tiers.back(), hierarchy.coarsest_widths);
  const Level<Real> fine = hierarchy.tiers.back().level;
  Level<Real>& coarse = tier.level;
  aggregate(exec, arena, fine, static_cast<Real>(strength), coarse);
  const int extras = coarse.nodes - coarse.cells;
  tier.slabs.is_shared() ? LevelSharing<Real, Exec>::open_coarse(exec, shop, hierarchy.tiers.back(), tier)
                         : allocate_nodes(exec, arena, coarse);

  // Until this level is complete, three of its arrays are free.
  CoarseSums<Real> sums{{coarse.u, coarse.x, coarse.inverse_diagonal}, {}};
  for (Real*& inside : sums.inside) inside = arena.template take<Real>(exec, coarse.nodes);
  Links<Real> loose{arena.template take<int>(exec, coarse.nodes + 1)};
  for_each_index(label, exec, coarse.nodes, SumCouplings<Real>{fine, coarse, sums, loose.offsets});
  for (Real* const inside : sums.inside) {
    if (tier.halo) tier.halo->share(exec, inside);
  }
  int links = counts_to_offsets(label, exec, loose.offsets, coarse.nodes);
  if (links > 0) {
    const std::int64_t rows = whole_strips(coarse.nodes);
    loose = {loose.offsets, arena.template take<int>(exec, links), arena.template take<Real>(exec, links)};
    int* const offsets = arena.template take<int>(exec, rows + 1);
    for_each_index(label, exec, rows, MergeLinks<Real>{fine, coarse, loose, offsets});
    links = counts_to_offsets(label, exec, offsets, rows);
    coarse.links = {offsets, arena.template take<int>(exec, links), arena.template take<Real>(exec, links)};
  }
  for_each_index(label, exec, coarse.nodes, StoreWeights<Real>{coarse, sums, loose});
  add_tier(exec, shop, std::move(tier), extras, links, hierarchy);
}

template <class Real, class Exec>
void Coarsening<Real, Exec>::finish(const Exec& exec, const Hierarchy<Real, Exec>& hierarchy) {
  const auto clear = [&](const Level<Real>& level) {
    sweep_elements("idem::Multigrid::clear", exec, level.nodes + 2 * margin_of(level),
                   ClearVectors<Real>{level, margin_of(level)});
  };
  for (const Tier<Real, Exec>& tier : hierarchy.tiers) {
    clear(tier.level);
    if (tier.moved) clear(tier.born);
  }
}

IDEM_INSTANTIATE(struct Coarsening)

}  // namespace idem::detail
