#include "amg/amg_solve.hpp"
#include "support/tools.hpp"

#include <numeric>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Amg);

TYPED_TEST(Amg, SolvesThePressureProblemsInFloat) {
  for (const char* name : {"box", "drops", "spheres"}) {
    const HostGrid grid = pressure_grid(name, 33);
    const AmgHierarchy hierarchy = expect_amg_solves<TypeParam>(name, grid.matrix(), grid.right_hand_side(), 15);
    EXPECT_FALSE(hierarchy.runs_in_double);
    EXPECT_LT(hierarchy.complexity(), 1.8);
    EXPECT_GE(hierarchy.levels.size(), 3);
  }
}

TYPED_TEST(Amg, NeedsNoGridNorAnyOrder) {
  const auto expect = [](const char* name, const io::SparseMatrix& a, int most_iterations) {
    expect_amg_solves<TypeParam>(name, a, Random(2).uniforms(a.rows), most_iterations);
  };
  expect("renumbered", renumbered(pressure_grid("spheres", 24).matrix(), shuffled(24 * 24 * 24)), 17);
  expect("twenty_seven", twenty_seven_point_matrix(21), 12);
  expect("lines", anisotropic_matrix(22, {1e-4, 1, 1e-2}), 17);
  expect("planes", anisotropic_matrix(22, {1, 1e-5, 1}), 17);
}

TYPED_TEST(Amg, UsesRigidMotionsForElasticity) {
  const ElasticBody held = elastic_cube(14), floating = elastic_cube(9, true);
  const Values load = Random(3).uniforms(held.stiffness.rows);
  expect_amg_solves<TypeParam>("elastic", held.stiffness, load, 15, {.block_size = 3}, held.motions);
  expect_amg_solves<TypeParam>("elastic_translations", held.stiffness, load, 32, {.block_size = 3});
  expect_amg_solves<TypeParam>("elastic_floating", floating.stiffness, consistent_load(floating.stiffness), 14,
                               {.block_size = 3}, floating.motions);
}

TYPED_TEST(Amg, SolvesEveryPublicMatrix) {
  const auto data = test_data("spd");
  if (!data) GTEST_SKIP() << "IDEM_TEST_DATA is not set";
  int solved = 0;
  for (const auto& file : std::filesystem::directory_iterator(*data)) {
    const io::SparseMatrix a = io::read_sparse(file.path());
    expect_amg_solves<TypeParam>(file.path().stem().string(), a, product(a, Values(a.rows, 1)), 160);
    ++solved;
  }
  EXPECT_GT(solved, 0);
}

TYPED_TEST(Amg, IsASymmetricApproximateInverse) {
  const TypeParam exec;
  io::SparseMatrix a = pressure_grid("drops", 16).matrix();
  for (double& value : a.values) value *= 1e40;
  const AmgSolver<TypeParam> solver(a, {.always_double = true});
  const auto times_m = [&](const Values& x) {
    const auto y = upload<double>(exec, Values(a.rows, NAN));
    solver.m.apply(upload<double>(exec, x), y);
    return doubles(exec, y);
  };
  const auto dot = [](const Values& x, const Values& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  Random random(4);
  const Values x = random.uniforms(a.rows), y = random.uniforms(a.rows), ax = product(a, x);
  EXPECT_NEAR(dot(x, times_m(y)), dot(y, times_m(x)), 1e-12 * dot(x, times_m(x)));
  EXPECT_NEAR(dot(ax, times_m(ax)) / dot(ax, x), 0.9, 0.1);
}

TYPED_TEST(Amg, TakesUpNewValuesOnTheSameAggregates) {
  const auto with_contrast = [](double contrast) {
    HostGrid grid({20, 20, 20}, [&](int, const Point& p) { return 1 + contrast * p[0] * p[1]; });
    grid.walls[0] = HostGrid::dirichlet;
    return grid.matrix();
  };
  const io::SparseMatrix first = with_contrast(1), second = with_contrast(30);
  const Values b = Random(5).uniforms(first.rows);
  AmgSolver<TypeParam> solver(first);
  const Outcome before = solver.expect_solved(first, b, 17);
  solver.assign(second);
  expect_no_allocation_and_labelled_kernels([&] { solver.m.refresh(); });
  expect_fingerprint("amg.refreshed", solver.expect_solved(second, b, 17).fingerprint());
  solver.assign(first);
  EXPECT_EQ(solve_with(solver.cg, b).fingerprint(), before.fingerprint());
  EXPECT_EQ(solver.m.hierarchy().builds, 1);
  EXPECT_EQ(solver.m.hierarchy().refreshes, 2);

  solver.assign(second);
  solver.m.rebuild();
  AmgSolver<TypeParam> fresh(second);
  EXPECT_EQ(solve_with(solver.cg, b).fingerprint(), solve_with(fresh.cg, b).fingerprint());
  const auto on_device = upload<double>(TypeParam(), b), x = upload<double>(TypeParam(), b);
  expect_no_allocation_and_labelled_kernels([&] { solver.cg.solve(on_device, x); });
}

TYPED_TEST(Amg, ChoosesNewAggregatesWhenTheStrongCouplingsMove) {
  const io::SparseMatrix along_x = anisotropic_matrix(16, {1, 1e-4, 1e-4}),
                         along_z = anisotropic_matrix(16, {1e-4, 1e-4, 1});
  io::SparseMatrix diagonal = along_x;
  for (double& value : diagonal.values) value = std::max(value, 0.0);
  const Values b = Random(6).uniforms(along_x.rows);
  AmgSolver<TypeParam> solver(diagonal);
  for (const io::SparseMatrix& a : {along_x, along_z, diagonal}) {
    solver.assign(a);
    solver.expect_solved(a, b, 16);
  }
  EXPECT_EQ(solver.m.hierarchy().builds, 4);
}

TYPED_TEST(Amg, ChoosesNewCoarseLevelsWhenATimeStepGrows) {
  const io::SparseMatrix long_step = anisotropic_matrix(30, {1, 1, 1});
  io::SparseMatrix short_step = long_step;
  for (double& value : short_step.values) value += value > 0 ? 12 : 0;
  AmgSolver<TypeParam> solver(short_step);
  solver.assign(long_step);
  solver.expect_solved(long_step, Random(7).uniforms(long_step.rows), 14);
  EXPECT_EQ(solver.m.hierarchy().builds, 2) << "only the coarse levels show the change";
}

TYPED_TEST(Amg, PrintsItsHierarchy) {
  const AmgSolver<TypeParam> solver(anisotropic_matrix(10, {1, 1, 1}));
  EXPECT_THAT(
      detail::concatenate(solver.m.hierarchy()),
      testing::MatchesRegex("level +rows.*\n +0 +1000 +6400 .* 2.00\n +1 .* exact\ncomplexity 1..., in float\n"));
}

TYPED_TEST(Amg, NamesMisuse) {
  const io::SparseMatrix a = laplacian(2);
  const auto message = [&](const AmgOptions& options, const Values& near_null = {}) {
    return message_of([&] { AmgSolver<TypeParam>(a, options, near_null); });
  };
  EXPECT_THAT(message({.block_size = 0}), HasSubstr("block_size is 0"));
  EXPECT_THAT(message({.block_size = 3}), HasSubstr("8 rows are no multiple of the block size 3"));
  EXPECT_THAT(message({}, Values(8 * 17, 1)), HasSubstr("17 near-null vectors"));
  EXPECT_THAT(message({}, {1, 1, 1, NAN, 1, 1, 1, 1}), HasSubstr("vector 0 is not finite in row 3"));
  const TypeParam exec;
  EXPECT_THAT(
      message_of([&] { AlgebraicMultigrid(exec, upload<double>(exec, a), {}, upload<double>(exec, Values(7))); }),
      HasSubstr("vectors have 7"));
}

}  // namespace
}  // namespace idem::test
