#include "multigrid/cut_cells.hpp"

#include <numeric>

namespace idem::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

IDEM_TEST_ON_EACH_SPACE(Singular);

/// As a cut-cell operator and as a matrix.
template <class Exec>
std::array<Outcome, 2> solve_both_ways(const HostGrid& grid, const Values& b, const CgOptions<>& options = {}) {
  return {solve_grid<Exec>(grid, b, options), solve<Exec>(grid.matrix(), b, {}, options)};
}

Values without_mean(Values values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  return values;
}

TYPED_TEST(Singular, TwoCells) {
  for (const Outcome& outcome : solve_both_ways<TypeParam>(uniform_grid({2, 1, 1}), {1, -1})) {
    EXPECT_TRUE(outcome.converged());
    EXPECT_THAT(outcome.x, Pointwise(DoubleNear(1e-8), {0.5, -0.5}));
  }
}

TYPED_TEST(Singular, EachPocketHasItsOwnNullVector) {
  HostGrid grid = uniform_grid({4, 1, 1});
  grid.faces[0][2] = 0;
  for (const Outcome& outcome : solve_both_ways<TypeParam>(grid, {1, 0, -1, 0})) {
    EXPECT_EQ(outcome.status, CgStatus::inconsistent);
    EXPECT_THAT(outcome.x, Pointwise(DoubleNear(1e-8), {0.25, -0.25, -0.25, 0.25}));
    EXPECT_DOUBLE_EQ(outcome.inconsistency, std::sqrt(0.5));
    EXPECT_NEAR(outcome.residual, std::sqrt(0.5), 1e-12);
  }
}

TYPED_TEST(Singular, AnInactiveCellIsNoPartOfTheMean) {
  HostGrid grid = uniform_grid({3, 1, 1});
  grid.mask[2] = 0;
  ConjugateGradient cg(TypeParam{}, DeviceGrid<TypeParam>(grid).make());
  const Outcome outcome = solve_with(cg, {1, -1, 1e9}, {4, 4, 99});
  EXPECT_TRUE(outcome.converged());
  EXPECT_THAT(outcome.x, Pointwise(DoubleNear(1e-8), {0.5, -0.5, 99.0}));
}

TYPED_TEST(Singular, ClosedAndPeriodicBoxesToTwelveDigits) {
  for (const auto wall : {HostGrid::closed, HostGrid::periodic}) {
    HostGrid grid = uniform_grid(wall == HostGrid::closed ? Index3{32, 32, 32} : Index3{31, 24, 17});
    grid.walls.fill(wall);
    const Values b = without_mean(grid.right_hand_side());
    const auto outcomes = solve_both_ways<TypeParam>(grid, b, {.tolerance = 1e-12});
    EXPECT_LE(outcomes[0].iterations, 18);
    for (const Outcome& outcome : outcomes) {
      EXPECT_TRUE(outcome.converged());
      EXPECT_LE(relative_residual(grid.matrix(), b, outcome.x), 1.001e-12);
      EXPECT_THAT(outcome.x, Pointwise(DoubleNear(1e-14), without_mean(outcome.x)));
    }
    expect_fingerprint(wall == HostGrid::closed ? "singular.closed" : "singular.periodic",
                       Fingerprint().add(outcomes[0].x).add(outcomes[1].x).hex());
  }
}

TYPED_TEST(Singular, ManyPocketsGiveTheLeastSquaresSolution) {
  Random random(27);
  HostGrid grid({30, 30, 30}, [&](int, const Point&) { return random.below(5) == 0 ? 1.0 : 0.0; });
  grid.walls[0] = HostGrid::dirichlet;
  const auto a = grid.matrix();
  const Values b = grid.right_hand_side();
  const auto outcomes = solve_both_ways<TypeParam>(grid, b, {.tolerance = 1e-11});
  for (const Outcome& outcome : outcomes) {
    EXPECT_EQ(outcome.status, CgStatus::inconsistent);
    EXPECT_NEAR(outcome.inconsistency, relative_residual(a, b, outcome.x), 1e-10);
    // The normal equations.
    EXPECT_LE(relative_residual(a, product(a, b), product(a, outcome.x)), 1e-9);
  }
  EXPECT_THAT(outcomes[0].x, Pointwise(DoubleNear(1e-5), outcomes[1].x));
  expect_fingerprint("singular.pockets", outcomes[0].fingerprint());
}

TYPED_TEST(Singular, NewValuesCanMakeAMatrixSingular) {
  const TypeParam exec;
  const auto a = upload<double>(exec, from_entries(2, {{0, 0, 2}, {0, 1, -1}, {1, 0, -1}, {1, 1, 1}}));
  ConjugateGradient cg(exec, a);
  EXPECT_TRUE(solve_with(cg, {1, 0}).converged());
  Kokkos::deep_copy(a.values, upload<double>(exec, Values{1, -1, -1, 1}));
  EXPECT_EQ(solve_with(cg, {1, 0}).status, CgStatus::inconsistent);
}

}  // namespace
}  // namespace idem::test
