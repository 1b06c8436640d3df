#include "sparse/sliced_matrix.hpp"

#include "core/algorithms.hpp"
#include "core/hash.hpp"

#include <cstring>

namespace idem::detail {

/// The rows of one slice of a CSR matrix.
template <class Scalar>
struct SliceRows {
  const Csr<Scalar>& csr;
  std::int64_t first, last;

  KOKKOS_INLINE_FUNCTION SliceRows(const Csr<Scalar>& a, std::int64_t slice)
      : csr(a), first(slice * strip_lanes), last(min(first + strip_lanes, a.rows)) {}

  KOKKOS_INLINE_FUNCTION std::int64_t length(std::int64_t row) const { return csr.offsets[row + 1] - csr.offsets[row]; }
  KOKKOS_INLINE_FUNCTION std::int64_t band(std::int64_t row, std::int64_t k) const {
    return csr.columns[csr.offsets[row] + k] - row;
  }

  KOKKOS_INLINE_FUNCTION std::int64_t longest() const {
    std::int64_t best = first;
    for (std::int64_t row = first; row < last; ++row) best = length(row) > length(best) ? row : best;
    return best;
  }

  KOKKOS_INLINE_FUNCTION std::int64_t long_rows() const {
    std::int64_t count = 0;
    for (std::int64_t row = first; row < last; ++row) count += length(row) > longest_chained_row ? 1 : 0;
    return count;
  }

  /// Whether each row's bands are a subsequence of `model`'s, and those stay inside the matrix for every row.
  KOKKOS_INLINE_FUNCTION bool all_follow(std::int64_t model) const {
    const std::int64_t width = length(model);
    for (std::int64_t row = first; row < last; ++row) {
      const std::int64_t count = length(row);
      std::int64_t matched = 0;
      for (std::int64_t k = 0; k < width; ++k) {
        const std::int64_t distance = band(model, k);
        if (row + distance < 0 || row + distance >= csr.rows) return false;
        if (matched < count && band(row, matched) == distance) ++matched;
      }
      if (matched < count) return false;
    }
    return true;
  }

  KOKKOS_INLINE_FUNCTION Slice classify() const {
    const std::int64_t model = longest();
    const std::int64_t width = length(model);
    if (width > longest_chained_row || width * strip_lanes > 2 * (csr.offsets[last] - csr.offsets[first])) {
      return {0, 0, 0, SliceKind::ragged};
    }
    return {0, 0, static_cast<std::int32_t>(width), all_follow(model) ? SliceKind::banded : SliceKind::padded};
  }
};

template <class Scalar, class Exec>
Array<Slice, Exec> classify_slices(const Exec& exec, const Csr<Scalar>& csr) {
  const std::int64_t count = divide_up(csr.rows, strip_lanes);
  auto slices = allocate<Array<Slice, Exec>>(exec, "idem::CsrOperator::slices", count);
  for_each_index(
      "idem::CsrOperator::classify", exec, count,
      KOKKOS_LAMBDA(std::int64_t s) { slices(s) = SliceRows<Scalar>(csr, s).classify(); });
  return slices;
}

/// Numbers the strips of values, or of columns, and returns how many there are.
template <class Exec>
std::int64_t place_strips(const Exec& exec, Slice* slices, std::int64_t count, bool columns) {
  const std::int64_t strips = lay_out(
      "idem::CsrOperator::lay_out", exec, count,
      KOKKOS_LAMBDA(std::int64_t s) { return columns && slices[s].kind != SliceKind::padded ? 0 : slices[s].width; },
      KOKKOS_LAMBDA(std::int64_t s, std::int64_t start) {
        (columns ? slices[s].first_column : slices[s].first_value) = static_cast<std::uint32_t>(start);
      });
  require(strips <= UINT32_MAX, "idem: the matrix needs ", strips * strip_lanes, " stored entries; the limit is 2^37");
  return strips;
}

template <class Scalar, class Exec>
Array<std::int32_t, Exec> find_long_rows(const Exec& exec, const Csr<Scalar>& csr, const Slice* slices,
                                         std::int64_t count) {
  const auto in_slice = KOKKOS_LAMBDA(std::int64_t s)->std::int64_t {
    return slices[s].kind == SliceKind::ragged ? SliceRows<Scalar>(csr, s).long_rows() : 0;
  };
  const std::int64_t total =
      lay_out("idem::CsrOperator::lay_out", exec, count, in_slice, KOKKOS_LAMBDA(std::int64_t, std::int64_t){});
  auto long_rows = allocate<Array<std::int32_t, Exec>>(exec, "idem::CsrOperator::long_rows", total);
  if (total == 0) return long_rows;
  lay_out(
      "idem::CsrOperator::lay_out", exec, count, in_slice, KOKKOS_LAMBDA(std::int64_t s, std::int64_t start) {
        const SliceRows<Scalar> rows(csr, s);
        for (std::int64_t row = rows.first; row < rows.last; ++row) {
          if (rows.length(row) > longest_chained_row) long_rows(start++) = static_cast<std::int32_t>(row);
        }
      });
  return long_rows;
}

template <class Scalar, class Exec>
void copy_pattern(const Exec& exec, const SlicedView<Scalar>& a, std::int64_t count) {
  for_each_index(
      "idem::CsrOperator::copy_bands", exec, count, KOKKOS_LAMBDA(std::int64_t s) {
        const Slice slice = a.slices[s];
        if (slice.kind != SliceKind::banded) return;
        const SliceRows<Scalar> rows(a.csr, s);
        const std::int64_t model = rows.longest();
        for (std::int64_t k = 0; k < slice.width; ++k)
          a.bands[slice.first_value + k] = static_cast<std::int32_t>(rows.band(model, k));
      });
  for_each_index(
      "idem::CsrOperator::copy_columns", exec, a.csr.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Slice slice = a.slices[row / strip_lanes];
        if (slice.kind != SliceKind::padded) return;
        const std::int64_t first = a.csr.offsets[row];
        const std::int64_t length = a.csr.offsets[row + 1] - first;
        for (std::int64_t k = 0; k < slice.width; ++k) {
          a.columns[(slice.first_column + k) * strip_lanes + row % strip_lanes] =
              static_cast<std::int32_t>(k < length ? a.csr.columns[first + k] : row);
        }
      });
}

template <class Scalar, class Exec>
SlicedMatrix<Scalar, Exec>::SlicedMatrix(const Exec& exec, const Csr<Scalar>& csr)
    : csr_(csr), slices_(classify_slices(exec, csr)) {
  const auto count = static_cast<std::int64_t>(slices_.size());
  const std::int64_t value_strips = place_strips(exec, slices_.data(), count, false);
  const std::int64_t column_strips = place_strips(exec, slices_.data(), count, true);
  values_ = allocate<decltype(values_)>(exec, "idem::CsrOperator::values", value_strips * strip_lanes);
  bands_ = allocate<decltype(bands_)>(exec, "idem::CsrOperator::bands", value_strips);
  columns_ = allocate<decltype(columns_)>(exec, "idem::CsrOperator::columns", column_strips * strip_lanes);
  long_rows_ = find_long_rows(exec, csr, slices_.data(), count);
  copy_pattern(exec, view(), count);
}

template <class Scalar, class Exec>
std::uint64_t SlicedMatrix<Scalar, Exec>::copy_values(const Exec& exec) const {
  const SlicedView<Scalar> a = view();
  std::uint64_t digest = 0;
  Kokkos::parallel_reduce(
      "idem::CsrOperator::copy_values", IndexRange<Exec>(exec, 0, a.csr.rows),
      KOKKOS_LAMBDA(std::int64_t row, std::uint64_t & sum) {
        const Slice slice = a.slices[row / strip_lanes];
        std::int64_t next = a.csr.offsets[row];
        const std::int64_t last = a.csr.offsets[row + 1];
        auto mixed = static_cast<std::uint64_t>(row);
        for (std::int64_t k = next; k < last; ++k) {
          std::uint64_t bits = 0;
          memcpy(&bits, a.csr.values + k, sizeof(Scalar));
          mixed = hash(mixed ^ bits);
        }
        sum += mixed;
        // A row without gaps needs no look at its columns.
        const bool in_order = slice.kind == SliceKind::padded || last - next == slice.width;
        for (std::int64_t k = slice.first_value; k < slice.first_value + std::int64_t{slice.width}; ++k) {
          const bool stored = next < last && (in_order || a.csr.columns[next] - row == a.bands[k]);
          a.values[k * strip_lanes + row % strip_lanes] = stored ? a.csr.values[next++] : 0;
        }
      },
      digest);
  return digest;
}

IDEM_INSTANTIATE(class SlicedMatrix)

}  // namespace idem::detail
