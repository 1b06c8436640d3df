#include "amg/dense.hpp"

#include "dense/small_inverse.hpp"

#include <algorithm>

namespace idem::detail::amg {

BottomInverse invert(std::vector<double> a, std::vector<double> masses, double null_quotient) {
  const auto n = static_cast<int>(masses.size());
  BottomInverse inverse{std::vector<double>(a.size())};
  // Each pivot is the energy of a vector that elimination has spread over earlier unknowns, and with it their rounding
  // errors.
  for (int k = 0; k < n; ++k) {
    double* const row = &a[k * n];
    const bool is_null = !(masses[k] > 0 && row[k] > 16 * null_quotient * masses[k]);
    const double reciprocal = inverse.values[k * n + k] = is_null ? 0 : 1 / row[k];
    if (!is_null) inverse.least_quotient = std::min(inverse.least_quotient, row[k] / masses[k]);
    for (int i = k + 1; i < n; ++i) {
      const double share = -row[i] * reciprocal;
      if (share != 0) {
        for (int j = i; j < n; ++j) a[i * n + j] += share * row[j];
        masses[i] += share * share * masses[k];
      }
      row[i] = share;
    }
  }
  invert_from_factors(a, n, inverse.values);
  return inverse;
}

double largest_eigenvalue(const double* diagonal, const double* beside, int n, double bound) {
  double below = 0;
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (below + bound) / 2;
    double pivot = middle - diagonal[0];
    for (int k = 1; k < n && pivot > 0; ++k) pivot = middle - diagonal[k] - beside[k] * beside[k] / pivot;
    (pivot > 0 ? bound : below) = middle;
  }
  return bound;
}

}  // namespace idem::detail::amg
