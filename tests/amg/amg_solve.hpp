#pragma once

#include <idem/algebraic_multigrid.hpp>

#include "amg/matrices.hpp"
#include "cg/solve.hpp"

namespace idem::test {

/// A solver with everything it shares.
template <class Exec>
struct AmgSolver {
  app::Matrix<double, Exec> a;
  AlgebraicMultigrid<Exec> m;
  ConjugateGradient<double, Exec> cg{Exec(), a, m, {.max_iterations = 2000}};

  /// `near_null` is by rows.
  explicit AmgSolver(const io::SparseMatrix& matrix, const AmgOptions& options = {}, const Values& near_null = {})
      : a(upload<double>(Exec(), matrix)), m(preconditioner(options, upload<double>(Exec(), near_null))) {}

  AlgebraicMultigrid<Exec> preconditioner(const AmgOptions& options, const detail::Array<double, Exec>& vectors) const {
    if (vectors.size() == 0) return {Exec(), a, options};
    return {Exec(), a, options, app::Table<Exec>(vectors.data(), a.numRows(), vectors.size() / a.numRows())};
  }

  void assign(const io::SparseMatrix& matrix) { Kokkos::deep_copy(a.values, upload<double>(Exec(), matrix.values)); }

  /// Checks the residual on the host, and returns the outcome.
  Outcome expect_solved(const io::SparseMatrix& matrix, const Values& b, int most_iterations) {
    Outcome outcome = solve_with(cg, b);
    EXPECT_EQ(outcome.status, CgStatus::converged) << m.hierarchy();
    EXPECT_LE(relative_residual(matrix, b, outcome.x), 1e-8);
    EXPECT_LE(outcome.iterations, most_iterations) << m.hierarchy();
    return outcome;
  }
};

/// A right-hand side in the range of `a`, with a solution that is smooth and rough in equal parts.
inline Values consistent_load(const io::SparseMatrix& a) {
  Values x = Random(1).uniforms(a.rows);
  for (std::int64_t i = 0; i < a.rows; ++i) x[i] += static_cast<double>(i) / static_cast<double>(a.rows);
  return product(a, x);
}

template <class Exec>
AmgHierarchy expect_amg_solves(const std::string& name, const io::SparseMatrix& a, const Values& b, int most_iterations,
                               const AmgOptions& options = {}, const Values& near_null = {}) {
  SCOPED_TRACE(name);
  AmgSolver<Exec> solver(a, options, near_null);
  expect_fingerprint("amg." + name, solver.expect_solved(a, b, most_iterations).fingerprint());
  return solver.m.hierarchy();
}

}  // namespace idem::test
