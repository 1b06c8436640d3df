#include "amg/amg_solve.hpp"

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(AmgCopes);

std::vector<Entry> entries_of(const io::SparseMatrix& a, std::int64_t shift = 0) {
  std::vector<Entry> entries;
  for (std::int64_t i = 0; i < a.rows; ++i) {
    for (std::int64_t k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      entries.push_back({shift + i, shift + a.indices[k], a.values[k]});
  }
  return entries;
}

void link(std::vector<Entry>& entries, std::int64_t i, std::int64_t j, double weight) {
  entries.insert(entries.end(), {{i, i, weight}, {j, j, weight}, {i, j, -weight}, {j, i, -weight}});
}

io::SparseMatrix scaled_by(io::SparseMatrix a, const Values& scales) {
  for (std::int64_t i = 0; i < a.rows; ++i) {
    for (std::int64_t k = a.offsets[i]; k < a.offsets[i + 1]; ++k) a.values[k] *= scales[i] * scales[a.indices[k]];
  }
  return a;
}

/// Spread evenly over `octaves`, with no library function that could round differently.
Values random_scales(Random& random, std::int64_t count, int octaves) {
  Values scales(count);
  for (double& scale : scales) {
    scale = 1.5 + random.uniform() / 2;
    scale = std::ldexp(scale, static_cast<int>(random.below(octaves)));
  }
  return scales;
}

TYPED_TEST(AmgCopes, WithADiagonalOfAnySize) {
  Random random(1);
  for (const int n : {0, 1, 200, 201, 50'000}) {
    const io::SparseMatrix a = diagonal_matrix(random_scales(random, n, 30));
    AmgSolver<TypeParam> solver(a);
    const Values b = random.uniforms(n);
    EXPECT_TRUE((n == 0 ? solve_with(solver.cg, b) : solver.expect_solved(a, b, 2)).converged());
    EXPECT_EQ(solver.m.hierarchy().levels.size(), 1);
  }
}

TYPED_TEST(AmgCopes, WithHundredsOfPartsSomeOfThemSingular) {
  Random random(2);
  std::vector<Entry> entries;
  std::int64_t rows = 0;
  for (int part = 0; part < 400; ++part) {
    const auto edge = [&] { return 1 + static_cast<int>(random.below(part % 100 == 1 ? 25 : 4)); };
    HostGrid grid({edge() + 1, edge(), edge()}, [&](int, const Point& p) { return 0.1 * (1 + part) + p[0]; });
    if (part % 3 == 0) grid.walls[0] = HostGrid::dirichlet;
    const std::vector<Entry> own = entries_of(grid.matrix(), rows);
    entries.insert(entries.end(), own.begin(), own.end());
    rows += grid.cells();
  }
  // The last row is empty.
  const io::SparseMatrix a = from_entries(rows + 1, entries);
  EXPECT_FALSE(expect_amg_solves<TypeParam>("parts", a, consistent_load(a), 20).runs_in_double);
}

TYPED_TEST(AmgCopes, WithASingularMatrixAndAnInconsistentLoad) {
  for (const int n : {5, 26}) {
    const io::SparseMatrix a = HostGrid({n, n, n}, [](int axis, const Point& p) { return 0.3 + p[axis]; }).matrix();
    EXPECT_FALSE(
        expect_amg_solves<TypeParam>("neumann_" + std::to_string(n), a, consistent_load(a), 14).runs_in_double);
    AmgSolver<TypeParam> solver(a);
    EXPECT_EQ(solve_with(solver.cg, Random(3).uniforms(a.rows)).status, CgStatus::inconsistent);
  }
}

TYPED_TEST(AmgCopes, WithPositiveCouplingsRepeatsAndStoredZeros) {
  Random random(4);
  const io::SparseMatrix plain = laplacian(18);
  std::vector<Entry> entries = entries_of(plain);
  for (std::int64_t i = 0; i + 19 < plain.rows; ++i) {
    if (i % 18 < 17 && i / 18 % 18 < 17) link(entries, i, i + 19, -0.2);
    link(entries, i, random.below(plain.rows), 0);
  }
  const io::SparseMatrix mixed = from_entries(plain.rows, entries);
  expect_amg_solves<TypeParam>("mixed_signs", mixed, random.uniforms(plain.rows), 18);
  io::SparseMatrix positive = plain;
  for (double& value : positive.values) value = std::abs(value);
  expect_amg_solves<TypeParam>("positive", positive, random.uniforms(plain.rows), 60);
}

TYPED_TEST(AmgCopes, WithAFewVeryLongRows) {
  Random random(5);
  const io::SparseMatrix plain = laplacian(20);
  std::vector<Entry> entries = entries_of(plain);
  for (int hub = 0; hub < 3; ++hub) {
    for (std::int64_t i = hub; i < plain.rows; i += 1 + 4 * hub)
      link(entries, plain.rows + hub, i, hub == 0 ? 0.01 : 1);
  }
  const io::SparseMatrix a = from_entries(plain.rows + 3, entries);
  EXPECT_LT(expect_amg_solves<TypeParam>("hubs", a, random.uniforms(a.rows), 16).complexity(), 1.5);
}

TYPED_TEST(AmgCopes, WithAGraphThatHasNoGeometry) {
  Random random(6);
  for (const int links : {3, 9}) {
    std::vector<Entry> entries{{0, 0, 1}};
    for (int i = 1; i < 12'000; ++i) {
      for (int k = 0; k < links; ++k) {
        // Drawn apart, since compilers evaluate arguments in different orders.
        const double weight = std::ldexp(1.0, 2 * static_cast<int>(random.below(links)));
        link(entries, i, random.below(k == 0 ? 1 + random.below(i) : i), weight);
      }
    }
    const io::SparseMatrix a = from_entries(12'000, entries);
    const AmgHierarchy hierarchy =
        expect_amg_solves<TypeParam>("random_graph_" + std::to_string(links), a, consistent_load(a), 30);
    EXPECT_EQ(hierarchy.levels[0].transfer_entries, a.rows) << "a smoothed prolongation would fill the next level";
    EXPECT_LT(hierarchy.complexity(), 3);
  }
}

TYPED_TEST(AmgCopes, WithRowsScaledOverManyOrders) {
  Random random(7);
  const io::SparseMatrix plain = laplacian(20);
  // The diagonal spans ten orders of magnitude, and then twenty.
  for (const int octaves : {17, 34}) {
    const Values scales = random_scales(random, plain.rows, octaves);
    Values b = random.uniforms(plain.rows);
    for (std::int64_t i = 0; i < plain.rows; ++i) b[i] *= scales[i];
    EXPECT_EQ(expect_amg_solves<TypeParam>("scaled_" + std::to_string(octaves), scaled_by(plain, scales), b, 18)
                  .runs_in_double,
              octaves > 30);
  }
  for (const double scale : {1e-140, 1e140}) {
    const io::SparseMatrix a = scaled_by(plain, Values(plain.rows, scale));
    EXPECT_FALSE(
        expect_amg_solves<TypeParam>(scale < 1 ? "tiny" : "huge", a, random.uniforms(a.rows), 14).runs_in_double);
  }
}

TYPED_TEST(AmgCopes, WithConductorsByFallingBackToDouble) {
  for (const double contrast : {1e4, 1e9}) {
    HostGrid grid({24, 24, 24}, [&](int, const Point& p) { return sphere_opening(p, 24) < 0.5 ? contrast : 1; });
    grid.walls[1] = HostGrid::dirichlet;
    const io::SparseMatrix a = grid.matrix();
    const AmgHierarchy hierarchy =
        expect_amg_solves<TypeParam>(contrast < 1e7 ? "conductors" : "strong_conductors", a, consistent_load(a), 20);
    EXPECT_EQ(hierarchy.runs_in_double, contrast > 1e7);
  }
}

TYPED_TEST(AmgCopes, WithRandomMatricesAndVectors) {
  Random random(8);
  for (int trial = 0; trial < 12; ++trial) {
    const std::int64_t block = 1 + trial % 3, rows = block * (1 + random.below(900));
    const io::SparseMatrix a = random_spd(random, rows, 1 + trial % 4, trial % 2);
    AmgSolver<TypeParam> solver(a, {.block_size = block}, random.uniforms(rows * (trial % 5)));
    solver.expect_solved(a, random.uniforms(rows), 40);
  }
}

TYPED_TEST(AmgCopes, WithValuesThatNoSolverCouldUse) {
  io::SparseMatrix a = laplacian(10);
  const Values b = Random(9).uniforms(a.rows);
  const io::SparseMatrix good = a;
  AmgSolver<TypeParam> solver(a);
  for (const double bad : {double{NAN}, double{INFINITY}}) {
    a.values[777] = bad;
    solver.assign(a);
    EXPECT_EQ(solve_with(solver.cg, b).status, CgStatus::non_finite);
  }
  a = good;
  for (double& value : a.values) value = -value;
  solver.assign(a);
  EXPECT_EQ(solve_with(solver.cg, b).status, CgStatus::indefinite_operator);
  solver.assign(good);
  solver.expect_solved(good, b, 14);
}

}  // namespace
}  // namespace idem::test
