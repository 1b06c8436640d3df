#include "apps/app_test.hpp"

namespace idem::test {
namespace {

using testing::HasSubstr;

struct UnderMpirun : AppTest {
  UnderMpirun() : AppTest("") {}

  /// With 0 ranks there is no launcher.
  int run_on(int ranks, const char* name, const std::string& arguments) {
    program = program_folder() / name;
    return run(arguments, ranks == 0 ? "" : IDEM_MPIEXEC + std::to_string(ranks));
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

TEST_F(UnderMpirun, EigenproblemsAreSharedOut) {
  Random random(1);
  Values diagonals = random.uniforms(3 * 40);
  diagonals[2 * 40] = NAN;
  io::write_array(folder / "d.npy", {{3, 40}, diagonals});
  io::write_array(folder / "e.npy", {{3, 39}, random.uniforms(3 * 39)});
  expect_one_result("idem-eigen", "--diagonal=d.npy --off-diagonal=e.npy --eigenvectors=q.npy", "q.npy", 1);
  EXPECT_EQ(json()["first_failed"], 3);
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

  // Only the second rank's input is bad, and the first is by then at work.
  folder.write("a.csv", "2,1\n1,2\n");
  const std::string second = " : -n 1 '" + (program_folder() / "idem-eigen").string() + "' --matrix=absent.npy";
  EXPECT_EQ(run_on(1, "idem-eigen", "--matrix=a.csv" + second), 2);
  expect_one_message("absent.npy: cannot read");

  EXPECT_EQ(run_on(1, "idem-cg", "--matrix=a.csv"), 0) << err;
  EXPECT_EQ(run_on(2, "idem-cg", "--matrix=a.csv"), 2);
  expect_one_message("runs on one rank, but was started on 2");
}

}  // namespace
}  // namespace idem::test
