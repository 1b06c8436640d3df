#include <idem/detail/error.hpp>

#include "apps/app_test.hpp"

namespace idem::test {
namespace {

using testing::HasSubstr;

struct UnderMpirun : AppTest {
  UnderMpirun() : AppTest("") {}

  static std::string launcher(int ranks) {
    const char* const command = std::getenv("IDEM_LAUNCHER");
    return detail::concatenate(command != nullptr ? command : "mpirun -n", ' ', ranks);
  }

  /// With 0 ranks there is no launcher.
  int run_on(int ranks, const char* name, const std::string& arguments) {
    program = program_folder() / name;
    return run(arguments, ranks == 0 ? "" : launcher(ranks));
  }

  /// Parsing fails if more than one rank prints.
  void expect_one_result(const char* name, const std::string& arguments, const std::string& output, int exit_code = 0) {
    std::vector<std::string> results;
    for (int ranks = 0; ranks <= 4; ++ranks) {
      std::filesystem::remove(folder / output);
      ASSERT_EQ(run_on(ranks, name, arguments + " --json"), exit_code) << err;
      auto report = json();
      for (const char* key : {"setup_ms", "solve_ms"}) report.erase(key);
      results.push_back(report.dump() + folder.read(output));
      EXPECT_TRUE(results.back() == results.front()) << ranks << " ranks: " << out;
    }
  }

  void expect_one_message(const std::string& cause) const {
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_EQ(err.find(cause), err.rfind(cause)) << err;
    EXPECT_EQ(out, "");
  }
};

TEST_F(UnderMpirun, AGridIsSharedOut) {
  expect_one_result("idem-cg", "--problem=spheres --size=43 --solution=p.npy", "p.npy");
  Random random(2);
  const auto write = [&](const char* name, std::int64_t rows, std::int64_t columns) {
    Values values = random.uniforms(rows * columns);
    for (double& value : values) value += 1.5;
    io::write_array(folder / name, {{rows, columns}, values});
  };
  write("x.npy", 3, 8);
  write("y.npy", 4, 7);
  write("b.npy", 21, 2);
  folder.write("l.mtx", "%%MatrixMarket matrix coordinate real symmetric\n21 21 1\n20 2 0.5\n");
  expect_one_result("idem-cg",
                    "--x-faces=x.npy --y-faces=y.npy --links=l.mtx --east-wall=dirichlet --right-hand-side=b.npy "
                    "--initial-guess=b.npy --solution=p.npy",
                    "p.npy");
}

TEST_F(UnderMpirun, EachRankReadsItsSlabAndTheSolutionIsWrittenInPieces) {
  Random random(4);
  const auto write = [&](const char* name, std::int64_t nz, std::int64_t ny, std::int64_t nx) {
    Values values = random.uniforms(nz * ny * nx);
    for (double& value : values) value = std::max(value + 0.99, 0.0);
    io::write_array(folder / name, {{nz, ny, nx}, values});
  };
  // A grid of one layer is cut across y. The other's solution takes two pieces.
  for (const auto [nz, ny, nx] : {std::array{1, 3, 9}, {67, 63, 65}}) {
    write("x.npy", nz, ny, nx + 1);
    write("y.npy", nz, ny + 1, nx);
    write("z.npy", nz + 1, ny, nx);
    write("c.npy", nz, ny, nx);
    expect_one_result("idem-cg",
                      "--x-faces=x.npy --y-faces=y.npy --z-faces=z.npy --diagonal=c.npy --mask=c.npy "
                      "--right-hand-side=c.npy --solution=p.npy",
                      "p.npy");
  }
}

TEST_F(UnderMpirun, AMatrixIsSharedOut) {
  std::string text = "%%MatrixMarket matrix coordinate real symmetric\n700 700 1399\n1 1 2\n";
  for (int i = 2; i <= 700; ++i) text += detail::concatenate(i, ' ', i, " 2\n", i, ' ', i - 1, " -1\n");
  folder.write("a.mtx", text);
  expect_one_result("idem-cg", "--matrix=a.mtx --preconditioner=jacobi --solution=p.npy", "p.npy");
  expect_one_result("idem-cg", "--matrix=a.mtx --solution=p.npy", "p.npy");
  EXPECT_EQ(json()["preconditioner"], "amg");
}

TEST_F(UnderMpirun, ADesignIsSharedOut) {
  Random random(3);
  io::write_array(folder / "x.npy", {{2, 301, 5}, random.uniforms(2 * 301 * 5)});
  io::write_array(folder / "y.npy", {{2, 301}, random.uniforms(2 * 301)});
  io::write_array(folder / "w.npy", {{301}, Values(301, 0.3)});
  expect_one_result("idem-gram",
                    "--design=x.npy --weights=w.npy --response=y.npy --weighted-gram=g.npy --basis=t.npy "
                    "--coefficients=c.npy",
                    "c.npy");
  expect_one_result("idem-gram", "--design=x.npy --weights=w.npy --response=y.npy --moments=m.npy", "m.npy");

  // One of four ranks has no row.
  folder.write("x.csv", "1.0,0.5\n1.0,2.0\n1.0,4.0\n");
  folder.write("w.csv", "0.5,1.0,2.0\n");
  folder.write("y.csv", "3\n5\n4\n");
  expect_one_result("idem-gram", "--design=x.csv --weights=w.csv --response=y.csv --coefficients=c.csv", "c.csv");
}

TEST_F(UnderMpirun, EigenproblemsAreSharedOut) {
  Random random(1);
  Values diagonals = random.uniforms(3 * 40);
  diagonals[2 * 40] = NAN;
  io::write_array(folder / "d.npy", {{3, 40}, diagonals});
  io::write_array(folder / "e.npy", {{3, 39}, random.uniforms(3 * 39)});
  expect_one_result("idem-eigen", "--diagonal=d.npy --off-diagonal=e.npy --eigenvectors=q.npy", "q.npy", 1);
  EXPECT_EQ(json()["first_failed"], 3);

  folder.write("a.csv", "2,1\n1,3\n");
  expect_one_result("idem-eigen", "--matrix=a.csv --eigenvectors=q.mtx", "q.mtx");
  io::write_array(folder / "a.npy", {{3, 2, 2}, {2, 1, 1, 2, 3, 1, 1, 3, 4, 1, 2, 4}});
  EXPECT_EQ(run_on(3, "idem-eigen", "--matrix=a.npy"), 2);
  expect_one_message("matrix 3 is not symmetric");
}

TEST_F(UnderMpirun, ACensusIsSharedOutAndResumesOnOtherRanks) {
  expect_one_result("idem-kronecker", "--n=12 --table=t.npy", "t.npy");
  const std::string fingerprint = json()["fingerprint"];
  ASSERT_EQ(run_on(3, "idem-kronecker", "--n=12 --slabs=4,17 --checkpoint=c.json"), 0) << err;
  ASSERT_EQ(run_on(2, "idem-kronecker", "--n=12 --checkpoint=c.json --json"), 0) << err;
  EXPECT_EQ(json()["fingerprint"], fingerprint);
  EXPECT_EQ(json()["nonzero"], "48743");
}

TEST_F(UnderMpirun, ASpectrumIsSharedOut) {
  if (!std::filesystem::exists(program_folder() / "idem-spectrum")) GTEST_SKIP() << "it was not built";
  folder.write("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n37 300 4\n1 1\n4 100\n17 3\n37 299\n");
  expect_one_result("idem-spectrum", "--matrix=a.mtx --picture=p.png --workspace-bytes=100000", "p.png");
  ASSERT_EQ(run_on(0, "idem-spectrum", "--matrix=a.mtx --spectrum=y.npy"), 0) << err;
  ASSERT_EQ(run_on(2, "idem-spectrum", "--matrix=a.mtx --spectrum=z.npy"), 0) << err;
  EXPECT_TRUE(folder.read("y.npy") == folder.read("z.npy"));
}

TEST_F(UnderMpirun, AnyFailureEndsAllRanksWithOneMessage) {
  EXPECT_EQ(run_on(3, "idem-eigen", "--matrix=absent.npy"), 2);
  expect_one_message("absent.npy: cannot read");

  // Only the second rank's input is missing, and the first is by then at work.
  folder.write("rank0.csv", "2,1\n1,2\n");
  EXPECT_EQ(run("", launcher(2) + R"( sh -c 'exec "$0" --matrix=rank${PMIX_RANK:-$PMI_RANK}.csv')"), 2);
  expect_one_message("rank1.csv: cannot read");

  EXPECT_EQ(run_on(2, "idem-cg", "--matrix=rank0.csv --preconditioner=amg"), 2);
  expect_one_message("algebraic multigrid runs on one rank");

  // The bad weight is on the last rank.
  folder.write("x.csv", "1,1,1\n1,1,1\n1,-1,1\n");
  folder.write("y.csv", "1,1\n1,1\n1,1\n1,1\n");
  EXPECT_EQ(run_on(3, "idem-cg", "--x-faces=x.csv --y-faces=y.csv"), 2);
  expect_one_message("cell 4 = (0, 2, 0) has a weight of -1");
}

}  // namespace
}  // namespace idem::test
