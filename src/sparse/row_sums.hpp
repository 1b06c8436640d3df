// The two ways of accumulating the rows of a product, each with one sum for every lane of a strip.
#pragma once

#include <idem/detail/math.hpp>
#include "core/strip.hpp"

namespace idem::detail {

/// One chain of `fma`.
template <class Strip, class Scalar>
struct ChainSums {
  PerLane<Strip, Scalar> sum{};

  KOKKOS_FORCEINLINE_FUNCTION void add(int lane, Scalar a, Scalar x) { sum[lane] = fma(a, x, sum[lane]); }
};

/// Keeps the rounding error of every product and addition, so the sum is as if formed in twice double's precision.
/// A residual needs this: near convergence, the error of a plain b − Ax can be as large as the residual itself.
template <class Strip>
struct CompensatedSums {
  PerLane<Strip, double> sum{};
  PerLane<Strip, double> error{};

  KOKKOS_FORCEINLINE_FUNCTION void add(int lane, double a, double x) {
    const double product = a * x;
    const double total = sum[lane] + product;
    const double added = total - sum[lane];
    error[lane] += ((sum[lane] - (total - added)) + (product - added)) + fma(a, x, -product);
    sum[lane] = total;
  }

  KOKKOS_FORCEINLINE_FUNCTION double subtracted_from(int lane, double b) const { return (b - sum[lane]) - error[lane]; }
};

}  // namespace idem::detail
