#include "eigen/problems.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <span>

namespace idem::test {
namespace {

using Wide = long double;
using Column = std::span<const double>;

Wide residual_of(const EigenProblem& problem, double value, Column x) {
  const int n = problem.order();
  Wide along = 0, sum = 0;
  for (int i = 0; problem.rho && i < n; ++i) along += Wide{*problem.rho} * problem.other[i] * x[i];
  for (int i = 0; i < n; ++i) {
    Wide entry = (Wide{problem.diagonal[i]} - value) * x[i];
    if (problem.rho) entry += along * problem.other[i];
    if (!problem.rho && i > 0) entry += Wide{problem.other[i - 1]} * x[i - 1];
    if (!problem.rho && i + 1 < n) entry += Wide{problem.other[i]} * x[i + 1];
    sum += std::abs(entry);
  }
  return sum;
}

/// Column `j` of |QᵀQ − I|, summed.
Wide overlap_of(const Values& vectors, int n, int j) {
  const Column x(vectors.data() + std::ptrdiff_t{j} * n, n);
  const auto matters = [](double entry) { return std::abs(entry) > 1e-30; };
  const auto first = std::ranges::find_if(x, matters) - x.begin();
  const auto last = x.rend() - std::ranges::find_if(x.rbegin(), x.rend(), matters);
  Wide sum = 0;
  for (int k = 0; k < n; ++k) {
    Wide product = k == j ? -1 : 0;
    for (auto i = first; i < last; ++i) product += Wide{x[i]} * vectors[std::ptrdiff_t{k} * n + i];
    sum += std::abs(product);
  }
  return sum;
}

int eigenvalues_below(const EigenProblem& problem, Wide shift) {
  int count = 0;
  Wide pivot = 1;
  for (int i = 0; i < problem.order(); ++i) {
    const Wide coupling = i > 0 ? problem.other[i - 1] : 0;
    pivot = problem.diagonal[i] - shift - coupling * coupling / (pivot == 0 ? 1e-2000L : pivot);
    count += pivot < 0 ? 1 : 0;
  }
  return count;
}

double power_of_two(Random& random, int below) { return std::ldexp(1.0, -static_cast<int>(random.below(below))); }

}  // namespace

EigenProblem EigenProblem::times(double factor) const {
  EigenProblem scaled = *this;
  for (double& entry : scaled.diagonal) entry *= factor;
  for (double& entry : scaled.other) entry *= rho ? 1 : factor;
  if (rho) scaled.rho = *rho * factor;
  return scaled;
}

EigenProblem random_tridiagonal(Random& random, int n) { return {random.uniforms(n), random.uniforms(n - 1)}; }

EigenProblem toeplitz(int n) { return {Values(n, 2), Values(n - 1, -1)}; }

EigenProblem glued_wilkinson(int copies, double glue) {
  EigenProblem problem;
  for (int i = 0; i < 21 * copies; ++i) {
    problem.diagonal.push_back(std::abs(i % 21 - 10));
    if (i > 0) problem.other.push_back(i % 21 == 0 ? glue : 1);
  }
  return problem;
}

EigenProblem awkward_tridiagonal(Random& random, int n, int kind) {
  EigenProblem problem = kind % 6 == 5 ? toeplitz(n) : random_tridiagonal(random, n);
  const double spread = power_of_two(random, 54);
  for (int i = 0; i < n; ++i) {
    double unused = 0, &d = problem.diagonal[i], &e = i + 1 < n ? problem.other[i] : unused;
    if (kind % 6 == 1) d = std::ldexp(d, -60 * i / n), e = std::ldexp(e, -60 * i / n);
    if (kind % 6 == 2) d = 1 + d * spread, e *= spread;
    if (kind % 6 == 3) d = std::round(2 * d), e *= power_of_two(random, 56);
    if (kind % 6 == 4) d = 0, e = std::round(2 * e);
  }
  return problem;
}

EigenProblem awkward_rank_one(Random& random, int n, int kind) {
  EigenProblem problem{random.uniforms(n), random.uniforms(n), 64 * random.uniform() * power_of_two(random, 20)};
  for (int i = 0; i < n; ++i) {
    double &d = problem.diagonal[i], &z = problem.other[i];
    if (kind % 5 == 1) d = std::round(2 * d);
    if (kind % 5 == 2) d = std::round(2 * d) + d * power_of_two(random, 56);
    if (kind % 5 == 3) d *= power_of_two(random, 56);
    if (kind % 5 == 4) z = std::round(z);
    if (kind % 2 == 1) z *= power_of_two(random, 56);
  }
  return problem;
}

EigenProblem read_tridiagonal(const Path& dat) {
  std::ifstream file(dat);
  int n = 0;
  file >> n;
  EigenProblem problem{Values(n), Values(n)};
  for (int i = 0, number = 0; i < n; ++i) file >> number >> problem.diagonal[i] >> problem.other[i];
  EXPECT_FALSE(file.fail()) << dat;
  problem.other.pop_back();
  return problem;
}

Values read_eigenvalues(const Path& eig) {
  std::ifstream file(eig);
  int n = 0;
  file >> n;
  Values values(n);
  for (double& value : values) file >> value;
  return values;
}

Wide norm_of(const EigenProblem& problem) {
  Wide norm = 0, total = 0;
  for (const double entry : problem.other) total += std::abs(entry);
  for (int j = 0; j < problem.order(); ++j) {
    const auto other = [&](int i) {
      return 0 <= i && i < std::ssize(problem.other) ? Wide{std::abs(problem.other[i])} : 0;
    };
    // Where D and the update cancel, the error still follows their own sizes.
    const Wide beside = problem.rho ? std::abs(*problem.rho) * other(j) * total : other(j - 1) + other(j);
    norm = std::max(norm, std::abs(problem.diagonal[j]) + beside);
  }
  return norm;
}

void expect_orthonormal_with_its_sign(const EigenSolution& solution, int j, double epsilon) {
  const auto n = static_cast<int>(solution.values.size());
  const auto x = solution.vectors.begin() + std::ptrdiff_t{j} * n;
  EXPECT_GT(*std::max_element(x, x + n, [](double a, double b) { return std::abs(a) < std::abs(b); }), 0);
  EXPECT_LE(overlap_of(solution.vectors, n, j), 5 * n * epsilon) << "order " << n << ", vector " << j;
}

void expect_accurate(const EigenProblem& problem, const EigenSolution& solution, double epsilon) {
  const int n = problem.order();
  const Wide slack = 5 * n * epsilon * norm_of(problem);
  ASSERT_EQ(solution.status, 0);
  ASSERT_TRUE(std::ranges::is_sorted(solution.values));
  for (int j = 0; j < n; ++j) {
    const double value = solution.values[j];
    const bool is_sampled = n <= 300 || j % (n / 12) == 0;
    if (!problem.rho && slack > 0 && is_sampled) {
      ASSERT_LE(eigenvalues_below(problem, value - slack), j);
      ASSERT_GT(eigenvalues_below(problem, value + slack), j);
    }
    if (solution.vectors.empty()) continue;
    const Column x(solution.vectors.data() + std::ptrdiff_t{j} * n, n);
    ASSERT_LE(residual_of(problem, value, x), slack) << "order " << n << ", vector " << j;
    if (is_sampled) expect_orthonormal_with_its_sign(solution, j, epsilon);
  }
}

}  // namespace idem::test
