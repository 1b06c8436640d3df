// The two small dense problems, which the host solves.
#pragma once

#include <vector>

namespace idem::detail::amg {

struct BottomInverse {
  std::vector<double> values;
  /// The least pivot that was not null, as a Rayleigh quotient of the finest level.
  double least_quotient = 1;
};

/// One unknown of each singular part is held at zero.
BottomInverse invert(std::vector<double> a, std::vector<double> masses, double null_quotient);

/// Of the tridiagonal matrix in which `beside[k]` joins k − 1 and k, given that it lies between 0 and `bound`.
double largest_eigenvalue(const double* diagonal, const double* beside, int n, double bound);

}  // namespace idem::detail::amg
