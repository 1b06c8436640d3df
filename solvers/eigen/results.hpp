// From the columns of the last merge to the caller's Views: unscaled, in order, and with their signs.
#pragma once

#include <idem/detail/eigen_conventions.hpp>

#include "core/sort.hpp"
#include "eigen/merge.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct Outputs {
  StridedBatch<Scalar> values, vectors;
  EigenStatus* status;

  KOKKOS_FORCEINLINE_FUNCTION bool has_vectors() const { return vectors.first.is_given; }
};

/// Writes an item's eigenvalues and status, and leaves the order of its columns in `all.column()`.
template <class Scalar, class AnyCrew>
KOKKOS_FORCEINLINE_FUNCTION EigenStatus write_values(const AnyCrew& crew, const Merge<Scalar>& all,
                                                     const Scaling<Scalar>& scaling, const Outputs<Scalar>& outputs,
                                                     std::int64_t item) {
  const Scalar unit = 1 / scaling.factor;
  share_out(crew, all.size, [&](int i) { all.spare_reals()[i] = fma(all.value()[i], unit, Scalar{0}); });
  sort(crew, all.size, all.spare_reals(), Ranking<Scalar>{all.key(), all.column()},
       Ranking<Scalar>{all.cosine(), all.spare_integers()});
  if (all.size == 0) return scaling.status;
  const bool fits = max(-all.key()[0], all.key()[all.size - 1]) < Format<Scalar>::infinity;
  const EigenStatus status = fits ? scaling.status : EigenStatus::overflow;
  const StridedMatrix<Scalar> values = outputs.values[item];
  share_out(crew, all.size, [&](int i) {
    values(i, 0) = status == EigenStatus::success ? all.key()[i] : Format<Scalar>::not_a_number;
  });
  if (crew.rank == 0) outputs.status[item] = status;
  return status;
}

/// The sign that `Peak` gives. A CPU first finds the extremes, which vectorises, and needs their order only in a tie.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sign_of_column(const Scalar* column, int rows, EigenStatus status) {
#if !IDEM_FOR_DEVICE
  using Bits = std::make_signed_t<BitsOf<Scalar>>;
  Bits above = 0, below = 0;
  for (int row = 0; row < rows; ++row) {
    above = max(above, bit_cast<Bits>(column[row]));
    below = max(below, bit_cast<Bits>(-column[row]));
  }
  if (above != below) return Peak<Scalar>{above > below ? Scalar{1} : Scalar{-1}}.sign(status);
#endif
  return Peak<Scalar>::of(column, rows).sign(status);
}

/// A CPU writes this many eigenvectors at a time, which stay in its cache while it transposes them.
inline constexpr int band_columns = 16;

/// Eigenvectors number `columns`, from a Q that is close at hand. It uses a barrier.
template <class Scalar, class AnyCrew>
KOKKOS_FORCEINLINE_FUNCTION void write_vectors(const AnyCrew& crew, const Merge<Scalar>& all, Panel<Scalar> q,
                                               EigenStatus status, const StridedMatrix<Scalar>& to, Interval columns) {
  Scalar* const signs = all.spare_reals();
  const int* const order = all.column();
  share_out(crew, columns.count,
            [&](int j) { signs[columns.first + j] = sign_of_column(q[order[columns.first + j]], all.size, status); });
  crew.barrier();
  if (to.row_stride <= to.column_stride) {
    for (int j = columns.first; j < columns.end(); ++j) {
      const Scalar *const from = q[order[j]], sign = signs[j];
      share_out(crew, all.size, [&](int i) { to(i, j) = signed_as(from[i], sign); });
    }
    return;
  }
  for (int i = 0; i < all.size; ++i) {
    share_out(crew, columns.count, [&](int n) {
      const int j = columns.first + n;
      to(i, j) = signed_as(q[order[j]][i], signs[j]);
    });
  }
}

}  // namespace idem::detail::eigen
