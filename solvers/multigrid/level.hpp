// One level of the hierarchy. Every level has the form of the finest: a seven-point stencil plus links. Its nodes are
// one for each cell and then the extra ones, which are the further parts of divided cells and have links alone.
#pragma once

#include "multigrid/box.hpp"

#include <cstring>

namespace idem::detail {

/// The upper half of a float. The diagonal is summed from the rounded weights, so the rounded operator is within 0.4%
/// of the true one in energy, and has the same null space.
struct ShortWeight {
  std::uint16_t bits;

  ShortWeight() = default;
  KOKKOS_FORCEINLINE_FUNCTION explicit ShortWeight(float value) {
    std::uint32_t word;
    memcpy(&word, &value, sizeof word);
    bits = static_cast<std::uint16_t>((word + 0x8000) >> 16);
  }

  KOKKOS_FORCEINLINE_FUNCTION operator float() const {
    const std::uint32_t word = std::uint32_t{bits} << 16;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
  }
};

template <class Real>
struct Level {
  using Weight = std::conditional_t<std::is_same_v<Real, float>, ShortWeight, Real>;
  /// Smaller diagonals count as zero, so that their inverses leave room in the range.
  static constexpr Real least_diagonal = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p-100 : 0x1p-1000);

  Box box;
  int stride[3];
  int cells, nodes;
  /// Strips with any active cell are swept whole, which is cheaper than masking: the others come out as zero.
  ActiveBits active_strips;
  /// Towards the next cell on each axis. These and the vectors have a margin of zeros as wide as the stencil.
  Weight* weights[3];
  Links<Real> links;
  Real* inverse_diagonal;
  /// The right-hand side over the diagonal, the iterate, and scratch.
  Real *u, *x, *t;
  /// The extra nodes of each cell, counted from `cells`, and the cell of each extra node. Null if there are none.
  int *extra_offsets, *extra_cells;
  /// Each node's node on the next level, or -1.
  int* parent;
  /// For each plane on each axis, the first of the finer level's planes that it covers.
  int* first_finer[3];

  KOKKOS_FORCEINLINE_FUNCTION Cell cell_of(int node) const {
    return box.cell(node < cells ? node : extra_cells[node - cells]);
  }

  /// Set-up keeps the diagonal's excess over the couplings in `t`.
  KOKKOS_FORCEINLINE_FUNCTION Real& excess(int node) const { return t[node]; }

  /// Calls `visit(other, weight, axis)`. The axis is the first on which their cells differ, or 3.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_edge(int node, const Visit& visit) const {
    IDEM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Real low = weights[axis][node - stride[axis]], high = weights[axis][node];
      if (low > 0) visit(node - stride[axis], low, axis);
      if (high > 0) visit(node + stride[axis], high, axis);
    }
    links.for_each(node, [&](int other, Real weight) {
      if (weight > 0) visit(other, weight, axis_between(node, other));
    });
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_coupling(int node, const Visit& visit) const {
    for_each_edge(node, [&](int other, Real weight, int /*axis*/) { visit(other, weight); });
  }

  /// Zero unless the stencil couples the two.
  KOKKOS_FORCEINLINE_FUNCTION Real stencil_weight(int node, int other) const {
    Real weight = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (max(node, other) - min(node, other) == stride[axis]) weight += weights[axis][min(node, other)];
    }
    return weight;
  }

  KOKKOS_INLINE_FUNCTION int axis_between(int node, int other) const {
    const Cell a = cell_of(node), b = cell_of(other);
    if (a.at[0] != b.at[0]) return 0;
    if (a.at[1] != b.at[1]) return 1;
    return a.at[2] != b.at[2] ? 2 : 3;
  }
};

template <class Real>
Level<Real> level_on(const Box& box) {
  Level<Real> level{};
  level.box = box;
  for (int axis = 0; axis < 3; ++axis) level.stride[axis] = box.stride(axis);
  level.cells = level.nodes = box.cells();
  return level;
}

/// The cells of a finer level that one coarse cell covers: one or two on each axis.
struct Block {
  Cell first, last;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Block(const Level<Real>& coarse, const Cell& cell) {
    for (int axis = 0; axis < 3; ++axis) {
      first.at[axis] = coarse.first_finer[axis][cell.at[axis]];
      last.at[axis] = coarse.first_finer[axis][cell.at[axis] + 1];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_two_wide(int axis) const { return last.at[axis] - first.at[axis] == 2; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_cell(const Box& box, const Visit& visit) const {
    for (int k = first.at[2]; k < last.at[2]; ++k) {
      for (int j = first.at[1]; j < last.at[1]; ++j) {
        for (int i = first.at[0]; i < last.at[0]; ++i) visit(box.index(i, j, k));
      }
    }
  }

  template <class Real, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_extra_node(const Level<Real>& fine, const Visit& visit) const {
    if (fine.extra_offsets == nullptr) return;
    for (int k = first.at[2]; k < last.at[2]; ++k) {
      for (int j = first.at[1]; j < last.at[1]; ++j) {
        const int* const line = fine.extra_offsets + fine.box.index(0, j, k);
        for (int extra = line[first.at[0]], end = line[last.at[0]]; extra < end; ++extra) visit(fine.cells + extra);
      }
    }
  }

  /// In ascending order.
  template <class Real, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_node(const Level<Real>& fine, const Visit& visit) const {
    for_each_cell(fine.box, visit);
    for_each_extra_node(fine, visit);
  }
};

}  // namespace idem::detail
