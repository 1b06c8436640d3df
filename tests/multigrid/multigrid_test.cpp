#include "multigrid/cut_cells.hpp"
#include "support/tools.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Vcycle);

template <class Exec>
void expect_solved(const std::string& name, HostGrid grid, std::int64_t most_iterations) {
  SCOPED_TRACE(name);
  grid.walls[1] = HostGrid::dirichlet;
  const Values b = grid.right_hand_side();
  const Outcome outcome = solve_grid<Exec>(grid, b);
  EXPECT_TRUE(outcome.converged());
  EXPECT_LE(outcome.iterations, most_iterations);
  EXPECT_LE(relative_residual(grid.matrix(), b, outcome.x), 1.001e-8);
  expect_fingerprint("multigrid." + name, outcome.fingerprint());
}

TYPED_TEST(Vcycle, PressureProblems) {
  for (const std::string name : {"box", "drops", "spheres"}) {
    for (const int n : {32, 43}) expect_solved<TypeParam>(name + std::to_string(n), pressure_grid(name, n), 12);
  }
}

TYPED_TEST(Vcycle, AtMost130BytesACellWithBAndX) {
  const DeviceGrid<TypeParam> device(pressure_grid("spheres", 80));
  const double bytes = bytes_allocated_by([&] { ConjugateGradient(TypeParam{}, device.make()); });
  EXPECT_LE(16 + bytes / (80 * 80 * 80), 130);
}

TYPED_TEST(Vcycle, AnyShape) {
  for (const Index3 extent : {Index3{1, 1, 1}, {2, 1, 1}, {1, 1, 1009}, {211, 127, 1}, {3, 101, 67}, {61, 2, 59}}) {
    expect_solved<TypeParam>(detail::concatenate("shape", extent[0], "x", extent[1], "x", extent[2]),
                             uniform_grid(extent), 15);
  }
}

TYPED_TEST(Vcycle, JumpsOfAMillion) {
  for (const double inside : {1e-6, 1e6}) {
    const auto weight = [&](int, const Point& p) {
      return 1 / (sphere_opening(p, 40) + (1 - sphere_opening(p, 40)) / inside);
    };
    expect_solved<TypeParam>(inside > 1 ? "conductors" : "insulators", {{40, 40, 40}, weight}, inside > 1 ? 30 : 12);
  }
}

TYPED_TEST(Vcycle, BubblesOfAirInWater) {
  const auto weight = [](int, const Point& p) { return 1 / (0.001 + 0.999 * sphere_opening(p, 60)); };
  expect_solved<TypeParam>("bubbles", {{60, 60, 60}, weight}, 27);
}

TYPED_TEST(Vcycle, ThinWalls) {
  const auto baffles = [](int axis, const Point& p) {
    const auto i = std::lround(40 * p[0]);
    const bool is_gap = i % 16 == 5 ? p[1] < 0.1 : p[1] > 0.9;
    return axis == 0 && i % 8 == 5 && !is_gap ? 0.0 : 1.0;
  };
  expect_solved<TypeParam>("baffles", {{40, 40, 24}, baffles}, 17);
  const auto leaking = [](int axis, const Point& p) { return std::lround(40 * p[axis]) == 13 ? 1e-6 : 1.0; };
  expect_solved<TypeParam>("leaking", {{40, 40, 40}, leaking}, 15);
}

TYPED_TEST(Vcycle, TinyCutCells) {
  HostGrid grid = uniform_grid({32, 32, 32});
  Random random(24);
  for (int k = 0; k < 2000; ++k) {
    const auto g = static_cast<int>(random.below(grid.cells()));
    const double opening = std::ldexp(1.0, -static_cast<int>(random.below(45)));
    for (int side = 0; side < 6; ++side) grid.faces[side / 2][grid.face_index(g, side)] = opening;
  }
  expect_solved<TypeParam>("tiny_cells", grid, 15);
}

TYPED_TEST(Vcycle, StretchedCells) {
  expect_solved<TypeParam>("flat", {{32, 32, 32}, [](int axis, const Point&) { return axis == 2 ? 100.0 : 1.0; }}, 15);
  expect_solved<TypeParam>("tall", {{32, 32, 32}, [](int axis, const Point&) { return axis == 1 ? 1.0 : 100.0; }}, 15);
  expect_solved<TypeParam>("mildly_tall", {{32, 32, 32}, [](int axis, const Point&) { return axis == 2 ? 1.0 : 4.0; }},
                           12);
  const auto refined_at_walls = [](int axis, const Point& p) {
    const double height = 0.1 + 3.6 * p[2] * (1 - p[2]);
    return axis == 2 ? 1 / height : height;
  };
  expect_solved<TypeParam>("graded", {{32, 32, 48}, refined_at_walls}, 15);
}

TYPED_TEST(Vcycle, FarOutsideFloatsRange) {
  const HostGrid plain = pressure_grid("spheres", 20);
  const Outcome reference = solve_grid<TypeParam>(plain, plain.right_hand_side());
  for (const double scale : {0x1p-600, 0x1p600}) {
    HostGrid scaled = plain;
    for (Values& faces : scaled.faces) std::for_each(faces.begin(), faces.end(), [&](double& w) { w *= scale; });
    EXPECT_EQ(solve_grid<TypeParam>(scaled, scaled.right_hand_side()).x, reference.x);
    EXPECT_EQ(solve_grid<TypeParam>(plain, scaled.right_hand_side()).iterations, reference.iterations);
  }
  HostGrid spread({20, 20, 20}, [](int, const Point& p) { return p[0] < 0.3 ? 1e-60 : 1.0; });
  EXPECT_TRUE(Multigrid(TypeParam{}, DeviceGrid<TypeParam>(spread).make()).runs_in_double());
  expect_solved<TypeParam>("spread", spread, 15);
}

TYPED_TEST(Vcycle, IsSymmetricAndPositiveInBothPrecisions) {
  const TypeParam exec;
  Random random(25);
  for (int trial = 0; trial < 12; ++trial) {
    const HostGrid grid = random_grid(random, 20);
    const Multigrid m(exec, DeviceGrid<TypeParam>(grid).make(), {.always_double = trial % 2 == 0});
    EXPECT_EQ(m.runs_in_double(), trial % 2 == 0);
    const auto form = [&](const Values& u, const Values& v) {
      const auto z = upload<double>(exec, Values(u.size()));
      m.apply(upload<double>(exec, v), z);
      return std::inner_product(u.begin(), u.end(), doubles(exec, z).begin(), 0.0);
    };
    const Values u = random.uniforms(grid.cells()), v = random.uniforms(grid.cells());
    EXPECT_GT(form(u, u), 0);
    EXPECT_NEAR(form(u, v), form(v, u), (trial % 2 == 0 ? 1e-12 : 1e-5) * form(u, u));
  }
}

TYPED_TEST(Vcycle, RandomGridsWithNanInInactiveCells) {
  const TypeParam exec;
  Random random(26);
  Fingerprint fingerprint;
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const HostGrid grid = random_grid(random, 22);
    const auto matrix = grid.matrix();
    Values clean_b = product(matrix, random.uniforms(grid.cells())), b = clean_b, guess(b.size());
    const Values diagonal = grid.diagonal();
    for (int g = 0; g < grid.cells(); ++g) {
      if (diagonal[g] == 0) clean_b[g] = b[g] = 0;
      if (grid.mask[g] == 0) b[g] = guess[g] = std::nan("");
    }
    const auto a = DeviceGrid<TypeParam>(grid).make();
    ConjugateGradient cg(exec, a, Multigrid(exec, a, {.always_double = trial % 5 == 0}));
    Outcome outcome = solve_with(cg, b, guess);
    EXPECT_TRUE(outcome.converged());
    EXPECT_LE(outcome.iterations, 25);
    fingerprint.add(outcome.x);
    for (int g = 0; g < grid.cells(); ++g) {
      ASSERT_EQ(std::isnan(outcome.x[g]), grid.mask[g] == 0);
      if (grid.mask[g] == 0) outcome.x[g] = 0;
    }
    EXPECT_LE(relative_residual(matrix, clean_b, outcome.x), 1.001e-8);
  }
  expect_fingerprint("multigrid.random", fingerprint.hex());
}

/// The largest error for -div(k grad u) = f, with k = 1 + x and u a product of sines.
template <class Exec>
double manufactured_error(int n) {
  using std::numbers::pi;
  HostGrid grid({n, n, n}, [](int, const Point& p) { return 1 + p[0]; });
  grid.walls.fill(HostGrid::dirichlet);
  Values b, exact;
  for (int g = 0; g < grid.cells(); ++g) {
    const auto [x, y, z] = grid.centre(g);
    const double across = std::sin(pi * y) * std::sin(pi * z);
    exact.push_back(std::sin(pi * x) * across);
    b.push_back((3 * pi * pi * (1 + x) * exact.back() - pi * std::cos(pi * x) * across) / (n * n));
  }
  const Values x = solve_grid<Exec>(grid, b).x;
  return std::inner_product(
      x.begin(), x.end(), exact.begin(), 0.0, [](double p, double q) { return std::max(p, q); },
      [](double p, double q) { return std::abs(p - q); });
}

TYPED_TEST(Vcycle, ManufacturedSolutionConvergesAtSecondOrder) {
  const Values errors{manufactured_error<TypeParam>(12), manufactured_error<TypeParam>(24),
                      manufactured_error<TypeParam>(48)};
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 2, 0.05);
  EXPECT_NEAR(std::log2(errors[1] / errors[2]), 2, 0.02);
}

}  // namespace
}  // namespace idem::test
