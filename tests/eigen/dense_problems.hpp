// Dense symmetric matrices, and checks of their solutions that share no code with the library.
#pragma once

#include "eigen/problems.hpp"

namespace idem::test {

struct DenseProblem {
  int n;
  /// Both triangles.
  Values entries;

  double operator()(int i, int j) const { return entries[std::size_t{1} * i * n + j]; }
};

/// Random, graded either way, of low rank, clustered, all ones, sparse or zero, by turns.
DenseProblem awkward_dense(Random& random, int n, int kind);

/// Order, signs, residual and orthogonality, the last two within 5·n·ε. Both are sampled beyond 150 columns.
void expect_accurate(const DenseProblem& problem, const EigenSolution& solution, double epsilon);

}  // namespace idem::test
