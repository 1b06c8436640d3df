#include "sparse/sliced_matrix.hpp"

#include "core/algorithms.hpp"
#include "core/hash.hpp"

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

  /// Whether the row's bands are a subsequence of `model`'s, and those stay inside the matrix.
  KOKKOS_INLINE_FUNCTION bool follows(std::int64_t row, std::int64_t model, std::int64_t columns) const {
    const std::int64_t width = length(model), count = length(row);
    std::int64_t matched = 0;
    for (std::int64_t k = 0; k < width && count - matched <= width - k; ++k) {
      const std::int64_t distance = band(model, k);
      if (row + distance < 0 || row + distance >= columns) return false;
      if (matched < count && band(row, matched) == distance) ++matched;
    }
    return matched == count;
  }

  /// A slice counts as banded until a row objects. For now, `first_value` is the lane of its longest row.
  KOKKOS_INLINE_FUNCTION Slice classify() const {
    const std::int64_t model = longest();
    const std::int64_t width = length(model);
    if (width > longest_chained_row || width * strip_lanes > 2 * (csr.offsets[last] - csr.offsets[first])) {
      return {0, 0, 0, SliceKind::ragged};
    }
    return {static_cast<std::uint32_t>(model - first), 0, static_cast<std::int32_t>(width), SliceKind::banded};
  }
};

template <class Scalar, class Exec>
Array<Slice, Exec> classify_slices(const Exec& exec, const Csr<Scalar>& csr, std::int64_t columns) {
  const std::int64_t count = divide_up(csr.rows, strip_lanes);
  auto slices = allocate<Array<Slice, Exec>>(exec, "idem::CsrOperator::slices", count);
  Slice* const all = slices.data();
  for_each_index(
      "idem::CsrOperator::classify", exec, count,
      KOKKOS_LAMBDA(std::int64_t s) { all[s] = SliceRows<Scalar>(csr, s).classify(); });
  for_each_index(
      "idem::CsrOperator::classify", exec, csr.rows, KOKKOS_LAMBDA(std::int64_t row) {
        volatile Slice& slice = all[row / strip_lanes];
        const SliceRows<Scalar> rows(csr, row / strip_lanes);
        // All who write here write the same.
        if (slice.kind == SliceKind::banded && !rows.follows(row, rows.first + slice.first_value, columns))
          slice.kind = SliceKind::padded;
      });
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
  for_each_row_part(
      "idem::CsrOperator::copy_columns", exec, a.csr, KOKKOS_LAMBDA(std::int64_t row, RowPart part) {
        const Slice slice = a.slices[row / strip_lanes];
        if (slice.kind != SliceKind::padded) return;
        const std::int64_t first = a.csr.offsets[row], last = a.csr.offsets[row + 1];
        // Padding repeats the row's last column, which is in cache.
        for (std::int64_t k = part.first; k < slice.width; k += part.step) {
          a.columns[(slice.first_column + k) * strip_lanes + row % strip_lanes] =
              first == last ? 0 : static_cast<std::int32_t>(a.csr.columns[min(first + k, last - 1)]);
        }
      });
}

template <class Scalar, class Exec>
SlicedMatrix<Scalar, Exec>::SlicedMatrix(const Exec& exec, const Csr<Scalar>& csr, std::int64_t columns)
    : csr_(csr), slices_(classify_slices(exec, csr, columns)) {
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
      KOKKOS_LAMBDA(std::int64_t row, std::uint64_t& sum) {
        std::uint64_t own = 0;
        for (std::int64_t k = a.csr.offsets[row], last = a.csr.offsets[row + 1]; k < last; ++k)
          own += digest_term(a.csr.values, k);
        sum += own;
        a.set_row(row, {}, [&](std::int64_t k) { return a.csr.values[k]; });
      },
      digest);
  return digest;
}

template <class Scalar, class Exec>
bool SlicedMatrix<Scalar, Exec>::has_ragged_slices(const Exec& exec) const {
  const Slice* const slices = slices_.data();
  const auto count = static_cast<std::int64_t>(slices_.size());
  return find_first(
             "idem::CsrOperator::classify", exec, count,
             KOKKOS_LAMBDA(std::int64_t s) { return slices[s].kind == SliceKind::ragged; }) < count;
}

IDEM_INSTANTIATE(class SlicedMatrix)

}  // namespace idem::detail
