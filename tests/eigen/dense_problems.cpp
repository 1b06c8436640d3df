#include "eigen/dense_problems.hpp"

#include <algorithm>
#include <cmath>

namespace idem::test {

DenseProblem awkward_dense(Random& random, int n, int kind) {
  const Values u = random.uniforms(n), v = random.uniforms(n);
  const auto entry = [&](int i, int j) -> double {
    const double x = random.uniform();
    switch (kind % 8) {
      case 1:
        return std::ldexp(x, -30 * (i + j) / n);
      case 2:
        return std::ldexp(x, 30 * (i + j) / n);
      case 3:
        return u[i] * u[j] - v[i] * v[j];
      case 4:
        return (i == j ? 1 : 0) + std::ldexp(x, -10 - kind % 45);
      case 5:
        return 1;
      case 6:
        return random.below(n) < 2 ? std::round(2 * x) : 0;
      case 7:
        return i == j || kind < 8 ? 0 : std::ldexp(x, -static_cast<int>(random.below(100)));
      default:
        return x;
    }
  };
  DenseProblem problem{n, Values(std::size_t{1} * n * n)};
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) problem.entries[i * n + j] = problem.entries[j * n + i] = entry(i, j);
  }
  return problem;
}

void expect_accurate(const DenseProblem& problem, const EigenSolution& solution, double epsilon) {
  const int n = problem.n;
  long double norm = 0;
  for (int i = 0; i < n; ++i) {
    long double sum = 0;
    for (int j = 0; j < n; ++j) sum += std::abs(problem(i, j));
    norm = std::max(norm, sum);
  }
  ASSERT_EQ(solution.status, 0);
  ASSERT_TRUE(std::ranges::is_sorted(solution.values));
  for (int j = n - 1; j >= 0; j -= n <= 150 ? 1 : n / 12) {
    const double* const x = &solution.vectors[std::size_t{1} * j * n];
    long double residual = 0;
    for (int i = 0; i < n; ++i) {
      long double entry = -static_cast<long double>(solution.values[j]) * x[i];
      for (int k = 0; k < n; ++k) entry += static_cast<long double>(problem(i, k)) * x[k];
      residual += std::abs(entry);
    }
    ASSERT_LE(residual, 5 * n * epsilon * norm) << "order " << n << ", vector " << j;
    expect_orthonormal_with_its_sign(solution, j, epsilon);
  }
}

}  // namespace idem::test
