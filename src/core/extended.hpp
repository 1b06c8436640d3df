// Sums in twice the precision of a double.
#pragma once

#include "core/simd.hpp"

namespace idem::detail {

/// The number high + low.
template <class Real = double>
struct Extended {
  Real high = {}, low = {};

  KOKKOS_FORCEINLINE_FUNCTION void add(Real large, Real small) {
    const Real sum = high + large, taken = sum - high;
    low += ((high - (sum - taken)) + (large - taken)) + small;
    high = sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(Real a, const Extended<double>& b) {
    const Real product = a * b.high;
    add(product, fma(a, broadcast<Real>(b.low), fma(a, broadcast<Real>(b.high), -product)));
  }

  /// With as much as possible in the high part.
  KOKKOS_FORCEINLINE_FUNCTION Extended balanced() const {
    Extended sum{high, Real{}};
    sum.add(low, Real{});
    return sum;
  }
};

KOKKOS_FORCEINLINE_FUNCTION void add_product(Extended<>& sum, const Extended<>& a, const Extended<>& b) {
  sum.add_product(a.high, b);
  sum.low = fma(a.low, b.high, sum.low);
}

KOKKOS_FORCEINLINE_FUNCTION Extended<> product(const Extended<>& a, const Extended<>& b) {
  Extended<> sum;
  add_product(sum, a, b);
  return sum.balanced();
}

}  // namespace idem::detail
