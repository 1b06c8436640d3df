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

  /// No division is needed: a cell can be told by its distance from the corner.
  KOKKOS_FORCEINLINE_FUNCTION bool contains(const Block& block, int node) const {
    int distance = (node < fine.cells ? node : fine.extra_cells[node - fine.cells]) - fine.box.index(block.first);
    for (int d = 2; d >= 0; --d) distance -= block.is_two_wide(d) && distance >= fine.stride[d] ? fine.stride[d] : 0;
    return distance == 0;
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

  /// Returns the number of groups that this removes.
  KOKKOS_FORCEINLINE_FUNCTION int try_to_join(int node, int other, Real weight, Real threshold) const {
    if (fine.parent[node] < 0 || fine.parent[other] < 0) return 0;
    const int a = root(node), b = root(other);
    if (a == b || weight * max(softness(a), softness(b)) < threshold) return 0;
    softness(min(a, b)) = min(softness(a), softness(b));
    fine.parent[max(a, b)] = min(a, b);
    return 1;
  }

  KOKKOS_INLINE_FUNCTION void join_neighbours(const Block& block, Real threshold, int& groups) const {
    block.for_each_node(fine, [&](int node) {
      if (groups == 1) return;
      fine.for_each_coupling(node, [&](int other, Real weight) {
        if (other > node && contains(block, other)) groups -= try_to_join(node, other, weight, threshold);
      });
    });
  }

  /// A fragment that hangs on the next block may join its own cell's main node, if that is tied to the same neighbour
  /// at least as firmly. It would otherwise stay an extra node until the two blocks merge.
  KOKKOS_INLINE_FUNCTION void join_fragments(const Block& block, int& groups) const {
    block.for_each_extra_node(fine, [&](int node) {
      const int main = fine.extra_cells[node - fine.cells];
      fine.for_each_coupling(node, [&](int other, Real weight) {
        if (weight <= fine.stencil_weight(main, other)) groups -= try_to_join(node, main, weight, Real(0.25));
      });
    });
  }

  /// The root of the group with the most nodes, which gets the cell's place in the stencil.
  KOKKOS_INLINE_FUNCTION int largest_group(const Block& block) const {
    int largest = -1;
    block.for_each_node(fine, [&](int node) {
      if (fine.parent[node] < 0) return;
      const int group = root(node);
      Real& size = fine.x[group];
      size = (group == node ? 0 : size) + (node < fine.cells ? 1 : Real(0.25));
      if (largest < 0 || size > fine.x[largest]) largest = group;
    });
    return largest;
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
      fine.for_each_coupling(node, [&](int, Real) { coupled = true; });
      fine.parent[node] = coupled ? node : -1;
      softness(node) = fine.inverse_diagonal[node];
      groups += coupled ? 1 : 0;
    });
    // The stronger couplings choose first.
    join_neighbours(block, 2 * strength, groups);
    join_neighbours(block, strength, groups);
    if (groups > 1) join_fragments(block, groups);
    const int main = groups > 1 ? largest_group(block) : -1;
    extra_counts[cell] = max(groups - 1, 0);

    block.for_each_node(fine, [&](int node) {
      const bool absorbed = fine.parent[node] >= 0 && softness(root(node)) < Real(0.1) * fine.inverse_diagonal[node];
      hidden_resistance(fine, node) = absorbed ? Real(0.75) : 0;
    });
    int extras = 0;
    block.for_each_node(fine, [&](int node) {
      const int above = fine.parent[node];
      if (above == node) {
        fine.parent[node] = groups == 1 || node == main ? cell : -2 - extras++;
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
