#pragma once

#include <idem/conjugate_gradient.hpp>

#include "support/grids.hpp"
#include "support/spaces.hpp"

namespace idem::test {

struct Outcome : CgResult {
  Values x;

  std::string fingerprint() const { return Fingerprint().add_integer(iterations).add(residual).add(x).hex(); }
};

/// An empty guess is zero.
template <class Scalar, class Exec>
Outcome solve_with(ConjugateGradient<Scalar, Exec>& cg, const Values& b, const Values& guess = {}) {
  const Exec exec;
  const auto x = upload<Scalar>(exec, guess.empty() ? Values(b.size()) : guess);
  const CgResult result = cg.solve(upload<Scalar>(exec, b), x);
  return {result, doubles(exec, x)};
}

/// Under Jacobi.
template <class Exec, class Scalar = double>
Outcome solve(const io::SparseMatrix& a, const Values& b, const Values& guess = {},
              const CgOptions<Scalar>& options = {}) {
  ConjugateGradient cg(Exec{}, upload<Scalar>(Exec{}, a), options);
  return solve_with(cg, b, guess);
}

inline io::SparseMatrix laplacian(int n) { return pressure_grid("box", n).matrix(); }

}  // namespace idem::test
