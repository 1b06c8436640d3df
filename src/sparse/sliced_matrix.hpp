// A CSR matrix rearranged for the product: 32 rows make a slice, and a slice stores the k-th entries of its rows side
// by side. Rows keep their stored order and padding adds zero, so the layout never shows in a result.
#pragma once

#include <idem/detail/csr.hpp>

#include "sparse/row_parts.hpp"

namespace idem::detail {

/// Rows up to this length are one chain of `fma`. Longer ones are a fixed-order team reduction.
inline constexpr int longest_chained_row = 256;

enum class SliceKind : std::int32_t {
  banded,  ///< All rows fit one list of distances from the diagonal, stored once: 8 bytes an entry in double.
  padded,  ///< Each entry has its column: 12 bytes.
  ragged,  ///< Padding would more than double it, so it is read from the CSR arrays.
};

struct alignas(16) Slice {
  // Both count in strips. A banded slice keeps its distances in `SlicedView::bands`, one for each strip of values.
  std::uint32_t first_value;
  std::uint32_t first_column;
  std::int32_t width;
  SliceKind kind;
};

template <class Scalar>
struct SlicedView {
  Csr<Scalar> csr;
  Slice* slices;
  Scalar* values;
  std::int32_t* bands;
  std::int32_t* columns;
  const std::int32_t* long_rows;

  /// Stores `value(k)` for each of the row's entries k in the CSR arrays, unless the row is read from those.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void set_row(std::int64_t row, RowPart part, const Value& value) const {
    const Slice slice = slices[row / strip_lanes];
    std::int64_t next = csr.offsets[row];
    const std::int64_t last = csr.offsets[row + 1];
    Scalar* const lane = values + std::int64_t{slice.first_value} * strip_lanes + row % strip_lanes;
    // A row without gaps needs no look at its columns.
    if (slice.kind == SliceKind::padded || last - next == slice.width) {
      for (int k = part.first; k < slice.width; k += part.step)
        lane[k * strip_lanes] = next + k < last ? value(next + k) : 0;
    } else if (part.first == 0) {
      for (int k = 0; k < slice.width; ++k)
        lane[k * strip_lanes] =
            next < last && csr.columns[next] - row == bands[slice.first_value + k] ? value(next++) : 0;
    }
  }
};

template <class Scalar, class Exec>
class SlicedMatrix {
 public:
  /// `csr` must be valid and outlive this object. The values are undefined until `copy_values` or `set_row`.
  SlicedMatrix(const Exec& exec, const Csr<Scalar>& csr, std::int64_t columns);

  /// Returns a hash of the values, which tells whether they have changed.
  std::uint64_t copy_values(const Exec& exec) const;

  SlicedView<Scalar> view() const {
    return {csr_, slices_.data(), values_.data(), bands_.data(), columns_.data(), long_rows_.data()};
  }
  bool has_ragged_slices(const Exec& exec) const;
  std::int64_t long_row_count() const { return static_cast<std::int64_t>(long_rows_.size()); }

 private:
  Csr<Scalar> csr_;
  Array<Slice, Exec> slices_;
  Array<Scalar, Exec> values_;
  Array<std::int32_t, Exec> bands_;
  Array<std::int32_t, Exec> columns_;
  Array<std::int32_t, Exec> long_rows_;
};

}  // namespace idem::detail
