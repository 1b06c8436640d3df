// What a solve returns, for ordinary and for awkward systems.
#include "cg/solve.hpp"

#include <cmath>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(CgOutcome);

TYPED_TEST(CgOutcome, RandomSystemsMeetTheirTolerance) {
  Random random(7);
  Fingerprint fingerprint;
  for (int trial = 0; trial < 12; ++trial) {
    const auto a = random_spd(random, 1 + random.below(3000), trial % 6, trial % 3);
    const Values b = rounded_to<float>(random.uniforms(a.rows)), guess = random.uniforms(a.rows);
    const int norm = 1 + trial % 2;
    const Outcome full = solve<TypeParam>(a, b, guess, {.tolerance = 1e-11, .norm = norm == 1 ? Norm::one : Norm::two});
    ASSERT_TRUE(full.converged());
    EXPECT_LE(relative_residual(a, b, full.x, norm), 1e-11);
    EXPECT_NEAR(full.residual, relative_residual(a, b, full.x, norm), 1e-17);
    const Outcome single = solve<TypeParam, float>(a, b);
    ASSERT_TRUE(single.converged());
    EXPECT_LE(relative_residual(a, b, single.x), 1e-5);
    fingerprint.add(full.x).add(single.x).add_integer(full.iterations).add_integer(single.iterations);
  }
  expect_fingerprint("cg.random", fingerprint.hex());
}

TYPED_TEST(CgOutcome, ManyTiles) {
  const HostGrid grid = pressure_grid("drops", 53);
  const auto a = grid.matrix();
  const Values b = grid.right_hand_side();
  const Outcome outcome = solve<TypeParam>(a, b, {}, {.tolerance = 1e-2});
  EXPECT_LE(relative_residual(a, b, outcome.x), 1e-2);
  expect_fingerprint("cg.drops_53", outcome.fingerprint());
}

TYPED_TEST(CgOutcome, ZeroRightHandSideGivesZero) {
  const Outcome outcome = solve<TypeParam>(diagonal_matrix({1, 2}), {0, 0}, {3, 4});
  EXPECT_TRUE(outcome.converged());
  EXPECT_EQ(outcome.iterations, 0);
  EXPECT_EQ(outcome.residual, 0);
  EXPECT_EQ(outcome.x, (Values{0, 0}));
}

TYPED_TEST(CgOutcome, ExactGuessIsKept) {
  const Outcome outcome = solve<TypeParam>(diagonal_matrix({1, 2}), {3, 8}, {3, 4}, {.tolerance = 0});
  EXPECT_TRUE(outcome.converged());
  EXPECT_EQ(outcome.iterations, 0);
  EXPECT_EQ(outcome.x, (Values{3, 4}));
}

TYPED_TEST(CgOutcome, SizesZeroAndOne) {
  EXPECT_TRUE(solve<TypeParam>(diagonal_matrix({}), {}).converged());
  const Outcome one = solve<TypeParam>(diagonal_matrix({4}), {2});
  EXPECT_TRUE(one.converged());
  EXPECT_EQ(one.x, Values{0.5});
}

TYPED_TEST(CgOutcome, IndefiniteOperator) {
  const Outcome at_once = solve<TypeParam>(diagonal_matrix({1, -1}), {1, 1});
  EXPECT_EQ(at_once.status, CgStatus::indefinite_operator);
  EXPECT_EQ(at_once.x, (Values{0, 0}));
  const Outcome later = solve<TypeParam>(diagonal_matrix({1, -1}), {2, 1});
  EXPECT_EQ(later.status, CgStatus::indefinite_operator);
  EXPECT_EQ(later.iterations, 1);
  EXPECT_THAT(later.x, testing::Pointwise(testing::DoubleEq(), {10.0 / 3, 5.0 / 3}));
}

TYPED_TEST(CgOutcome, IndefinitePreconditioner) {
  const TypeParam exec;
  ConjugateGradient cg(exec, upload<double>(exec, diagonal_matrix({1, 2})),
                       upload<double>(exec, diagonal_matrix({1, -1})));
  const Outcome outcome = solve_with(cg, {1, 2});
  EXPECT_EQ(outcome.status, CgStatus::indefinite_preconditioner);
  EXPECT_EQ(outcome.x, (Values{0, 0}));
}

TYPED_TEST(CgOutcome, ZeroDiagonal) {
  EXPECT_EQ(solve<TypeParam>(from_entries(2, {{0, 1, 1}, {1, 0, 1}}), {1, 0}).status, CgStatus::indefinite_operator);
  const Outcome empty_row = solve<TypeParam>(diagonal_matrix({2, 0}), {4, 0});
  EXPECT_TRUE(empty_row.converged());
  EXPECT_EQ(empty_row.x, (Values{2, 0}));
}

TYPED_TEST(CgOutcome, ToleranceIsRelativeToBNotToTheGuess) {
  const TypeParam exec;
  const auto a = diagonal_matrix({1, 2});
  ConjugateGradient cg(exec, upload<double>(exec, a), NoPreconditioner{});
  for (const double far : {1e9, 1e100}) {
    const Outcome outcome = solve_with(cg, {1, 2}, {far, 0});
    EXPECT_TRUE(outcome.converged());
    EXPECT_LE(relative_residual(a, {1, 2}, outcome.x), 1e-8);
  }
}

TYPED_TEST(CgOutcome, ScaleDoesNotMatter) {
  const auto a = laplacian(6);
  const Values b = Random(8).uniforms(a.rows);
  const auto scaled = [](Values values, double factor) {
    for (double& value : values) value *= factor;
    return values;
  };
  const Outcome plain = solve<TypeParam>(a, b);
  EXPECT_EQ(solve<TypeParam>(a, scaled(b, 0x1p-900)).x, scaled(plain.x, 0x1p-900));
  for (const double factor : {1e-170, 1e170}) {
    const Outcome outcome = solve<TypeParam>(a, scaled(b, factor));
    EXPECT_TRUE(outcome.converged());
    EXPECT_EQ(outcome.iterations, plain.iterations);
    EXPECT_LE(relative_residual(a, scaled(b, factor), outcome.x), 1e-8);
    auto scaled_a = a;
    scaled_a.values = scaled(a.values, factor);
    EXPECT_LE(relative_residual(scaled_a, b, solve<TypeParam>(scaled_a, b).x), 1e-8);
  }
}

TYPED_TEST(CgOutcome, NonFiniteInputLeavesXAlone) {
  const double nan = std::nan("");
  const Values guess{5, 6};
  for (const Outcome& outcome : {solve<TypeParam>(diagonal_matrix({1, 2}), {1, nan}, guess),
                                 solve<TypeParam>(diagonal_matrix({1, 2}), {HUGE_VAL, 1}, guess),
                                 solve<TypeParam>(diagonal_matrix({nan, 2}), {1, 1}, guess),
                                 solve<TypeParam>(diagonal_matrix({1e-200, 2}), {1e200, 1}, guess)}) {
    EXPECT_EQ(outcome.status, CgStatus::non_finite);
    EXPECT_EQ(outcome.x, guess);
  }
  EXPECT_EQ(solve<TypeParam>(diagonal_matrix({1, 2}), {1, 1}, {nan, 0}).status, CgStatus::non_finite);
}

TYPED_TEST(CgOutcome, LimitsAndStagnation) {
  const auto a = laplacian(9);
  const Values b = Random(9).uniforms(a.rows);
  const Outcome limited = solve<TypeParam>(a, b, {}, {.max_iterations = 5});
  EXPECT_EQ(limited.status, CgStatus::iteration_limit);
  EXPECT_EQ(limited.iterations, 5);
  EXPECT_NEAR(limited.residual, relative_residual(a, b, limited.x), 1e-15);
  EXPECT_LT(limited.residual, 0.5);
  EXPECT_EQ(solve<TypeParam>(a, b, {}, {.max_iterations = 0}).status, CgStatus::iteration_limit);

  const Outcome stalled = solve<TypeParam>(a, b, {}, {.tolerance = 1e-30});
  EXPECT_EQ(stalled.status, CgStatus::stagnation);
  EXPECT_LT(stalled.iterations, 500);
  EXPECT_LT(relative_residual(a, b, stalled.x), 1e-15);

  const Outcome absolute = solve<TypeParam>(a, b, {}, {.tolerance = 0, .absolute_tolerance = 0.1});
  EXPECT_TRUE(absolute.converged());
  EXPECT_GT(absolute.residual, 1e-4);
}

TYPED_TEST(CgOutcome, Nos7NeedsItsResidualReplaced) {
  const auto folder = test_data("spd");
  if (!folder) GTEST_SKIP() << "IDEM_TEST_DATA is not set";
  const auto a = io::read_sparse(*folder / "nos7.mtx");
  const Values b = product(a, Values(a.rows, 1));
  const Outcome outcome = solve<TypeParam>(a, b);
  EXPECT_TRUE(outcome.converged());
  EXPECT_GE(outcome.replacements, 1);
  EXPECT_LE(relative_residual(a, b, outcome.x), 1e-8);
}

}  // namespace
}  // namespace idem::test
