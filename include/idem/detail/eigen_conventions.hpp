// The scaling, and the rule for signs, that all eigensolvers follow.
#pragma once

#include <idem/detail/exponent.hpp>
#include <idem/detail/loops.hpp>
#include <idem/eigen_result.hpp>

namespace idem::detail::eigen {

/// A matrix is multiplied by a power of two before it is solved. One that has failed is solved as zero, which is quick.
template <class Scalar>
struct Scaling {
  Scalar factor;
  EigenStatus status;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(Scalar value) const {
    return status == EigenStatus::success ? value * factor : 0;
  }
};

/// The first entry of largest magnitude.
template <class Scalar>
struct Peak {
  Scalar entry = 0;
  int row = 0;

  KOKKOS_FORCEINLINE_FUNCTION static Peak of(const Scalar* column, int rows) {
    Peak peak;
    IDEM_DEVICE_UNROLL(4)
    for (int row = 0; row < rows; ++row) peak.meet(column[row], row);
    return peak;
  }

  /// For rows in ascending order.
  KOKKOS_FORCEINLINE_FUNCTION void meet(Scalar other, int other_row) {
    if (abs(other) > abs(entry)) *this = {other, other_row};
  }

  KOKKOS_FORCEINLINE_FUNCTION void join(const Peak& other) {
    if (abs(other.entry) > abs(entry) || (abs(other.entry) == abs(entry) && other.row < row)) *this = other;
  }

  /// The column's factor.
  KOKKOS_FORCEINLINE_FUNCTION Scalar sign(EigenStatus status) const {
    if (status != EigenStatus::success) return Format<Scalar>::not_a_number;
    return entry < 0 ? -1 : 1;
  }
};

/// Zeros come out positive, whatever path made them.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar signed_as(Scalar entry, Scalar sign) {
  return fma(entry, sign, Scalar{0});
}

}  // namespace idem::detail::eigen
