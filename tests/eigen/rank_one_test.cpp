#include "eigen/solve.hpp"

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(RankOne);

TYPED_TEST(RankOne, SolvesAwkwardProblemsOfEitherSign) {
  Random random(61);
  Fingerprint fingerprint;
  for (const int n : {1, 2, 3, 4, 5, 8, 17, 29, 64, 130, 400}) {
    const Problems problems = batch_of(n < 30 ? 100 : 10, [&](int kind) { return awkward_rank_one(random, n, kind); });
    expect_solved_in_both_precisions<TypeParam>(problems, fingerprint, Axes(1 + n % 3));
  }
  expect_fingerprint("rank_one_awkward", fingerprint.hex());
}

TYPED_TEST(RankOne, EachItemKeepsItsOwnNumberOfPoles) {
  Fingerprint fingerprint;
  const Values d{3, -1, 4, 1, -5};
  const Problems problems{{d, {0, 0, 0, 0, 0}, 1}, {d, {0, 0, 2, 0, 0}, -1}, {d, {1, 0, 0, 1, 0}, 2},
                          {Values(5, 7), d, 0.5},  {Values(5, 0), d, -1},    {d, d, 0}};
  const Solutions solutions = expect_solved<double, TypeParam>(problems, fingerprint);
  EXPECT_THAT(solutions[0].values, testing::ElementsAre(-5, -1, 1, 3, 4));
  EXPECT_THAT(solutions[1].values, testing::Pointwise(testing::DoubleNear(1e-14), {-5, -1, 0, 1, 3}));
  EXPECT_THAT(solutions[3].values, testing::Pointwise(testing::DoubleNear(1e-13), {7, 7, 7, 7, 33}));
  expect_fingerprint("rank_one_few_poles", fingerprint.hex());
}

TYPED_TEST(RankOne, SolvesClusteredPolesWithWeightsFarApart) {
  Random random(62);
  Fingerprint fingerprint;
  const auto clustered = [&](int item) {
    EigenProblem problem{random.uniforms(29), Values(29), 1};
    for (double& d : problem.diagonal) d = 1 + std::ldexp(d, -10 - item % 40);
    for (double& z : problem.other) z = std::ldexp(0.7, -static_cast<int>(random.below(27)));
    return problem;
  };
  expect_solved_in_both_precisions<TypeParam>(batch_of(400, clustered), fingerprint);
  expect_fingerprint("rank_one_clustered", fingerprint.hex());
}

TYPED_TEST(RankOne, WorksWhereRhoOrZAloneIsExtreme) {
  Random random(63);
  Fingerprint fingerprint;
  const EigenProblem plain{random.uniforms(40), random.uniforms(40), 0.5};
  Problems problems{plain.times(1e300), plain.times(1e-300), plain.times(1e100), plain.times(1e-100), plain};
  problems[2].rho = -1e-300;
  for (double& z : problems[2].other) z *= 1e200;
  problems[3].rho = 1e300;
  for (double& z : problems[3].other) z *= 1e-200;
  problems[4].rho = 1e-320;
  expect_solved<double, TypeParam>(problems, fingerprint);
  expect_fingerprint("rank_one_extremes", fingerprint.hex());
}

TYPED_TEST(RankOne, ABadItemFailsAloneAndTheRestKeepTheirBits) {
  Random random(64);
  Problems problems = batch_of(6, [&](int kind) { return awkward_rank_one(random, 50, kind); });
  const Solutions clean = solve<double, TypeParam>(problems);
  EXPECT_EQ((solve<double, TypeParam>(problems, Axes::none)[2].values), clean[2].values);
  problems[0].diagonal[7] = NAN;
  problems[1].other[0] = INFINITY;
  problems[3].rho = NAN;
  problems[4].other[9] = 1e200;
  const Solutions mixed = solve<double, TypeParam>(problems, Axes::by_rows, 0);
  EXPECT_TRUE(mixed[2] == clean[2] && mixed[5] == clean[5]);
  for (const int item : {0, 1, 3, 4}) {
    EXPECT_EQ(EigenStatus(mixed[item].status), item == 4 ? EigenStatus::overflow : EigenStatus::non_finite);
    EXPECT_TRUE(is_all_nan(mixed[item]));
  }
}

TYPED_TEST(RankOne, OneCallTakesANumberForRho) {
  const TypeParam exec;
  const auto d = upload<float>(exec, Values{1, 1}), z = upload<float>(exec, Values{3, 4});
  EXPECT_TRUE(eigh_rank_one(exec, d, z, -2, d).succeeded());
  EXPECT_THAT(doubles(exec, d), testing::Pointwise(testing::DoubleNear(1e-5), {-49, 1}));
  EXPECT_THAT(message_of([&] { eigh_rank_one(exec, d, z, z, d); }), HasSubstr("rho has 2 items"));
}

}  // namespace
}  // namespace idem::test
