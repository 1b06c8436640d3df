#include "apps/app_test.hpp"
#include "gram/model.hpp"

namespace idem::test {
namespace {

using testing::HasSubstr;

struct GramApp : AppTest {
  GramApp() : AppTest("idem-gram") {
    folder.write("x.csv", "one,age\r\n1,2\r\n1,3\r\n1,5\r\n");
    folder.write("w.csv", "1\n2\n-1\n");
  }
};

TEST_F(GramApp, WeighsATable) {
  folder.write("y.csv", "y\n1\n0\n2\n");
  ASSERT_EQ(run("--design=x.csv --weights=w.csv --response=y.csv --weighted-gram=g.csv --structural-gram=s.npy "
                "--moments=m.mtx --json"),
            0)
      << err;
  EXPECT_EQ(values("g.csv"), (Values{2, 3, 3, -3}));
  EXPECT_EQ(values("s.npy"), (Values{3, 10, 10, 38}));
  EXPECT_EQ(values("m.mtx"), (Values{-1, -8}));
  for (const char* key : {"status", "backend", "fingerprint", "setup_ms", "solve_ms"})
    EXPECT_TRUE(json().contains(key)) << key;
}

TEST_F(GramApp, FitsALineWithAndWithoutAPenalty) {
  folder.write("y.csv", "height\n5\n7\n11\n");
  ASSERT_EQ(run("--design=x.csv --response=y.csv --coefficients=b.npy --standard-errors=e.csv --json"), 0) << err;
  EXPECT_EQ(values("b.npy"), (Values{1, 2}));
  EXPECT_THAT(values("e.csv"), testing::Each(testing::Lt(1e-14)));
  EXPECT_EQ(json()["rank"], 2);
  folder.write("s.csv", "0,0\n0,1e30\n");
  ASSERT_EQ(run("--design=x.csv --response=y.csv --penalty=s.csv --coefficients=b.npy"), 0) << err;
  EXPECT_NEAR(values("b.npy")[0], 23.0 / 3, 1e-14);
  EXPECT_EQ(run("--design=x.csv --weights=w.csv --response=y.csv --coefficients=c.npy --json"), 1);
  EXPECT_EQ(json()["status"], "negative_weight");
  EXPECT_FALSE(std::filesystem::exists(folder / "c.npy"));
}

TEST_F(GramApp, FitsChannelsUnderTheirWeightMatrices) {
  io::write_array(folder / "x.npy", {{2, 2, 1}, {1, 2, 3, -1}});
  io::write_array(folder / "y.npy", {{2, 2}, {2, 1, 0, 4}});
  io::write_array(folder / "h.npy", {{2, 3}, {2, 1, 3, 1, -2, 4}});
  ASSERT_EQ(
      run("--design=x.npy --weights=h.npy --response=y.npy --coefficients=b.npy --weighted-gram=g.npy --moments=m.npy"),
      0)
      << err;
  EXPECT_NEAR(values("b.npy")[0], values("m.npy")[0] / values("g.npy")[0], 1e-15);
  io::write_array(folder / "h.npy", {{2, 3}, {2, 1, 3, 1, -2, 3}});
  EXPECT_EQ(run("--design=x.npy --weights=h.npy --response=y.npy --coefficients=b.npy"), 1);
}

TEST_F(GramApp, PrintsTheRankTable) {
  folder.write("groups.csv", "one,a,b\n1,1,0\n1,0,1\n1,0,1\n");
  ASSERT_EQ(run("--design=groups.csv --blocks=1,2 --basis=t.npy --json"), 0) << err;
  EXPECT_EQ(json()["rank"], 2);
  EXPECT_EQ(json()["blocks"][1]["lost_to_design"], 1);
  EXPECT_EQ(io::read_array(folder / "t.npy").shape, (std::vector<std::int64_t>{3, 2}));
  EXPECT_EQ(values("t.npy")[1], 0);
  ASSERT_EQ(run("--design=groups.csv --blocks=1,2 --basis=t.npy"), 0) << err;
  EXPECT_THAT(out, HasSubstr("2      2     1               1                0"));
}

TEST_F(GramApp, TakesChannelsBlocksAndAPair) {
  Model model(21, 4, 333, {{14}});
  io::write_array(folder / "x.npy", {{4, 333, 14}, model.design});
  io::write_array(folder / "h.npy", {{333, 10}, model.weights});
  folder.write("list.yaml", "Design: x.npy\nWeights: h.npy\nBlocks: [3, 11]\nWeighted Gram: g.npy\n");
  ASSERT_EQ(run("list.yaml --json"), 0) << err;
  EXPECT_LE(model.error(true, values("g.npy"), 0, 0, 14), 1e-14);
  expect_fingerprint("app.gram", json()["fingerprint"]);
  ASSERT_EQ(run("list.yaml --pair=2,1"), 0) << err;
  EXPECT_EQ(io::read_array(folder / "g.npy").shape, (std::vector<std::int64_t>{11, 3}));
  EXPECT_LE(model.error(true, values("g.npy"), 3, 0, 3), 1e-14);

  io::write_array(folder / "h.npy", {{333}, Values(333, 1)});
  ASSERT_EQ(run("list.yaml"), 0) << err;
  EXPECT_LE(model.error(false, values("g.npy"), 0, 0, 14), 1e-14);
}

TEST_F(GramApp, OverflowIsNotSuccess) {
  folder.write("x.csv", "1e200\n");
  EXPECT_EQ(run("--design=x.csv --json"), 1);
  EXPECT_EQ(json()["status"], "overflow");
}

TEST_F(GramApp, BadInputNamesItsCause) {
  folder.write("gap.csv", "a,b\n1,2\n3,nan\n");
  folder.write("short.csv", "1\n2\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "give --design"},
      {"--design=gap.csv", "gap.csv:3: 'nan' is not finite (row 2, column 2)"},
      {"--design=x.csv --weights=short.csv", "one weight for each of its 3 rows"},
      {"--design=x.csv --response=short.csv", "the design has 3 rows"},
      {"--design=x.csv --blocks=1,2", "add up to 3, but x.csv has 2 columns"},
      {"--design=x.csv --blocks=1,x", "positive integers"},
      {"--design=x.csv --blocks=1,1 --pair=1,3", "names block 3"},
      {"--design=x.csv --moments=m.csv", "needs --response"},
      {"--design=x.csv --weighted-gram=./x.csv", "would overwrite an input"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace idem::test
