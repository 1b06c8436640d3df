#include <idem/least_squares.hpp>

#include "fit/tables.hpp"
#include "support/tools.hpp"

#include <algorithm>
#include <fstream>

namespace idem::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

IDEM_TEST_ON_EACH_SPACE(Fits);

struct Data {
  Numbers x, y;
  Values weights = {};
  Numbers penalty = {};
};

struct Fitted {
  FitResult result;
  Numbers beta, errors;
};

template <class Exec, class Layout = Kokkos::LayoutRight>
Fitted fit(const Data& data, const LeastSquaresOptions& options = {}) {
  const auto beta = place<Exec>({data.x.columns, data.y.columns}),
             errors = place<Exec>({data.x.columns, data.y.columns});
  const auto weights = upload<double>(Exec(), data.weights);
  const auto penalty = place<Exec>(data.penalty);
  FitTerms<Exec> terms;
  if (!data.weights.empty()) terms.weights = weights;
  if (data.penalty.rows > 0) terms.penalty = penalty;
  const FitResult result =
      least_squares(Exec(), place<Exec, Layout>(data.x), place<Exec, Layout>(data.y), {beta, errors}, terms, options);
  return {result, fetch(beta), fetch(errors)};
}

/// By Gauss-Jordan elimination in long double.
Numbers inverse(const Numbers& matrix) {
  const int p = matrix.rows;
  std::vector<long double> a(matrix.values.begin(), matrix.values.end());
  for (int k = 0; k < p; ++k) {
    const long double pivot = std::exchange(a[k * p + k], 1);
    for (int j = 0; j < p; ++j) a[k * p + j] /= pivot;
    for (int i = 0; i < p; ++i) {
      const long double factor = i == k ? 0 : std::exchange(a[i * p + k], 0);
      for (int j = 0; j < p; ++j) a[i * p + j] -= factor * a[k * p + j];
    }
  }
  return {p, p, {a.begin(), a.end()}};
}

/// For a well-conditioned problem.
void expect_normal_equations(const Data& data, const Fitted& fitted) {
  Numbers gram = inner_product(data.x, data.x, data.weights);
  const Numbers unpenalised = gram;
  for (std::size_t k = 0; k < data.penalty.values.size(); ++k) gram.values[k] += data.penalty.values[k];
  const Numbers covariance = inverse(gram),
                beta = inner_product(covariance, inner_product(data.x, data.y, data.weights));
  EXPECT_THAT(fitted.beta.values, Pointwise(DoubleNear(1e-12), beta.values));
  double freedom = data.x.rows - std::count(data.weights.begin(), data.weights.end(), 0);
  for (std::size_t k = 0; k < gram.values.size(); ++k) freedom -= covariance.values[k] * unpenalised.values[k];
  EXPECT_NEAR(fitted.result.residual_degrees_of_freedom, freedom, 1e-9);
  Numbers residuals = data.y;
  for (int k = 0; k < data.x.rows * data.y.columns; ++k) {
    for (int j = 0; j < data.x.columns; ++j)
      residuals.values[k] -= data.x(k / data.y.columns, j) * beta(j, k % data.y.columns);
  }
  const Numbers squares = inner_product(residuals, residuals, data.weights);
  for (int r = 0; r < data.y.columns; ++r) {
    EXPECT_NEAR(fitted.result.residual_sums_of_squares[r] / squares(r, r), 1, 1e-12);
    for (int j = 0; j < gram.rows; ++j)
      EXPECT_NEAR(fitted.errors(j, r) / std::sqrt(squares(r, r) / freedom * covariance(j, j)), 1, 1e-11);
  }
}

TYPED_TEST(Fits, AgreeWithTheNormalEquationsWhereThoseAreGood) {
  Random random(101);
  Fingerprint fingerprint;
  for (int trial = 0; trial < 8; ++trial) {
    const int p = 1 + trial * trial, n = 3 * p + static_cast<int>(random.below(trial == 2 ? 20'000 : 300));
    Data data{random_table(random, n, p), random_table(random, n, 1 + trial % 3)};
    for (int row = 0; trial % 2 == 1 && row < n; ++row) data.weights.push_back(static_cast<double>(random.below(5)));
    if (const Numbers root = random_table(random, p / 2 + 1, p); trial % 4 >= 2)
      data.penalty = inner_product(root, root);
    const Fitted fitted = fit<TypeParam>(data);
    ASSERT_TRUE(fitted.result.succeeded());
    EXPECT_EQ(fitted.result.rank, p);
    EXPECT_EQ(fitted.result.gram_passes, 1);
    expect_normal_equations(data, fitted);
    EXPECT_EQ((fit<TypeParam, Kokkos::LayoutLeft>(data).beta.values), fitted.beta.values);
    fingerprint.add(fitted.beta.values).add(fitted.errors.values);
  }
  expect_fingerprint("fit_plain", fingerprint.hex());
}

/// Powers of small integers are exact, and a high difference is orthogonal to them: so all coefficients are exactly
/// one.
Data polynomial(int degree, int copies) {
  Data data{{24 * copies, degree + 1}, {24 * copies, 1}};
  for (int row = 0; row < data.x.rows; ++row) {
    const int t = row % 24;
    double binomial = 1, power = 1;
    for (int k = 0; k < t; ++k) binomial = binomial * (k - 23) / (k + 1);
    data.y(row, 0) = 100 * binomial;
    for (int j = 0; j <= degree; ++j, power *= t + 10) data.y(row, 0) += data.x(row, j) = power;
  }
  return data;
}

TYPED_TEST(Fits, AreExactWhereTheNormalEquationsLoseEverything) {
  Fingerprint fingerprint;
  for (const auto& [degree, copies] : {std::pair{5, 1}, {10, 1}, {9, 5000}}) {
    const Fitted fitted = fit<TypeParam>(polynomial(degree, copies));
    EXPECT_EQ(fitted.result.rank, degree + 1);
    EXPECT_GT(fitted.result.gram_passes, 1);
    EXPECT_THAT(fitted.beta.values, testing::Each(DoubleNear(1, 1e-10))) << degree;
    fingerprint.add(fitted.beta.values).add(fitted.errors.values);
  }
  expect_fingerprint("fit_polynomial", fingerprint.hex());
}

TYPED_TEST(Fits, ARankDeficientDesignGetsTheShortestSolutionAtAnyScale) {
  Random random(102);
  const Data full{random_table(random, 50, 3), random_table(random, 50, 1)};
  const Values b = fit<TypeParam>(full).beta.values;
  for (const double scale : {1.0, 3e-7, 1e200, 1e-200}) {
    Data data{{50, 5}, full.y};
    for (const auto& [to, from] : {std::pair{0, 0}, {1, 1}, {4, 2}})
      data.x.set_column(to, [&, j = from](int i) { return full.x(i, j); });
    data.x.set_column(3, [&](int i) { return scale * full.x(i, 1); });
    Fitted fitted = fit<TypeParam>(data);
    EXPECT_EQ(fitted.result.rank, 3);
    EXPECT_EQ(fitted.result.residual_degrees_of_freedom, 47);
    fitted.beta(3, 0) *= scale;
    EXPECT_THAT(fitted.beta.values, Pointwise(DoubleNear(1e-13), {b[0], b[1] / 2, 0.0, b[1] / 2, b[2]})) << scale;
  }
}

TYPED_TEST(Fits, TakeFewerRowsThanColumnsOrNoData) {
  const Fitted wide = fit<TypeParam>({{1, 2, {1, 4}}, {1, 1, {8}}});
  EXPECT_EQ(wide.result.rank, 1);
  EXPECT_THAT(wide.beta.values, Pointwise(DoubleNear(1e-14), {4, 1}));
  EXPECT_TRUE(std::isnan(wide.errors(0, 0)));
  for (const Data& empty : {Data{{0, 2}, {0, 1}}, Data{{1, 2}, {1, 1, {5}}}, Data{{1, 2, {1, 2}}, {1, 1, {5}}, {0}}}) {
    const Fitted fitted = fit<TypeParam>(empty);
    EXPECT_EQ(fitted.result.rank, 0);
    EXPECT_EQ(fitted.beta.values, (Values{0, 0}));
  }
}

TYPED_TEST(Fits, AHugePenaltyLeavesItsNullSpaceFree) {
  const Fitted fitted = fit<TypeParam>({{2, 2, {1, 0, 0, 1}}, {2, 1, {1, 3}}, {}, {2, 2, {1e18, NAN, -1e18, 1e18}}});
  EXPECT_EQ(fitted.result.rank, 2);
  EXPECT_THAT(fitted.beta.values, Pointwise(DoubleNear(1e-12), {2, 2}));
}

TYPED_TEST(Fits, TheToleranceDecidesTheRank) {
  Random random(103);
  Data data{random_table(random, 90, 4), random_table(random, 90, 1)};
  data.x.set_column(3, [&](int i) { return data.x(i, 0) + 1e-9 * data.x(i, 3); });
  EXPECT_EQ(fit<TypeParam>(data).result.rank, 4);
  const Fitted truncated = fit<TypeParam>(data, {.rank_tolerance = 1e-7});
  EXPECT_EQ(truncated.result.rank, 3);
  EXPECT_NEAR(truncated.beta(0, 0), truncated.beta(3, 0), 1e-8);
}

TYPED_TEST(Fits, BadDataIsAStatusAndMisuseThrows) {
  const Numbers x{2, 1, {1, 2}};
  for (const auto& [data, status] : {std::pair{Data{{2, 1, {1, NAN}}, x}, FitStatus::non_finite},
                                     {Data{x, {2, 1, {INFINITY, 0}}}, FitStatus::non_finite},
                                     {Data{x, x, {1, -1e-300}}, FitStatus::negative_weight},
                                     {Data{x, x, {}, {1, 1, {-1}}}, FitStatus::indefinite_penalty},
                                     {Data{{1, 1, {1e-200}}, {1, 1, {1e200}}}, FitStatus::overflow}}) {
    const Fitted fitted = fit<TypeParam>(data);
    EXPECT_EQ(to_string(fitted.result.status), to_string(status));
    EXPECT_TRUE(std::isnan(fitted.beta(0, 0)));
  }
  EXPECT_THAT(message_of([&] { fit<TypeParam>({x, {3, 1}}); }), HasSubstr("the response must be 2 by 1, not 3 by 1"));
  EXPECT_THAT(message_of([&] { LeastSquares(TypeParam(), 5, 20'000); }), HasSubstr("from 1 to 16384 columns"));
}

TYPED_TEST(Fits, ASolverIsReusedWithoutAllocating) {
  const Data data = polynomial(9, 2);
  const auto x = place<TypeParam>(data.x), y = place<TypeParam>(data.y), beta = place<TypeParam>({10, 1});
  LeastSquares solver(TypeParam(), 1000, 10);
  solver.solve(x, Kokkos::subview(x, Kokkos::ALL, 3), {beta});
  expect_no_allocation_and_labelled_kernels([&] { solver.solve(x, y, {beta}); });
  EXPECT_EQ(fetch(beta).values, fit<TypeParam>(data).beta.values);
}

struct Certified {
  Data data;
  Values beta, errors;
};

Certified read_nist(const Path& path) {
  std::ifstream file(path);
  Certified set;
  std::vector<int> powers;
  std::string line, word;
  for (int number = 1; std::getline(file, line); ++number) {
    std::istringstream words(line);
    if (double value = 0, error = 0; 30 < number && number < 60 && words >> word >> value >> error && word[0] == 'B') {
      powers.push_back(std::stoi(word.substr(1)));
      set.beta.push_back(value);
      set.errors.push_back(error);
    }
    const Values row(number > 60 ? std::istream_iterator<double>(words) : std::istream_iterator<double>(), {});
    if (row.empty()) continue;
    set.data.y.values.push_back(row[0]);
    for (const int power : powers) {
      long double entry = 1;
      for (int k = 0; k < power; ++k) entry = row.size() > 2 ? row[power] : entry * row[1];
      set.data.x.values.push_back(static_cast<double>(entry));
    }
  }
  set.data.x.rows = set.data.y.rows = static_cast<int>(set.data.y.values.size());
  set.data.x.columns = static_cast<int>(powers.size());
  set.data.y.columns = 1;
  return set;
}

double correct_digits(const Values& found, const Values& certified) {
  double worst = 1e-15;
  for (std::size_t j = 0; j < found.size(); ++j)
    worst = std::max(worst, std::abs(found[j] - certified[j]) / (certified[j] == 0 ? 1 : std::abs(certified[j])));
  return -std::log10(worst);
}

TEST(FitData, HasTheDigitsOfLapacksQrOnNistsSets) {
  const auto folder = test_data("regression");
  if (!folder) GTEST_SKIP() << "IDEM_TEST_DATA is not set";
  // The least correct digits of any coefficient and standard error, by OpenBLAS 0.3.21's dgels on the same numbers.
  const std::tuple<const char*, double, double> sets[] = {
      {"Norris", 12.6, 13.4},  {"Pontius", 12.4, 13.2}, {"NoInt1", 14.7, 14.4}, {"Filip", 8.1, 8.1},
      {"Longley", 10.9, 11.9}, {"Wampler1", 9.4, 9.8},  {"Wampler4", 7.9, 13.6}};
  Fingerprint fingerprint;
  for (const auto& [name, in_beta, in_errors] : sets) {
    const Certified set = read_nist(*folder / (std::string(name) + ".dat"));
    const Fitted fitted = fit<Kokkos::DefaultExecutionSpace>(set.data);
    ASSERT_TRUE(fitted.result.succeeded()) << name;
    EXPECT_GE(correct_digits(fitted.beta.values, set.beta), in_beta - 1) << name;
    EXPECT_GE(correct_digits(fitted.errors.values, set.errors), in_errors - 1) << name;
    fingerprint.add(fitted.beta.values).add(fitted.errors.values);
  }
  expect_fingerprint("fit_nist", fingerprint.hex());
}

}  // namespace
}  // namespace idem::test
