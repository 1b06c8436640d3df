// One pass over some panels of rows, and the arithmetic that its CPU and GPU traversals share.
#pragma once

#include <idem/detail/matrix.hpp>

#include <idem/detail/math.hpp>
#include "core/strip.hpp"
#include "gram/plan.hpp"

namespace idem::detail::gram {

enum Kind { weighted, structural, kinds };
inline constexpr unsigned both_kinds = 3;

/// A cell holds each kind's 16 × 16 sums, with the left index fastest.
inline constexpr int kind_sums = group_columns * group_columns, cell_sums = kinds * kind_sums;

/// A step of a GPU's pipeline is an eighth of a panel: eight slots, each one quad of rows in one channel.
inline constexpr int steps_in_panel = 8, step_slots = chain_length / steps_in_panel / quad_rows;

/// A GPU counts a row's bytes in 32 bits.
inline constexpr std::int64_t most_stride_bytes = UINT32_MAX;

/// One column in one channel, or one entry of the weights. It is zero where `data` is null.
template <class Scalar>
struct alignas(16) Column {
  const Scalar* data = nullptr;
  std::int64_t stride = 0;
};

/// A block's matrix in one channel.
template <class Scalar>
struct Piece {
  StridedMatrix<const Scalar> matrix;
  int first_column, channel;
  bool operator==(const Piece&) const = default;
};

KOKKOS_FORCEINLINE_FUNCTION constexpr int packed_size(int channels) { return channels * (channels + 1) / 2; }

KOKKOS_FORCEINLINE_FUNCTION constexpr int packed_place(int channels, int c, int d) {
  return packed_size(channels) - packed_size(channels - min(c, d)) + max(c, d) - min(c, d);
}

/// Where the Column of a design's column stands in the table. The weights' entries follow those of the last group.
KOKKOS_FORCEINLINE_FUNCTION constexpr int table_place(int channels, int column, int channel) {
  return (column / group_columns * channels + channel) * group_columns + column % group_columns;
}

/// The leading 32 bits of a lane's sum. The chains run on the rest, its tail, which therefore stays as small as one
/// panel's share and loses no more to rounding. A whole double here would not fit in a GPU's scratch memory.
struct Head {
  std::uint32_t bits = 0;

  KOKKOS_FORCEINLINE_FUNCTION double value() const { return bit_cast<double>(std::uint64_t{bits} << 32); }

  KOKKOS_FORCEINLINE_FUNCTION void absorb(double& tail) {
    const double before = value();
    bits = static_cast<std::uint32_t>(bit_cast<std::uint64_t>(before + tail) >> 32);
    tail += before - value();
  }
};

struct Panel {
  std::int64_t first_row;
  int rows;
  /// Its lane has no sum yet.
  bool opens_lane;
};

template <class Scalar>
struct Pass {
  const Column<Scalar>* table;
  /// The same design and weights as the table's, for the host.
  const Piece<Scalar>*pieces, *pieces_end;
  StridedMatrix<const Scalar> weights;
  bool runs_along_rows, comes_in_pairs;

  std::int64_t first_row;
  int rows;
  /// The lane of its first panel, and how many lanes have no sum yet.
  int first_lane, unopened_lanes;
  bool wants[kinds];
  /// Whether another pass may follow. If not, the heads are added to the tails and not stored.
  bool may_continue;

  int panel_rows, groups, cells, lanes;
  /// By lane, then cell.
  Head* heads;
  double* tails;

  KOKKOS_FORCEINLINE_FUNCTION unsigned wanted() const {
    return (wants[weighted] ? 1U : 0U) | (wants[structural] ? 2U : 0U);
  }
  KOKKOS_FORCEINLINE_FUNCTION int panels() const { return divide_up(rows, panel_rows); }
  /// A thread takes the panels `start`, `start` + `lanes`, and so on, for a start below this.
  int starts() const { return min(panels(), lanes); }

  KOKKOS_FORCEINLINE_FUNCTION Panel panel(int index) const {
    return {first_row + index * panel_rows, min(panel_rows, rows - index * panel_rows), index < unopened_lanes};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t lane_offset(int start) const {
    return std::int64_t{first_lane + start - (first_lane + start < lanes ? 0 : lanes)} * cells * cell_sums;
  }

  /// The channels whose terms a cell adds to its sums of `kind`.
  KOKKOS_FORCEINLINE_FUNCTION unsigned channels_of(int kind, unsigned left, unsigned right) const {
    if (!wants[kind] || right == 0) return 0;
    return kind == weighted ? left : left & right;
  }
};

/// Calls `function(std::integral_constant<int, channels>{})`.
template <class Function>
void with_channels(int channels, const Function& function) {
  if (channels == 1) return function(std::integral_constant<int, 1>{});
  if (channels == 2) return function(std::integral_constant<int, 2>{});
  if (channels == 4) return function(std::integral_constant<int, 4>{});
  function(std::integral_constant<int, most_channels>{});
}

}  // namespace idem::detail::gram
