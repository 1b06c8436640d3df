// Damages small files at random. A reader must return something consistent, or name the file in an error.
#include <idem/params.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

namespace idem::test {
namespace {

std::string damaged(std::string text, Random& random) {
  static constexpr std::array pieces{"\n",
                                     "\r",
                                     " ",
                                     "\t",
                                     ",",
                                     ";",
                                     "\"",
                                     "'",
                                     "%",
                                     "#",
                                     "-",
                                     ".",
                                     "e",
                                     "0",
                                     "1",
                                     "77",
                                     "(",
                                     ")",
                                     ":",
                                     "<",
                                     ">",
                                     "[",
                                     "&a ",
                                     "*a",
                                     "nan",
                                     "1e999",
                                     "-1",
                                     "4294967297",
                                     "99999999999999999999",
                                     "\xFF\xFE",
                                     "\xEF\xBB\xBF"};
  for (auto edits = 1 + random.below(4); edits > 0; --edits) {
    const auto at = static_cast<std::size_t>(random.below(std::ssize(text) + 1));
    const std::int64_t kind = random.below(8);
    if (kind < 4) text.replace(at, random.below(3), pieces[random.below(pieces.size())]);
    if (kind == 4) text.replace(at, 1, 1, static_cast<char>(random.below(256)));
    if (kind == 5) text.erase(at, random.below(12));
    if (kind == 6) text.insert(at, text.substr(random.below(std::ssize(text) + 1), random.below(30)));
    if (kind == 7 && random.below(4) == 0) text.resize(at);
  }
  return text;
}

/// IDEM_FUZZ_TRIALS asks for a longer run.
void fuzz(const std::string& name, const std::string& sample, const std::function<void(const Path&)>& read) {
  const ScratchFolder folder;
  read(folder.write(name, sample));
  const char* const asked = std::getenv("IDEM_FUZZ_TRIALS");
  Random random(sample.size());
  for (long trials = asked != nullptr ? std::stol(asked) : 300; trials > 0; --trials) {
    const std::string text = damaged(sample, random);
    const std::string error = message_of([&] { read(folder.write(name, text)); });
    ASSERT_TRUE(error.empty() || error.find(name) != std::string::npos)
        << error << " for " << testing::PrintToString(text);
  }
}

void read_dense(const Path& path) {
  const io::Array array = io::read_array(path);
  ASSERT_EQ(std::accumulate(array.shape.begin(), array.shape.end(), std::int64_t{1}, std::multiplies()),
            std::ssize(array.values));
}

void read_rows(const Path& path) {
  // This refuses a matrix of millions of rows, which would only be slow.
  const io::SparseMatrix a = io::read_sparse(path, 1 << 20);
  ASSERT_EQ(std::ssize(a.offsets), a.rows + 1);
  ASSERT_TRUE(std::ranges::is_sorted(a.offsets));
  ASSERT_EQ(a.offsets.back(), std::ssize(a.values));
  for (const int column : a.indices) ASSERT_TRUE(column >= 0 && column < a.columns);
}

TEST(Fuzz, MatrixMarket) {
  fuzz("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 4\n1 1 2.5\n2 1 -1\n3 3 1e2\n3 2 7\n",
       read_rows);
  fuzz("a.mtx", "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n", read_rows);
  fuzz("a.mtx", "%%MatrixMarket matrix array integer general\n2 2\n1\n2\n3\n4\n", read_dense);
}

TEST(Fuzz, Csv) {
  fuzz("a.csv", "title\n\"\",\"a\",\"b\"\n\"1\",1.5,2\n\"2\",-3e2,4\n", read_dense);
  fuzz("a.csv", "x;y\r\n1,5;2\r\n# note\r\n3;4,25;;\r\n", read_dense);
}

TEST(Fuzz, Npy) {
  const ScratchFolder folder;
  io::write_array(folder / "a.npy", {{2, 3}, {1, 2, 3, 4, 5, 6}});
  fuzz("a.npy", folder.read("a.npy"), read_dense);
  fuzz("a.npy", folder.read("a.npy"), read_rows);
}

TEST(Fuzz, ParameterLists) {
  const auto read = [](const Path& path) { params::read_list(path); };
  // A newer yaml-cpp notices the comma itself.
  EXPECT_THAT(message_of([&] { read(ScratchFolder().write("a.yaml", ",Size: 3\n")); }),
              testing::ContainsRegex("a.yaml:1: (a stray ','|.* flow indicator)"));
  fuzz("a.yaml", "Solver:\n  Convergence Tolerance: 1e-6  # note\n  Blocks: [1, 2]\n  Matrix: \"a b.mtx\"\n", read);
  fuzz("a.xml",
       "<ParameterList name=\"s\">\n<Parameter name=\"Size\" type=\"int\" value=\"3\"/>\n<!-- note "
       "-->\n</ParameterList>\n",
       read);
}

}  // namespace
}  // namespace idem::test
