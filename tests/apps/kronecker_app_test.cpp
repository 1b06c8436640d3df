#include "apps/app_test.hpp"

namespace idem::test {
namespace {

using testing::HasSubstr;

struct KroneckerApp : AppTest {
  KroneckerApp() : AppTest("idem-kronecker") {}

  /// Sends `signal` once the checkpoint has changed. The run is long enough to be still going.
  int run_until(const std::string& signal, const std::string& arguments) {
    folder.write("stop.sh",
                 "before=$(cat c.json 2>/dev/null); \"$@\" & while kill -0 $! && [ \"$(cat c.json 2>/dev/null)\" = "
                 "\"$before\" ]; do sleep 0.005; done\nkill -" +
                     signal + " $!; wait $!");
    return run(arguments, "sh stop.sh");
  }
};

TEST_F(KroneckerApp, AnswersQueries) {
  ASSERT_EQ(run("--lambda=10,6,2 --mu=10,8 --nu=11,7 --json"), 0) << err;
  EXPECT_EQ(json()["coefficient"], "3");
  ASSERT_EQ(run("--lambda=3,1 --mu=3,1 --table=t.csv --json"), 0) << err;
  EXPECT_EQ(folder.read("t.csv"), "nu,g\n4,1\n3 1,1\n2 2,1\n2 1 1,1\n");
}

TEST_F(KroneckerApp, WritesTables) {
  ASSERT_EQ(run("--n=3 --table=t.csv --characters=x.csv --partitions=p.csv --json"), 0) << err;
  EXPECT_THAT(err, HasSubstr("writing 5 coefficients"));
  EXPECT_EQ(folder.read("t.csv"),
            "lambda,mu,nu,g\n3,3,3,1\n3,2 1,2 1,1\n3,1 1 1,1 1 1,1\n2 1,2 1,2 1,1\n2 1,2 1,1 1 1,1\n");
  EXPECT_EQ(folder.read("x.csv"), "class,3,2 1,1 1 1\n3,1,-1,1\n2 1,1,0,-1\n1 1 1,1,2,1\n");
  EXPECT_EQ(folder.read("p.csv"), "number,partition\n0,3\n1,2 1\n2,1 1 1\n");
  ASSERT_EQ(run("--n=3 --table=t.npy"), 0) << err;
  EXPECT_EQ(folder.read("t.npy").substr(192 + 40), std::string("\1\0\1\0\2\0\1\0\0\0", 10));
}

TEST_F(KroneckerApp, RangesOfSlabsMerge) {
  ASSERT_EQ(run("--n=12 --slabs=1,10 --checkpoint=a.json --json"), 0) << err;
  EXPECT_EQ(json()["status"], "partial");
  ASSERT_EQ(run("--n=12 --slabs=21,40 --checkpoint=b.json"), 0) << err;
  for (int time = 0; time < 2; ++time) {
    ASSERT_EQ(run("--n=12 --merge=a.json,b.json --checkpoint=c.json --json"), 0) << err;
    EXPECT_EQ(json()["sum"], "1037191");
    expect_fingerprint("app.kronecker", json()["fingerprint"]);
  }
  ASSERT_EQ(run("--n=12 --slabs=5,15 --checkpoint=d.json"), 0) << err;
  EXPECT_EQ(run("--n=12 --merge=a.json,d.json"), 2);
  EXPECT_THAT(err, HasSubstr("d.json: slab 5 (counting from 1) would be counted twice"));
}

TEST_F(KroneckerApp, ResumesAfterASignalOrAKillOnAnotherBackEnd) {
  const std::string census =
      std::string(is_optimised ? "--n=19" : "--n=14") + " --checkpoint=c.json --checkpoint-interval=0 --json";
  const int code = run_until("TERM", census);
  EXPECT_EQ(code, json()["status"] == "interrupted" ? 1 : 0);
  const int saved = json()["slabs_done"];
  for (int time = 0; time < 3; ++time) run_until("KILL", census);
  ASSERT_EQ(run(census + " --slabs=1,1"), 0) << err;
  EXPECT_GE(json()["slabs_done"], std::min<int>(saved + 3, json()["slabs"]));
  ASSERT_EQ(run("--help"), 0) << err;
  const bool has_serial = out.find("serial") != std::string::npos;
  ASSERT_EQ(run(census + (has_serial ? " --backend=serial" : "")), 0) << err;
  EXPECT_EQ(json()["status"], "success");
}

TEST_F(KroneckerApp, OpensAVersionOneCheckpointAndLeavesABadOneAlone) {
  const std::string stored = R"(
{"census":{"histogram":[4396,1338,982,606,218,60,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,
0,0,0,0,0,0,0,0,0,0,0,0,0,0],"max":[23,0],"max_at":[8,10,15],"n":10,"nonzero":3204,"slabs":[[3,12]],
"squares":[373084,0,0],"sum":[10300,0]},"crc32":4118063744,"format":"idem-kronecker census",
"version":1})";
  folder.write("c.json", stored);
  ASSERT_EQ(run("--n=10 --checkpoint=c.json --json"), 0) << err;
  EXPECT_EQ(json()["sum"], "44777");
  const auto with = [&](const std::string& old_text, const std::string& new_text) {
    return std::string(stored).replace(stored.find(old_text), old_text.size(), new_text);
  };
  for (const auto& [text, n, cause] : {std::tuple{stored, "11", "for n = 10, not 11"},
                                       {with("\"nonzero\":", "\"nonzero\":1"), "10", "checksum does not match"},
                                       {with("\"version\":1", "\"version\":2"), "10", "has version 2"},
                                       {stored.substr(0, 100), "10", "damaged"},
                                       {"", "10", "damaged"}}) {
    folder.write("c.json", text);
    EXPECT_EQ(run(std::string("--checkpoint=c.json --n=") + n), 2);
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_EQ(folder.read("c.json"), text);
  }
}

TEST_F(KroneckerApp, BadInputNamesItsCause) {
  for (const auto& [arguments, cause] : {std::pair{"", "give --n=N"},
                                         {"--n=50", "from 1 to 42"},
                                         {"--lambda=3,-1 --mu=2", "positive integers"},
                                         {"--lambda=1,2 --mu=3", "do not rise"},
                                         {"--lambda=2,1 --mu=4", "add up to 3"},
                                         {"--n=10 --slabs=1,99", "from 1 to 22"},
                                         {"--n=5 --table=t.txt", ".csv or .npy"}}) {
    EXPECT_EQ(run(arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace idem::test
