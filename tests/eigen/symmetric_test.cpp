#include "eigen/dense_solve.hpp"
#include "support/tools.hpp"

#include <algorithm>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Symmetric);

template <class Scalar, class Exec>
void expect_dense_solved(const DenseProblems& problems, Fingerprint& fingerprint, Axes axes = Axes::by_columns) {
  expect_all_accurate<Scalar>(problems, solve_dense<Scalar, Exec>(problems, axes), fingerprint);
}

TYPED_TEST(Symmetric, SolvesAwkwardMatricesOfEveryOrderAndLayout) {
  Random random(91);
  Fingerprint fingerprint;
  for (const int n : {1, 2, 3, 4, 5, 8, 9, 12, 16, 32, 33, 71, 128, 129, 160, 211}) {
    const int items = n < 10 ? 400 : n < 40 ? 17 : 8;
    expect_dense_solved<double, TypeParam>(awkward_dense_batch<double>(random, n, items), fingerprint, Axes(1 + n % 3));
    expect_dense_solved<float, TypeParam>(awkward_dense_batch<float>(random, n, items), fingerprint, Axes(1 + n % 3));
  }
  expect_fingerprint("symmetric_awkward", fingerprint.hex());
}

TYPED_TEST(Symmetric, SolvesOnesWithTwoOddDiagonalEntries) {
  DenseProblem problem{512, Values(512 * 512, 1)};
  problem.entries.front() = static_cast<float>(1e-5);
  problem.entries.back() = 1e5;
  Fingerprint fingerprint;
  expect_dense_solved<double, TypeParam>({problem}, fingerprint);
  expect_dense_solved<float, TypeParam>({problem}, fingerprint, Axes::by_rows);
  expect_fingerprint("symmetric_ones", fingerprint.hex());
}

TYPED_TEST(Symmetric, SolvesALargeMatrixOfOddOrder) {
  if (!is_optimised) GTEST_SKIP() << "it takes too long here";
  Random random(92);
  Fingerprint fingerprint;
  expect_dense_solved<double, TypeParam>(awkward_dense_batch<double>(random, 1101, 1), fingerprint, Axes::by_rows);
  expect_fingerprint("symmetric_large", fingerprint.hex());
}

TYPED_TEST(Symmetric, ScalesEachItemAndABadOneFailsAlone) {
  Random random(93);
  Fingerprint fingerprint;
  for (const int n : {3, 20, 140}) {
    DenseProblems problems(5, awkward_dense(random, n, 0));
    for (double& entry : problems[0].entries) entry *= 1e300;
    for (double& entry : problems[1].entries) entry *= 1e-300;
    problems[2].entries[n] = NAN;
    problems[3].entries.back() = INFINITY;
    problems[4].entries.assign(n * n, 1e308);
    const Solutions solutions = solve_dense<double, TypeParam>(problems);
    expect_all_accurate<double>({problems[0], problems[1]}, solutions, fingerprint);
    for (const int item : {2, 3, 4}) {
      EXPECT_EQ(EigenStatus(solutions[item].status), item == 4 ? EigenStatus::overflow : EigenStatus::non_finite);
      EXPECT_TRUE(is_all_nan(solutions[item]));
    }
  }
  expect_fingerprint("symmetric_extremes", fingerprint.hex());
}

TYPED_TEST(Symmetric, RepeatedCallsKeepTheirBitsAndAllocateNothing) {
  Random random(94);
  for (const int n : {5, 40, 170}) {
    DenseProblems problems = awkward_dense_batch<double>(random, n, 3);
    const Solutions expected = solve_dense<double, TypeParam>(problems);
    SymmetricEigensolver<double, TypeParam> solver(TypeParam(), n, {.batch = 3, .workspace_bytes = 0});
    std::ranges::reverse(problems);
    for (const Axes axes : {Axes::by_rows, Axes::none, Axes::batch_fastest}) {
      const PlacedDense<double, TypeParam> placed(problems, axes);
      solver.solve(placed.matrices, placed.values, placed.vectors);
      EigenResult<TypeParam> result;
      expect_no_allocation_and_labelled_kernels(
          [&] { result = solver.solve(placed.matrices, placed.values, placed.vectors); });
      const Solutions solutions = placed.solutions(result);
      EXPECT_EQ(solutions[0].values, expected[2].values);
      EXPECT_TRUE(axes == Axes::none || solutions[2] == expected[0]);
    }
  }
}

TYPED_TEST(Symmetric, WorksInPlaceAndChecksShapes) {
  Random random(95);
  for (const int n : {4, 30, 130}) {
    const DenseProblems problems = awkward_dense_batch<double>(random, n, 2);
    const PlacedDense<double, TypeParam> placed(problems, Axes::by_columns);
    eigh(TypeParam(), placed.matrices, placed.values, placed.matrices);
    const Values vectors = doubles(TypeParam(), placed.entries);
    EXPECT_EQ(Values(vectors.begin() + n * n, vectors.end()), (solve_dense<double, TypeParam>(problems)[1].vectors));
  }
  const Kokkos::View<double**, typename TypeParam::memory_space> wide("wide", 3, 4);
  EXPECT_THAT(message_of([&] { eigh(TypeParam(), wide, column_of(wide, 4, 0)); }),
              HasSubstr("must be 3 by 3, not 3 by 4"));
}

}  // namespace
}  // namespace idem::test
