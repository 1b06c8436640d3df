#include "apps/app_test.hpp"
#include "eigen/problems.hpp"

#include <cmath>

namespace idem::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using Shape = std::vector<std::int64_t>;

struct EigenApp : AppTest {
  EigenApp() : AppTest("idem-eigen") {}
};

TEST_F(EigenApp, SolvesOneMatrixFromARowAndAColumn) {
  folder.write("d.csv", "2,2,2\n");
  folder.write("e.csv", "coupling\n-1\n-1\n");
  ASSERT_EQ(run("--diagonal=d.csv --off-diagonal=e.csv --eigenvalues=w.npy --eigenvectors=q.csv --json"), 0) << err;
  EXPECT_EQ(json()["status"], "success");
  EXPECT_EQ(json()["failed"], 0);
  EXPECT_EQ(io::read_array(folder / "w.npy").shape, Shape{3});
  EXPECT_THAT(values("w.npy"), Pointwise(DoubleNear(1e-15), {2 - M_SQRT2, 2.0, 2 + M_SQRT2}));
  const Values q = values("q.csv");
  EXPECT_THAT((Values{q[0], q[3], q[6]}), Pointwise(DoubleNear(1e-15), {0.5, M_SQRT1_2, 0.5}));
}

TEST_F(EigenApp, SolvesAFloatBatchInFloatAndReportsTheItemThatFails) {
  const auto narrow = io::Precision::float32;
  io::write_array(folder / "d.npy", {{3, 2}, {1, 1, NAN, 0, 5, 3}, narrow});
  io::write_array(folder / "e.npy", {{3, 1}, {2, 1, 0}, narrow});
  ASSERT_EQ(run("--diagonal=d.npy --off-diagonal=e.npy --eigenvalues=w.npy --eigenvectors=q.npy --json"), 1) << err;
  EXPECT_EQ(json()["status"], "non_finite");
  EXPECT_EQ(json()["failed"], 1);
  EXPECT_EQ(json()["first_failed"], 2);
  const io::Array vectors = io::read_array(folder / "q.npy");
  EXPECT_EQ(vectors.shape, (Shape{3, 2, 2}));
  EXPECT_EQ(vectors.precision, narrow);
  EXPECT_THAT(values("w.npy"), Pointwise(testing::NanSensitiveDoubleEq(), Values{-1, 3, NAN, NAN, 3, 5}));
}

TEST_F(EigenApp, SolvesARankOneUpdateFromAList) {
  Random random(81);
  const EigenProblem problem{random.uniforms(30), random.uniforms(30), -0.25};
  io::write_array(folder / "d.mtx", {{30}, problem.diagonal});
  io::write_array(folder / "z.npy", {{30}, problem.other});
  folder.write("list.yaml", "Diagonal: d.mtx\nUpdate: z.npy\nRho: -0.25\nEigenvalues: w.csv\nEigenvectors: q.npy\n");
  ASSERT_EQ(run("list.yaml"), 0) << err;
  EigenSolution solution{values("w.csv"), {}};
  const Values by_rows = values("q.npy");
  for (int k = 0; k < 900; ++k) solution.vectors.push_back(by_rows[k % 30 * 30 + k / 30]);
  expect_accurate(problem, solution, 0x1p-52);
}

TEST_F(EigenApp, SolvesDenseMatricesAndRefusesOneThatIsNotSymmetric) {
  folder.write("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 2\n");
  ASSERT_EQ(run("--matrix=a.mtx --eigenvalues=w.csv --eigenvectors=q.csv"), 0) << err;
  EXPECT_THAT(values("w.csv"), Pointwise(DoubleNear(1e-15), {1, 3}));
  EXPECT_NEAR(values("q.csv")[3], M_SQRT1_2, 1e-15);
  io::write_array(folder / "b.npy", {{2, 2, 2}, {1, 1 + 1e-12, 1, 1, 1, 2, 3, 4}});
  EXPECT_EQ(run("--matrix=b.npy"), 2);
  EXPECT_THAT(err,
              HasSubstr("matrix 2 is not symmetric: row 2, column 1 (counting from 1) is 3, but row 1, column 2 is 2"));
}

TEST_F(EigenApp, BadInputNamesItsCauseAndWritesNothing) {
  folder.write("d.csv", "1\n2\n3\n");
  folder.write("batch.csv", "1,2,3\n4,5,6\n");
  io::write_array(folder / "f.npy", {{2}, {1, 2}, io::Precision::float32});
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--diagonal=d.csv", "either --off-diagonal=FILE or --update=FILE"},
           {"--diagonal=d.csv --off-diagonal=d.csv", "a diagonal of shape (3) needs (2)"},
           {"--diagonal=d.csv --off-diagonal=d.csv --rho=2", "--rho needs --update"},
           {"--diagonal=d.csv --update=d.csv --rho=big", "big"},
           {"--diagonal=f.npy --update=f.npy --rho=1e100", "float32 cannot hold"},
           {"--diagonal=d.csv --update=d.csv --eigenvectors=d.csv", "would overwrite"},
           {"--diagonal=batch.csv --update=batch.csv --eigenvectors=q.csv", "need .npy"}}) {
    EXPECT_EQ(run(arguments + " --eigenvalues=w.npy"), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(folder / "w.npy"));
  }
}

}  // namespace
}  // namespace idem::test
