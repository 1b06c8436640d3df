// Lays the levels out in memory and runs the kernels that fill them.
#include "multigrid/coarse_weights.hpp"
#include "multigrid/hierarchy.hpp"

#include <numeric>

namespace idem::detail {

template <class Real>
Level<Real> level_on(const Box& box) {
  Level<Real> level{};
  level.box = box;
  for (int axis = 0; axis < 3; ++axis) level.stride[axis] = box.stride(axis);
  level.cells = level.nodes = box.cells();
  return level;
}

template <class Real>
std::int64_t margin_of(const Level<Real>& level) {
  return divide_up(level.box.widest_stride() + 1, 128) * 128;
}

template <class Real, class Exec>
void allocate_nodes(const Exec& exec, Arena<Exec>& arena, Level<Real>& level) {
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
  double scale;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t g) const {
    const unsigned flags = a.flags[g];
    for (int axis = 0; axis < 3; ++axis) {
      const double weight = scale * a.faces[axis][g];
      level.weights[axis][g] =
          typename Level<Real>::Weight(static_cast<Real>((flags >> 2 * axis & 2) != 0 ? weight : 0));
    }
    // The cycle stays positive definite even if the operator is not.
    level.t[g] = static_cast<Real>(scale * max(a.excess_of(g), 0.0));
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
    }
    strips[strip] = any ? all_lanes : 0;
  }
};

template <class Real, class Exec>
void add_level(const Exec& exec, Arena<Exec>& arena, Level<Real> level, int links, Hierarchy<Real>& hierarchy) {
  sweep_elements("idem::Multigrid::margins", exec, margin_of(level), ClearWeightMargins<Real>{level});
  sweep_elements("idem::Multigrid::diagonal", exec, level.nodes, InvertDiagonal<Real>{level});
  // On a small coarse level, looking up the strips would cost more than it saves.
  if (hierarchy.levels.empty() ? level.active_cells != nullptr
                               : hierarchy.levels[0].active_cells != nullptr && level.nodes > 1 << 17) {
    auto* const strips = arena.template take<std::uint32_t>(exec, divide_up(level.nodes, strip_lanes));
    for_each_index("idem::Multigrid::strips", exec, divide_up(level.nodes, strip_lanes),
                   FindActiveStrips<Real>{level, strips});
    level.active_strips = strips;
  }
  hierarchy.levels.push_back(level);
  hierarchy.summary.push_back(
      {level.box.extent[0], level.box.extent[1], level.box.extent[2], level.nodes - level.cells, links});
}

template <class Real, class Exec>
void Coarsening<Real, Exec>::start(const Exec& exec, Arena<Exec>& arena, const CutCellStencil<Exec>& a, double scale,
                                   Hierarchy<Real>& hierarchy) {
  const StencilView& stencil = a.view();
  Level<Real> level = level_on<Real>(stencil.box);
  level.active_cells = stencil.active;
  for (int axis = 0; axis < 3; ++axis) hierarchy.coarsest_widths[axis].assign(level.box.extent[axis], 1);
  allocate_nodes(exec, arena, level);
  sweep_elements("idem::Multigrid::round", exec, level.cells, RoundOperator<Real>{stencil, level, scale});
  if (a.link_count() > 0) {
    const double* const from = stencil.links.weights;
    Real* const to = arena.template take<Real>(exec, a.link_count());
    sweep_elements(
        "idem::Multigrid::round", exec, a.link_count(),
        KOKKOS_LAMBDA(std::int64_t k) { to[k] = static_cast<Real>(scale * from[k]); });
    level.links = {stencil.links.offsets, stencil.links.columns, to};
  }
  add_level(exec, arena, level, a.link_count(), hierarchy);
}

template <class Real, class Exec>
Level<Real> coarse_grid(const Exec& exec, Arena<Exec>& arena, const Level<Real>& fine, PlaneWidths& widths) {
  const PlanePairs pairs = PlanePairing<Real, Exec>::choose(exec, arena, fine, widths);
  Box box{};
  std::vector<int> planes;
  for (int axis = 0; axis < 3; ++axis) {
    box.extent[axis] = static_cast<int>(pairs[axis].size()) - 1;
    std::vector<int>& width = widths[axis];
    for (int p = 0; p < box.extent[axis]; ++p)
      width[p] = std::accumulate(width.begin() + pairs[axis][p], width.begin() + pairs[axis][p + 1], 0);
    width.resize(box.extent[axis]);
    planes.insert(planes.end(), pairs[axis].begin(), pairs[axis].end());
  }
  Level<Real> coarse = level_on<Real>(box);
  coarse.first_finer[0] = arena.template take<int>(exec, std::ssize(planes));
  for (int axis = 1; axis < 3; ++axis) coarse.first_finer[axis] = coarse.first_finer[axis - 1] + pairs[axis - 1].size();
  copy_to_device(exec, coarse.first_finer[0], planes.data(), planes.size());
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
void Coarsening<Real, Exec>::extend(const Exec& exec, Arena<Exec>& arena, double strength, Hierarchy<Real>& hierarchy) {
  const char* const label = "idem::Multigrid::coarse_weights";
  const Level<Real> fine = hierarchy.levels.back();
  Level<Real> coarse = coarse_grid(exec, arena, fine, hierarchy.coarsest_widths);
  aggregate(exec, arena, fine, static_cast<Real>(strength), coarse);
  allocate_nodes(exec, arena, coarse);

  // Until this level is complete, three of its arrays are free.
  CoarseSums<Real> sums{{coarse.u, coarse.x, coarse.inverse_diagonal}, {}};
  for (Real*& inside : sums.inside) inside = arena.template take<Real>(exec, coarse.nodes);
  Links<Real> loose{arena.template take<int>(exec, coarse.nodes + 1)};
  for_each_index(label, exec, coarse.nodes, SumCouplings<Real>{fine, coarse, sums, loose.offsets});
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
  add_level(exec, arena, coarse, links, hierarchy);
}

template <class Real, class Exec>
void Coarsening<Real, Exec>::finish(const Exec& exec, const Hierarchy<Real>& hierarchy) {
  for (const Level<Real>& level : hierarchy.levels) {
    sweep_elements("idem::Multigrid::clear", exec, level.nodes + 2 * margin_of(level),
                   ClearVectors<Real>{level, margin_of(level)});
  }
}

IDEM_INSTANTIATE(struct Coarsening)

}  // namespace idem::detail
