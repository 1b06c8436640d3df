#include "amg/matrices.hpp"
#include "apps/app_test.hpp"
#include "support/grids.hpp"

#include <algorithm>
#include <numeric>

namespace idem::test {
namespace {

using testing::HasSubstr;

struct CgApp : AppTest {
  CgApp() : AppTest("idem-cg") { folder.write("in/a.csv", "2,1\n1,2\n"); }
};

TEST_F(CgApp, SolvesEveryPublicMatrix) {
  const auto data = test_data("spd");
  if (!data) GTEST_SKIP() << "IDEM_TEST_DATA is not set";
  int solved = 0;
  for (const auto& file : std::filesystem::directory_iterator(*data)) {
    SCOPED_TRACE(file.path().string());
    ASSERT_EQ(run("--json --solution=x.npy --matrix='" + file.path().string() + "'"), 0) << err;
    const auto a = io::read_sparse(file.path());
    Values b;
    for (std::int64_t i = 0; i < a.rows; ++i)
      b.push_back(std::accumulate(a.values.data() + a.offsets[i], a.values.data() + a.offsets[i + 1], 0.0));
    EXPECT_LE(relative_residual(a, b, io::read_array(folder / "x.npy").values), 1e-8);
    expect_fingerprint("app." + file.path().stem().string(), json()["fingerprint"]);
    ++solved;
  }
  EXPECT_GT(solved, 0);
}

std::string matrix_market(const io::SparseMatrix& a) {
  std::ostringstream text;
  text << std::setprecision(17) << "%%MatrixMarket matrix coordinate real general\n"
       << a.rows << ' ' << a.rows << ' ' << a.values.size() << '\n';
  for (std::int64_t i = 0; i < a.rows; ++i) {
    for (std::int64_t k = a.offsets[i]; k < a.offsets[i + 1]; ++k)
      text << i + 1 << ' ' << a.indices[k] + 1 << ' ' << a.values[k] << '\n';
  }
  return text.str();
}

TEST_F(CgApp, ChoosesAmgWhereItPays) {
  io::SparseMatrix a = anisotropic_matrix(12, {1, 1, 1});
  folder.write("hard.mtx", matrix_market(a));
  for (double& value : a.values) value += value > 0 ? 1 : 0;
  folder.write("easy.mtx", matrix_market(a));
  for (const auto& [arguments, chosen] : {std::pair{"--matrix=hard.mtx", "amg"},
                                          {"--matrix=easy.mtx", "jacobi"},
                                          {"--matrix=in/a.csv", "jacobi"},
                                          {"--matrix=in/a.csv --preconditioner=amg", "amg"},
                                          {"--problem=spheres --size=20 --preconditioner=amg", "amg"}}) {
    ASSERT_EQ(run(std::string(arguments) + " --json"), 0) << err;
    EXPECT_EQ(json()["preconditioner"], chosen) << arguments;
    EXPECT_LE(json()["iterations"], json().contains("levels") ? 14 : 50) << arguments;
  }
}

TEST_F(CgApp, FallsBackToJacobiWhereAmgFails) {
  // The right-hand side is an eigenvector, so Jacobi needs one iteration.
  std::vector<Entry> entries;
  for (int i = 0; i < 300; ++i)
    entries.insert(entries.end(), {{i, i, 2.001}, {i, (i + 1) % 300, -1}, {i, (i + 299) % 300, -1}});
  folder.write("a.mtx", matrix_market(from_entries(300, entries)));
  ASSERT_EQ(run("--matrix=a.mtx --maximum-iterations=1 --json"), 0) << err;
  EXPECT_EQ(json()["preconditioner"], "jacobi");
  ASSERT_EQ(run("--problem=box --size=8 --block-size=2 --maximum-iterations=1 --json"), 1) << err;
  EXPECT_EQ(json()["preconditioner"], "amg");
}

TEST_F(CgApp, PassesRigidMotionsToAmg) {
  const ElasticBody body = elastic_cube(9);
  folder.write("k.mtx", matrix_market(body.stiffness));
  io::write_array(folder / "motions.csv", {{body.stiffness.rows, 6}, body.motions});
  ASSERT_EQ(run("--matrix=k.mtx --block-size=3 --near-null-space=motions.csv --json"), 0) << err;
  EXPECT_LE(json()["iterations"], 14);
  EXPECT_EQ(json()["levels"][1]["rows"].get<int>() % 6, 0);
  EXPECT_EQ(run("--matrix=k.mtx --block-size=2"), 2);
  EXPECT_THAT(err, HasSubstr("2187 rows are no multiple"));
  EXPECT_EQ(run("--matrix=k.mtx --block-size=3 --preconditioner=jacobi"), 2);
  EXPECT_THAT(err, HasSubstr("needs the preconditioner amg"));
}

TEST_F(CgApp, PathsFollowTheListAndOptionsOverrideIt) {
  folder.write("in/b.csv", "3,6\n3,3\n");
  folder.write("in/list.yaml", "Matrix: a.csv\nRight-Hand Side: b.csv\nSolution: x.mtx\nMaximum Iterations: 1\n");
  EXPECT_EQ(run("in/list.yaml --json"), 1);
  EXPECT_EQ(json()["status"], "iteration_limit");
  ASSERT_EQ(run("--maximum-iterations 9 in/list.yaml --json --kokkos-num-threads=1"), 0) << err;
  for (const char* key : {"status", "backend", "fingerprint", "setup_ms", "solve_ms", "iterations", "residual"}) {
    EXPECT_TRUE(json().contains(key)) << key;
  }
  EXPECT_THAT(io::read_array(folder / "in/x.mtx").values,
              testing::Pointwise(testing::DoubleNear(1e-14), Values{1, 3, 1, 0}));
  ASSERT_EQ(run("in/list.yaml --initial-guess=in/x.mtx --json"), 0) << err;
  EXPECT_EQ(json()["iterations"], 0);
}

TEST_F(CgApp, BuiltInProblemsMatchTheirDefinition) {
  for (const std::string name : {"box", "drops", "spheres"}) {
    ASSERT_EQ(run("--json --size=24 --solution=x.npy --problem=" + name), 0) << err;
    const HostGrid grid = pressure_grid(name, 24);
    EXPECT_LE(relative_residual(grid.matrix(), grid.right_hand_side(), io::read_array(folder / "x.npy").values),
              1.001e-8)
        << name;
    expect_fingerprint("app." + name, json()["fingerprint"]);
  }
}

TEST_F(CgApp, CoefficientArrays) {
  Random random(30);
  HostGrid grid({5, 4, 3}, [&](int, const Point&) { return 1.5 + random.uniform(); });
  grid.walls[3] = HostGrid::dirichlet;
  grid.mask[7] = 0;
  const Values b = grid.right_hand_side();
  io::write_array(folder / "wx.npy", {{3, 4, 6}, grid.faces[0]});
  io::write_array(folder / "wy.npy", {{3, 5, 5}, grid.faces[1]});
  io::write_array(folder / "wz.npy", {{4, 4, 5}, grid.faces[2]});
  io::write_array(folder / "mask.npy", {{3, 4, 5}, {grid.mask.begin(), grid.mask.end()}});
  io::write_array(folder / "b.npy", {{3, 4, 5}, b});
  const std::string arrays =
      "--json --x-faces=wx.npy --y-faces=wy.npy --z-faces=wz.npy --mask=mask.npy --right-hand-side=b.npy";
  ASSERT_EQ(run(arrays + " --north-wall=dirichlet --solution=x.npy"), 0) << err;
  const io::Array x = io::read_array(folder / "x.npy");
  EXPECT_EQ(x.shape, (std::vector<std::int64_t>{3, 4, 5}));
  EXPECT_LE(relative_residual(grid.matrix(), b, x.values), 1e-8);
  EXPECT_EQ(run(arrays), 1);
  EXPECT_EQ(json()["status"], "inconsistent");
}

TEST_F(CgApp, BadInputIsOneMessage) {
  folder.write("skew.csv", "2,1\n0.5,2\n");
  folder.write("b.csv", "1\n2\n3\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"--matrix=skew.csv", "skew.csv: the matrix is not symmetric: entry (1, 2) is 1 but (2, 1) is 0.5"},
      {"--matrix=in/a.csv --right-hand-side=b.csv", "b.csv: it has 3 rows, but the matrix has 2"},
      {"--matrix=in/a.csv --solution=in/../in/a.csv", "would overwrite an input"},
      {"--matrix=none.mtx", "none.mtx: cannot read"},
      {"--tolerence=1", "did you mean '--convergence-tolerance'?"},
      {"--problem=box --preconditioner=ilu", "must be one of auto, none, jacobi"},
      {"--matrix", "needs a value"},
      {"--matrix=in/a.csv --preconditioner=multigrid", "multigrid needs a grid"},
      {"--x-faces=in/a.csv --y-faces=in/a.csv", "its shape (2, 2) does not fit cells of shape (2, 1)"},
      {"", "--matrix=FILE"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_EQ(std::count(err.begin(), err.end(), '\n'), 1);
    EXPECT_EQ(out, "");
  }
}

TEST_F(CgApp, AFailedWriteKeepsTheOldFile) {
  folder.write("keep/x.csv", "old");
  EXPECT_EQ(run("--problem=box --size=12 --solution=keep/x.csv", "ulimit -f 4;"), 2);
  EXPECT_THAT(err, HasSubstr("keep/x.csv: cannot write"));
  EXPECT_EQ(folder.read("keep/x.csv"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "keep"), {}), 1);
}

TEST_F(CgApp, HelpShowsDefaults) {
  EXPECT_EQ(run("--help"), 0);
  EXPECT_THAT(out, HasSubstr("--convergence-tolerance=1e-08"));
}

}  // namespace
}  // namespace idem::test
