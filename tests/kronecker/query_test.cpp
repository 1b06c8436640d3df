#include <idem/kronecker.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <numeric>

namespace idem::test {
namespace {

using testing::HasSubstr;

/// By the hook length formula, for n ≤ 33.
Int128 dimension(const Partition& lambda) {
  Int128 hooks = 1, factorial = 1, cells = 0;
  for (int i = 0; i < std::ssize(lambda); ++i) {
    for (int j = 0; j < lambda[i]; ++j) {
      hooks *= lambda[i] - j + std::count_if(lambda.begin() + i + 1, lambda.end(), [&](int part) { return part > j; });
      factorial *= ++cells;
    }
  }
  return factorial / hooks;
}

TEST(KroneckerQuery, GivesPublishedValues) {
  EXPECT_EQ(to_string(kronecker_coefficient({10, 6, 2}, {10, 8}, {11, 7})), "3");
  const Partition top{7, 5, 3, 2, 2, 1};
  EXPECT_EQ(to_string(kronecker_coefficient(top, top, top)), "6408361");
  if (!is_optimised) return;
  EXPECT_EQ(to_string(kronecker_coefficient({15, 10, 9, 4, 3, 2}, {21, 14, 8}, {27, 16})), "148");
  const Partition block{6, 6, 6, 6, 6, 5, 5};
  EXPECT_EQ(to_string(kronecker_coefficient(block, block, block)), "105927325");
}

TEST(KroneckerQuery, ADecompositionHasTheDimensionOfTheProduct) {
  Random random(121);
  for (const int n : {1, 2, 5, 9, 14, 21, is_optimised ? 33 : 22}) {
    const std::vector<Partition> all = partitions_of(n);
    const auto pick = [&] { return random.below(std::ssize(all)); };
    const Partition &lambda = all[pick()], &mu = all[pick()];
    const std::vector<Int128> g = kronecker_decomposition(lambda, mu);
    Int128 total = 0;
    for (std::size_t k = 0; k < all.size(); ++k) total += g[k] * dimension(all[k]);
    EXPECT_EQ(to_string(total), to_string(dimension(lambda) * dimension(mu)));
    const std::int64_t nu = pick();
    EXPECT_EQ(to_string(kronecker_coefficient(all[nu], mu, lambda)), to_string(g[nu]));
  }
}

TEST(KroneckerQuery, PartitionsAreInReverseLexicographicOrder) {
  EXPECT_EQ(partitions_of(4), (std::vector<Partition>{{4}, {3, 1}, {2, 2}, {2, 1, 1}, {1, 1, 1, 1}}));
  EXPECT_EQ(partitions_of(30).size(), 5604);
  EXPECT_EQ(to_string(-(Int128{1} << 100)), "-1267650600228229401496703205376");
}

TEST(KroneckerQuery, BadPartitionsAreNamed) {
  EXPECT_THAT(message_of([] { kronecker_decomposition({2, 1}, {1, 2}); }), HasSubstr("mu is (1,2)"));
  EXPECT_THAT(message_of([] { kronecker_decomposition({4, -1}, {3}); }), HasSubstr("lambda is (4,-1)"));
  EXPECT_THAT(message_of([] { kronecker_coefficient({3}, {3}, {4}); }), HasSubstr("add up to 3, but those of nu to 4"));
  EXPECT_THAT(message_of([] { kronecker_decomposition({57}, {57}); }), HasSubstr("from 1 to 56"));
}

}  // namespace
}  // namespace idem::test
