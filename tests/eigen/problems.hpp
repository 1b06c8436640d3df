// Eigenproblems, and checks of their solutions that share no code with the library.
#pragma once

#include "support/support.hpp"

namespace idem::test {

/// A tridiagonal matrix with `other` off its diagonal or, if it has a rho, the diagonal plus rho·other·otherᵀ.
struct EigenProblem {
  Values diagonal, other;
  std::optional<double> rho = std::nullopt;

  int order() const { return static_cast<int>(diagonal.size()); }
  EigenProblem times(double factor) const;
};

struct EigenSolution {
  /// One vector follows another.
  Values values, vectors;
  int status = 0;

  bool operator==(const EigenSolution&) const = default;
};

EigenProblem random_tridiagonal(Random& random, int n);
EigenProblem toeplitz(int n);
EigenProblem glued_wilkinson(int copies, double glue);
/// Graded, clustered, split or plain, by turns.
EigenProblem awkward_tridiagonal(Random& random, int n, int kind);
EigenProblem awkward_rank_one(Random& random, int n, int kind);

EigenProblem read_tridiagonal(const Path& dat);
Values read_eigenvalues(const Path& eig);

/// The 1-norm.
long double norm_of(const EigenProblem& problem);

/// Column `j` of QᵀQ − I within 5·n·ε in the 1-norm, and its first entry of largest magnitude positive.
void expect_orthonormal_with_its_sign(const EigenSolution& solution, int j, double epsilon);

/// Order, signs, residual and orthogonality, the last two within 5·n·ε. A tridiagonal's values are also bracketed by
/// Sturm counts. All but the residual are sampled beyond 300 columns.
void expect_accurate(const EigenProblem& problem, const EigenSolution& solution, double epsilon);

}  // namespace idem::test
