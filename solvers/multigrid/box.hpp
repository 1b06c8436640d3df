#pragma once

#include <idem/detail/math.hpp>
#include "core/strip.hpp"

namespace idem::detail {

struct Cell {
  int at[3];
};

/// The extents of a grid.
struct Box {
  int extent[3];
  /// An axis on which the arrays go on past the box, with ghosts.
  int open_axis = -1;

  KOKKOS_FORCEINLINE_FUNCTION int cells() const { return extent[0] * extent[1] * extent[2]; }

  /// The distance to the next cell along `axis`; zero where there is none, so that a stencil stays in bounds.
  KOKKOS_FORCEINLINE_FUNCTION int stride(int axis) const {
    if (extent[axis] == 1 && axis != open_axis) return 0;
    return (axis > 0 ? extent[0] : 1) * (axis > 1 ? extent[1] : 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION int widest_stride() const { return max(stride(0), max(stride(1), stride(2))); }

  KOKKOS_FORCEINLINE_FUNCTION int index(int i, int j, int k) const { return i + extent[0] * (j + extent[1] * k); }
  KOKKOS_FORCEINLINE_FUNCTION int index(const Cell& cell) const { return index(cell.at[0], cell.at[1], cell.at[2]); }

  KOKKOS_FORCEINLINE_FUNCTION Cell cell(int index) const {
    const unsigned line = static_cast<unsigned>(index) / extent[0], plane = line / extent[1];
    return {{static_cast<int>(index - line * extent[0]), static_cast<int>(line - plane * extent[1]),
             static_cast<int>(plane)}};
  }
};

KOKKOS_INLINE_FUNCTION Box faces_of(Box box, int axis) {
  ++box.extent[axis];
  return box;
}

/// Couplings that the seven-point stencil cannot hold, in compressed rows. All null if there are none.
template <class Real>
struct Links {
  int* offsets = nullptr;
  int* columns = nullptr;
  Real* weights = nullptr;

  /// Rows are padded to whole strips, so that this needs no bound.
  KOKKOS_FORCEINLINE_FUNCTION bool touch_strip(std::int64_t first) const {
    return offsets != nullptr && offsets[first] != offsets[first + strip_lanes];
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(std::int64_t row, const Visit& visit) const {
    if (offsets == nullptr) return;
    IDEM_NO_UNROLL
    for (int k = offsets[row], last = offsets[row + 1]; k < last; ++k) visit(columns[k], weights[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Real total(std::int64_t row, int column) const {
    Real sum = 0;
    for_each(row, [&](int other, Real weight) { sum += other == column ? weight : 0; });
    return sum;
  }
};

KOKKOS_INLINE_FUNCTION constexpr std::int64_t whole_strips(std::int64_t count) {
  return divide_up(count, strip_lanes) * strip_lanes;
}

}  // namespace idem::detail
