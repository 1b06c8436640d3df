// The couplings of a coarse level, as resistors in series. The fine couplings that cross from one coarse node to the
// next are in parallel; in series with them is half of what lies inside each node along that axis. On a uniform grid
// that is the operator rediscretised, and across a leaking wall it is the Galerkin product, each as it should be.
#pragma once

#include "multigrid/aggregation.hpp"

namespace idem::detail {

/// The bound keeps a ragged node, whose inside is no fair measure, from being cut off.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real in_series(Real conductance, Real resistance) {
  return conductance / min(1 + conductance * resistance, Real(2.5));
}

template <class Real>
struct CoarseSums {
  /// For each axis: the conductance to the next cell, and half the resistance inside.
  Real *across[3], *inside[3];

  KOKKOS_FORCEINLINE_FUNCTION Real between(int a, int b, int axis) const {
    return axis < 3 ? inside[axis][a] + inside[axis][b] : 0;
  }
};

template <class Real>
struct CoarseNode {
  const Level<Real>&fine, &coarse;
  int node;
  Cell cell;

  KOKKOS_FORCEINLINE_FUNCTION CoarseNode(const Level<Real>& finer, const Level<Real>& level, std::int64_t index)
      : fine(finer), coarse(level), node(static_cast<int>(index)), cell(level.cell_of(node)) {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_child(const Visit& visit) const {
    Block(coarse, cell).for_each_node(fine, [&](int child) {
      if (fine.parent[child] == node) visit(child);
    });
  }

  /// The side of the stencil on which `other` lies, or -1 if it needs a link.
  KOKKOS_FORCEINLINE_FUNCTION int side_of(int other, int likely_axis = -1) const {
    if (max(node, other) >= coarse.cells) return -1;
    IDEM_UNROLL
    for (int round = 0; round < 2; ++round) {
      IDEM_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if ((axis == likely_axis) != (round == 0)) continue;
        if (other == node - coarse.stride[axis] && cell.at[axis] > 0) return 2 * axis;
        if (other == node + coarse.stride[axis] && cell.at[axis] + 1 < coarse.box.extent[axis]) return 2 * axis + 1;
      }
    }
    return -1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Real crossing(int child, int other, Real weight) const {
    const Real hidden = hidden_resistance(fine, child) + hidden_resistance(fine, other);
    return hidden == 0 ? weight : weight / (1 + hidden);
  }
};

/// Constant indices keep the totals in a GPU's registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_on_axis(T (&totals)[3], int axis, T value) {
  for (int d = 0; d < 3; ++d) totals[d] = d == axis ? totals[d] + value : totals[d];
}

/// Fills the sums and the excess, and counts the fine couplings that will need links.
template <class Real>
struct SumCouplings {
  Level<Real> fine, coarse;
  CoarseSums<Real> sums;
  int* link_bounds;

  /// Excess beside a closed face comes from a Dirichlet wall there. Any other is a volume term, kept in `grounds[3]`.
  KOKKOS_INLINE_FUNCTION static void share_excess(Real excess, const int (&edges)[3], Real (&grounds)[4]) {
    int walls = 0;
    for (const int count : edges) walls += count == 1 ? 1 : 0;
    for (int d = 0; d < 3; ++d) grounds[d] += edges[d] == 1 ? excess / static_cast<Real>(walls) : 0;
    grounds[3] += walls == 0 ? excess : 0;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const CoarseNode<Real> self(fine, coarse, index);
    Real across[3] = {}, twice_inside[3] = {}, grounds[4] = {};
    int links = 0;
    self.for_each_child([&](int child) {
      int edges[3] = {};
      fine.for_each_edge(child, [&](int other, Real weight, int axis) {
        const int target = fine.parent[other];

        add_on_axis(edges, axis, 1);
        if (target == self.node || target < 0) return add_on_axis(twice_inside, axis, weight);
        const int side = self.side_of(target, axis);
        if (side < 0) ++links;
        if (side > 0 && side % 2 == 1) add_on_axis(across, side / 2, self.crossing(child, other, weight));
      });
      if (fine.excess(child) != 0) share_excess(fine.excess(child), edges, grounds);
    });
    Real excess = grounds[3];
    for (int d = 0; d < 3; ++d) {
      const Real resistance = twice_inside[d] > Level<Real>::least_diagonal ? 1 / twice_inside[d] : 0;
      sums.across[d][index] = across[d];
      sums.inside[d][index] = resistance;
      excess += in_series(grounds[d], resistance);
    }
    coarse.excess(self.node) = excess;
    link_bounds[index] = links;
  }
};

/// Merges the fine couplings into links, in rows with room to spare, and counts them.
template <class Real>
struct MergeLinks {
  Level<Real> fine, coarse;
  Links<Real> loose;
  int* counts;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    counts[index] = 0;
    if (index >= coarse.nodes || loose.offsets[index] == loose.offsets[index + 1]) return;
    const CoarseNode<Real> self(fine, coarse, index);
    const int first = loose.offsets[index];
    int last = first;
    self.for_each_child([&](int child) {
      fine.for_each_coupling(child, [&](int other, Real weight) {
        const int target = fine.parent[other];
        if (target == self.node || target < 0 || self.side_of(target) >= 0) return;
        int k = last - 1;
        while (k >= first && loose.columns[k] != target) --k;
        if (k < first) {
          k = last++;
          loose.columns[k] = target;
          loose.weights[k] = 0;
        }
        loose.weights[k] += self.crossing(child, other, weight);
      });
    });
    counts[index] = last - first;
  }
};

template <class Real>
struct StoreWeights {
  Level<Real> coarse;
  CoarseSums<Real> sums;
  Links<Real> loose;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto node = static_cast<int>(index);
    for (int d = 0; d < 3; ++d) {
      const Real across = sums.across[d][node];
      coarse.weights[d][node] = typename Level<Real>::Weight(
          across > 0 ? in_series(across, sums.between(node, node + coarse.stride[d], d)) : 0);
    }
    if (coarse.links.offsets == nullptr) return;
    for (int k = coarse.links.offsets[node], from = loose.offsets[node]; k < coarse.links.offsets[node + 1];
         ++k, ++from) {
      const int other = coarse.links.columns[k] = loose.columns[from];
      coarse.links.weights[k] =
          in_series(loose.weights[from], sums.between(node, other, coarse.axis_between(node, other)));
    }
  }
};

}  // namespace idem::detail
