#include <idem/projected_guess.hpp>

#include "multigrid/cut_cells.hpp"
#include "support/tools.hpp"

#include <numeric>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(TimeStepping);

HostGrid around_a_ball(double position) {
  HostGrid grid = uniform_grid({32, 24, 24});
  grid.walls[1] = HostGrid::dirichlet;
  for (int g = 0; g < grid.cells(); ++g) {
    const auto [x, y, z] = grid.centre(g);
    grid.mask[g] = (x - position) * (x - position) + (y - 0.5) * (y - 0.5) + (z - 0.5) * (z - 0.5) > 0.05 ? 1 : 0;
  }
  return grid;
}

TYPED_TEST(TimeStepping, ARefreshEqualsANewSolverAndAllocatesNothing) {
  const TypeParam exec;
  DeviceGrid<TypeParam> device(around_a_ball(0.3));
  const auto a = device.make();
  ConjugateGradient cg(exec, a);
  std::vector<int> all(a.size());
  std::iota(all.begin(), all.end(), 0);
  solve_with(cg, Values(a.size(), 1));
  for (const double position : {0.37, 0.6}) {
    const HostGrid moved = around_a_ball(position);
    const auto cells = device.keep(all), mask = device.keep(moved.mask);
    const auto b = device.keep(moved.right_hand_side()), x = device.keep(Values(a.size()));
    expect_no_allocation_and_labelled_kernels([&] {
      a.scatter_mask(cells, mask);
      cg.solve(b, x);
    });
    EXPECT_EQ(doubles(exec, x), solve_grid<TypeParam>(moved, moved.right_hand_side()).x);
  }
}

TYPED_TEST(TimeStepping, TheGuessFollowsASmoothSequence) {
  const TypeParam exec;
  const HostGrid grid = around_a_ball(0.5);
  const auto a = DeviceGrid<TypeParam>(grid).make();
  ConjugateGradient cg(exec, a);
  ProjectedGuess guess(exec, a);
  const auto x = upload<double>(exec, Values(a.size()));
  std::vector<std::int64_t> iterations;
  for (int step = 0; step < 8; ++step) {
    Values b;
    for (int g = 0; g < grid.cells(); ++g) b.push_back(1 / (1 + grid.centre(g)[0] + 0.02 * step * grid.centre(g)[1]));
    const auto load = upload<double>(exec, b);
    guess.predict(load, x);
    iterations.push_back(cg.solve(load, x).iterations);
    guess.remember(x);
  }
  EXPECT_LE(2 * iterations.back(), iterations.front());
  expect_fingerprint("guess.smooth", Fingerprint().add(doubles(exec, x)).hex());
}

TYPED_TEST(TimeStepping, TheGuessIsNoWorseThanTheLastSolutionAfterAChange) {
  const TypeParam exec;
  const auto a = DeviceGrid<TypeParam>(around_a_ball(0.3)).make();
  ProjectedGuess guess(exec, a, 3);
  Values last(a.size());
  for (const double position : {0.3, 0.3, 0.3, 0.35, 0.7, 0.4}) {
    const HostGrid grid = around_a_ball(position);
    a.assign(DeviceGrid<TypeParam>(grid).coefficients);
    const Values b = grid.diagonal(), exact = solve_grid<TypeParam>(grid, b).x;
    const auto energy_of_error = [&](Values v) {
      for (int g = 0; g < grid.cells(); ++g) v[g] = grid.mask[g] * (v[g] - exact[g]);
      return std::inner_product(v.begin(), v.end(), product(grid.matrix(), v).begin(), 0.0);
    };
    const auto x = upload<double>(exec, last);
    guess.predict(upload<double>(exec, b), x);
    EXPECT_LE(energy_of_error(doubles(exec, x)), energy_of_error(last) + 1e-6);
    for (int g = 0; g < grid.cells(); ++g) last[g] = grid.mask[g] != 0 ? exact[g] : last[g];
    guess.remember(upload<double>(exec, last));
  }
}

}  // namespace
}  // namespace idem::test
