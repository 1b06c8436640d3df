// Which fine nodes become one coarse node. The nodes of a block join along strong couplings, and each group is a coarse
// node. The two sides of a thin wall, or two conducting bodies, therefore never share an unknown.
#pragma once

#include "multigrid/level.hpp"

namespace idem::detail {

/// Set-up keeps here the resistance that a node adds to its couplings: more than zero for a poor conductor that has
/// been absorbed by a good one, whose share of the path the group's own conductance would hide.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real& hidden_resistance(const Level<Real>& fine, int node) {
  return fine.x[node];
}

/// Sets `fine.parent`, with -2 - k for a block's k-th extra node, and counts the extra nodes.
template <class Real>
struct GroupBlock {
  Level<Real> fine, coarse;
  Real strength;
  int* extra_counts;

  /// The inverse of the largest diagonal in the group that `root` stands for.
  KOKKOS_FORCEINLINE_FUNCTION Real& softness(int root) const { return fine.u[root]; }

  KOKKOS_FORCEINLINE_FUNCTION int root(int node) const {
    while (fine.parent[node] != node) node = fine.parent[node];
    return node;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool contains(const Block& block, int node) const {
    const Cell cell = fine.cell_of(node);
    bool inside = true;
    for (int d = 0; d < 3; ++d) inside = inside && cell.at[d] >= block.first.at[d] && cell.at[d] < block.last.at[d];
    return inside;
  }

  /// The common case: every face inside the block is strong for every cell.
  KOKKOS_FORCEINLINE_FUNCTION bool is_uniform(const Block& block) const {
    Real least_weight = 0, least_inverse = 0;
    int faces = 0, nodes = 0;
    block.for_each_node(fine, [&](int node) {
      least_inverse = nodes++ == 0 ? fine.inverse_diagonal[node] : min(least_inverse, fine.inverse_diagonal[node]);
    });
    IDEM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      Block lower = block;
      --lower.last.at[axis];
      lower.for_each_cell(fine.box, [&](int g) {
        least_weight = faces++ == 0 ? Real(fine.weights[axis][g]) : min<Real>(least_weight, fine.weights[axis][g]);
      });
    }
    block.for_each_extra_node(fine, [&](int) { least_weight = 0; });
    return least_weight * least_inverse >= Real(0.1);
  }

  KOKKOS_INLINE_FUNCTION int join(const Block& block, Real threshold) const {
    int joins = 0;
    block.for_each_node(fine, [&](int node) {
      fine.for_each_edge(node, [&](int other, Real weight, int) {
        if (other < node || !contains(block, other) || fine.parent[node] < 0 || fine.parent[other] < 0) return;
        const int a = root(node), b = root(other);
        if (a == b || weight * max(softness(a), softness(b)) < threshold) return;
        softness(min(a, b)) = min(softness(a), softness(b));
        fine.parent[max(a, b)] = min(a, b);
        ++joins;
      });
    });
    return joins;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto cell = static_cast<int>(index);
    const Block block(coarse, coarse.box.cell(cell));
    extra_counts[cell] = 0;
    if (is_uniform(block)) {
      block.for_each_cell(fine.box, [&](int g) {
        fine.parent[g] = cell;
        hidden_resistance(fine, g) = 0;
      });
      return;
    }

    // A node without couplings needs no coarse correction.
    int groups = 0;
    block.for_each_node(fine, [&](int node) {
      bool coupled = false;
      fine.for_each_edge(node, [&](int, Real, int) { coupled = true; });
      fine.parent[node] = coupled ? node : -1;
      softness(node) = fine.inverse_diagonal[node];
      groups += coupled ? 1 : 0;
    });
    // The stronger couplings choose first.
    if (groups > 1) groups -= join(block, 5 * strength);
    if (groups > 1) groups -= join(block, strength);
    extra_counts[cell] = max(groups - 1, 0);

    block.for_each_node(fine, [&](int node) {
      const bool absorbed = fine.parent[node] >= 0 && softness(root(node)) < Real(0.1) * fine.inverse_diagonal[node];
      hidden_resistance(fine, node) = absorbed ? Real(0.75) : 0;
    });
    int numbered = 0;
    block.for_each_node(fine, [&](int node) {
      const int above = fine.parent[node];
      if (above == node) {
        fine.parent[node] = numbered++ == 0 ? cell : -numbered;
      } else if (above >= 0) {
        fine.parent[node] = fine.parent[above];
      }
    });
  }
};

template <class Real>
struct NumberExtraNodes {
  Level<Real> fine, coarse;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto cell = static_cast<int>(index);
    const int first = coarse.extra_offsets[cell], last = coarse.extra_offsets[cell + 1];
    if (first == last) return;
    for (int k = first; k < last; ++k) coarse.extra_cells[k] = cell;
    Block(coarse, coarse.box.cell(cell)).for_each_node(fine, [&](int node) {
      if (fine.parent[node] < -1) fine.parent[node] = coarse.cells + first - 2 - fine.parent[node];
    });
  }
};

}  // namespace idem::detail
