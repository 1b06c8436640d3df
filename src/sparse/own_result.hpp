// y = Mx for a preconditioner that keeps its own result, and expects an x of norm about one.
#pragma once

#include <idem/detail/exponent.hpp>

#include "reduce/active_reductions.hpp"
#include "sparse/operator_kernels.hpp"

namespace idem::detail {

template <class Exec>
double cycle_input_scale(const Exec& exec, Domain domain, const double* x) {
  const double largest = ActiveReductions<double, Exec>::norm_max(exec, domain, {x, domain.size});
  return largest > 0 && is_finite(largest) ? normalising_scale(largest) : 1;
}

template <class Real>
struct Unscale {
  const Real* z;
  double* y;
  double operator_scale, input_scale;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const { y[i] = z[i] * operator_scale / input_scale; }
};

template <class Real, class Exec>
void unscale_result(const char* label, const Exec& exec, Domain domain, const Real* z, double operator_scale,
                    double input_scale, double* y) {
  sweep_elements(label, exec, domain, Unscale<Real>{z, y, operator_scale, input_scale});
}

}  // namespace idem::detail
