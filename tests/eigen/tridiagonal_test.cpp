#include "eigen/solve.hpp"
#include "support/tools.hpp"

#include <set>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Tridiagonal);

Problems awkward_batch(Random& random, int n, int items) {
  return batch_of(items, [&](int kind) { return awkward_tridiagonal(random, n, kind); });
}

TYPED_TEST(Tridiagonal, SolvesAwkwardMatricesOfEveryOrderAndLayout) {
  Random random(51);
  Fingerprint fingerprint;
  for (const int n : {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 31, 32, 33, 47, 64, 65, 100, 129, 320, 555}) {
    const int items = n < 10 ? 120 : 6;
    expect_solved_in_both_precisions<TypeParam>(awkward_batch(random, n, items), fingerprint, Axes(1 + n % 3));
  }
  expect_fingerprint("tridiagonal_awkward", fingerprint.hex());
}

TYPED_TEST(Tridiagonal, SolvesGluedWilkinsonAndZeroMatrices) {
  Fingerprint fingerprint;
  Problems problems = batch_of(6, [](int item) { return glued_wilkinson(7, std::ldexp(1.0, 10 - 12 * item)); });
  problems.push_back(problems.front().times(0));
  expect_solved_in_both_precisions<TypeParam>(problems, fingerprint);
  expect_fingerprint("tridiagonal_glued", fingerprint.hex());
}

TYPED_TEST(Tridiagonal, MatchesTheClosedFormForAToeplitzMatrix) {
  const int n = is_optimised ? 1500 : 600;
  Fingerprint fingerprint;
  const Values values = expect_solved<double, TypeParam>({toeplitz(n)}, fingerprint, Axes::by_rows).front().values;
  for (int j = 0; j < n; ++j) EXPECT_NEAR(values[j], 2 - 2 * std::cos((j + 1) * M_PI / (n + 1)), 2e-14);
  expect_fingerprint("tridiagonal_toeplitz_" + std::to_string(n), fingerprint.hex());
}

TYPED_TEST(Tridiagonal, WorksAtTheEndsOfTheRange) {
  Random random(52);
  Fingerprint fingerprint;
  const EigenProblem a = random_tridiagonal(random, 70);
  expect_solved<double, TypeParam>({a.times(1e300), a.times(1e-300), a.times(5e307), a.times(1e-308)}, fingerprint);
  expect_solved<float, TypeParam>({a.times(1e38), a.times(1e-37)}, fingerprint);
  expect_fingerprint("tridiagonal_extremes", fingerprint.hex());
}

TYPED_TEST(Tridiagonal, EachUnreducedBlockIsAccurateOnItsOwnScale) {
  Random random(53);
  for (const double coupling : {0.0, 1e-30}) {
    const EigenProblem tiny = random_tridiagonal(random, 37).times(1e-290);
    EigenProblem both = toeplitz(60).times(1e290);
    both.diagonal.insert(both.diagonal.begin(), tiny.diagonal.begin(), tiny.diagonal.end());
    both.other.insert(both.other.begin(), coupling);
    both.other.insert(both.other.begin(), tiny.other.begin(), tiny.other.end());
    const EigenSolution whole = solve<double, TypeParam>({both}).front();
    EigenSolution part{{whole.values.begin(), whole.values.begin() + 37}, {}};
    for (int k = 0; k < 37 * 37; ++k) part.vectors.push_back(whole.vectors[k / 37 * 97 + k % 37]);
    expect_accurate(tiny, part, 0x1p-52);
  }
}

TYPED_TEST(Tridiagonal, BitsDependOnNeitherBatchNorWorkspaceNorVectors) {
  Random random(54);
  for (const int n : {11, 150, 520}) {
    const Problems problems = awkward_batch(random, n, 6);
    const Solutions together = solve<double, TypeParam>(problems);
    EXPECT_TRUE(together == (solve<double, TypeParam>(problems, Axes::batch_fastest, 0)));
    const Solutions bare = solve<double, TypeParam>(problems, Axes::none);
    for (int item = 0; item < 6; ++item) EXPECT_EQ(bare[item].values, together[item].values);
    EXPECT_TRUE(together[5] == (solve<double, TypeParam>({problems[5]}).front()));
  }
}

TYPED_TEST(Tridiagonal, ABadItemFailsAlone) {
  Random random(55);
  for (const int n : {2, 20, 530}) {
    Problems problems = awkward_batch(random, n, 5);
    const Solutions clean = solve<double, TypeParam>(problems);
    problems[0].diagonal.back() = NAN;
    problems[2].other.front() = -INFINITY;
    problems[3] = toeplitz(n).times(8e307);
    const Solutions mixed = solve<double, TypeParam>(problems, Axes::by_rows, 0);
    EXPECT_TRUE(mixed[1] == clean[1] && mixed[4] == clean[4]);
    for (const int item : {0, 2, 3}) {
      EXPECT_EQ(EigenStatus(mixed[item].status), item == 3 ? EigenStatus::overflow : EigenStatus::non_finite);
      EXPECT_TRUE(is_all_nan(mixed[item]));
    }
  }
}

TYPED_TEST(Tridiagonal, SolvesAMillionSmallMatrices) {
  Random random(56);
  const Problems distinct = rounded_to<float>(awkward_batch(random, 4, 997));
  Fingerprint fingerprint;
  const Solutions expected = expect_solved<float, TypeParam>(distinct, fingerprint);
  const int items = is_optimised && std::is_same_v<TypeParam, Kokkos::DefaultExecutionSpace> ? 1'000'000 : 5000;
  const Solutions all = solve<float, TypeParam>(batch_of(items, [&](int item) { return distinct[item % 997]; }));
  for (int item = 0; item < items; ++item) ASSERT_TRUE(all[item] == expected[item % 997]) << item;
}

TYPED_TEST(Tridiagonal, ValuesAloneNeedLinearMemory) {
  Random random(57);
  const int n = is_optimised ? 100'000 : 5000;
  const EigenProblem problem = random_tridiagonal(random, n);
  EXPECT_LT(bytes_allocated_by(
                [&] { expect_accurate(problem, solve<double, TypeParam>({problem}, Axes::none)[0], 0x1p-52 / 1000); }),
            250.0 * n + 1e6);
}

TYPED_TEST(Tridiagonal, ASolverIsReusedWithoutAllocating) {
  Random random(58);
  const Problems problems = awkward_batch(random, 600, 2);
  const PlacedProblems<double, TypeParam> first(problems, Axes::by_rows), second({problems[1]}, Axes::by_columns);
  TridiagonalEigensolver<double, TypeParam> built(TypeParam(), 600, {.batch = 3});
  auto solver = std::move(built);
  const Solutions before = first.solutions(solver.solve(first.diagonal, first.other, first.values, first.vectors));
  EigenResult<TypeParam> result;
  expect_no_allocation_and_labelled_kernels(
      [&] { result = solver.solve(second.diagonal, second.other, second.values, second.vectors); });
  EXPECT_TRUE(second.solutions(result).front() == before[1]);
}

TYPED_TEST(Tridiagonal, OneCallTakesStridedViewsAndWorksInPlace) {
  const TypeParam exec;
  const auto both = upload<double>(exec, Values{2, 1, 2, 0});
  const auto diagonal = column_of(both, 2, 0), off_diagonal = Kokkos::subview(column_of(both, 2, 1), std::pair(0, 1));
  EXPECT_TRUE(eigh_tridiagonal(exec, diagonal, off_diagonal, diagonal).succeeded());
  EXPECT_EQ(doubles(exec, both), (Values{1, 1, 3, 0}));
  const detail::Array<double, TypeParam> empty("empty", 0);
  EXPECT_TRUE(eigh_tridiagonal(exec, empty, empty, empty).succeeded());
}

TYPED_TEST(Tridiagonal, MisuseNamesTheValues) {
  using Solver = TridiagonalEigensolver<double, TypeParam>;
  const TypeParam exec;
  const PlacedProblems<double, TypeParam> one({toeplitz(5)}, Axes::by_rows),
      two({toeplitz(5), toeplitz(5)}, Axes::none);
  EXPECT_THAT(message_of([&] { Solver(exec, 1'000'000); }), HasSubstr("1000000, but must be from 0 to 131072 with"));
  EXPECT_THAT(message_of([&] { Solver(exec, 5, {.batch = -1}); }), HasSubstr("the batch is -1"));
  Solver solver(exec, 5, {.vectors = false});
  EXPECT_THAT(message_of([&] { solver.solve(one.diagonal, one.diagonal, one.values); }),
              HasSubstr("the off-diagonal must be 4 by 1, not 5 by 1"));
  EXPECT_THAT(message_of([&] { solver.solve(two.diagonal, two.other, two.values); }), HasSubstr("a batch of 1"));
  EXPECT_THAT(message_of([&] { solver.solve(one.diagonal, two.other, one.values); }), HasSubstr("has 2 items"));
  EXPECT_THAT(message_of([&] { solver.solve(one.diagonal, one.other, one.values, one.vectors); }),
              HasSubstr("built without them"));
}

template <class Scalar>
void expect_reference(const EigenProblem& problem, const Values& reference, Fingerprint& fingerprint) {
  const Values values = expect_solved<Scalar, Kokkos::DefaultExecutionSpace>({problem}, fingerprint).front().values;
  const long double slack = (5 * problem.order() * std::numeric_limits<Scalar>::epsilon() + 1e-14) * norm_of(problem);
  for (std::size_t j = 0; j < reference.size(); ++j) ASSERT_LE(std::abs(values[j] - reference[j]), slack);
}

TEST(TridiagonalData, SolvesLapacksHardMatrices) {
  const auto folder = test_data("tridiagonal");
  if (!folder) GTEST_SKIP() << "IDEM_TEST_DATA is not set";
  const std::set<Path> files(std::filesystem::directory_iterator(*folder), {});
  Fingerprint small, large;
  for (const Path& file : files) {
    if (file.extension() != ".dat") continue;
    SCOPED_TRACE(file.filename());
    const EigenProblem problem = read_tridiagonal(file);
    if (problem.order() > 400 && !is_optimised) continue;
    const Values reference = read_eigenvalues(Path(file).replace_extension(".eig"));
    Fingerprint& fingerprint = problem.order() > 400 ? large : small;
    expect_reference<double>(problem, reference, fingerprint);
    if (const auto norm = norm_of(problem); 1e-37 < norm && norm < 1e38)
      expect_reference<float>(problem, reference, fingerprint);
  }
  expect_fingerprint("tridiagonal_collection_small", small.hex());
  if (is_optimised) expect_fingerprint("tridiagonal_collection_large", large.hex());
}

}  // namespace
}  // namespace idem::test
