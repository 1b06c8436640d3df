#include <idem/kronecker_census.hpp>

#include "support/tools.hpp"

#include <algorithm>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Kronecker);

TYPED_TEST(Kronecker, CharactersAreOrthogonal) {
  const CharacterTable<TypeParam> table(TypeParam(), 20);
  const std::vector<Partition> classes = partitions_of(20);
  std::int64_t zeros = 0;
  std::vector<Int128> before(classes.size());
  for (int rho = 0; rho < std::ssize(classes); ++rho) {
    const std::vector<Int128> column = table.characters_at(rho);
    Int128 z = 1, squares = 0, overlap = 0;
    for (auto part = classes[rho].begin(); part != classes[rho].end(); ++part)
      z *= *part * std::count(classes[rho].begin(), part + 1, *part);
    for (std::size_t k = 0; k < column.size(); ++k) squares += column[k] * column[k], overlap += column[k] * before[k];
    ASSERT_TRUE(squares == z && overlap == 0 && column.front() == 1) << to_string(classes[rho]);
    zeros += std::count(column.begin(), column.end(), 0);
    before = column;
  }
  EXPECT_EQ(zeros, 155176);
}

TYPED_TEST(Kronecker, TheCensusHasTheKnownFigures) {
  struct Known {
    int n;
    std::int64_t nonzero, sum, max;
    Partition at;
  };
  for (const Known& known : {Known{1, 1, 1, 1, {1}},
                             {2, 2, 2, 1, {2}},
                             {10, 7396, 44777, 117, {4, 3, 2, 1}},
                             {12, 48743, 1037191, 945, {5, 3, 2, 1, 1}},
                             {16, 1495311, 812440641, 72973, {6, 4, 3, 2, 1}},
                             {20, 32672202, 933228381719, 6408361, {7, 5, 3, 2, 2, 1}}}) {
    if (known.n > 12 && !is_optimised) continue;
    KroneckerCensus<TypeParam> engine(TypeParam(), known.n);
    const Census census = engine.run(0, engine.slabs());
    EXPECT_TRUE(census.is_complete() && census.passes_check());
    EXPECT_EQ(census.nonzero, known.nonzero);
    EXPECT_EQ(to_string(census.sum), std::to_string(known.sum));
    EXPECT_EQ(to_string(census.max), std::to_string(known.max));
    const std::vector<Partition> all = partitions_of(known.n);
    for (const int number : census.max_at) EXPECT_EQ(all[number], known.at);
    const std::int64_t count = std::ssize(all);
    EXPECT_EQ(census.nonzero + census.histogram[0], count * (count + 1) * (count + 2) / 6);
  }
}

TYPED_TEST(Kronecker, NeitherTheHeavyClassesNorTheCutChangeACensus) {
  KroneckerCensus<TypeParam> plain(TypeParam(), 13);
  const Census whole = plain.run(0, plain.slabs());
  for (const double budget : {0.0, 1e-13}) {
    KroneckerCensus<TypeParam> engine(TypeParam(), 13, {budget});
    Census census = engine.run(17, engine.slabs());
    EXPECT_FALSE(census.is_complete() || census.passes_check());
    expect_no_allocation_and_labelled_kernels([&] { census.merge(engine.run(0, 17)); });
    EXPECT_TRUE(census == whole);
    EXPECT_THAT(message_of([&] { census.merge(engine.run(3, 5)); }),
                HasSubstr("slab 4 (counting from 1) would be counted twice"));
  }
  EXPECT_THAT(message_of([&] { plain.run(5, 1000); }), HasSubstr("[5, 1000) is not within the 52 slabs"));
  EXPECT_THAT(message_of([&] { KroneckerCensus<TypeParam>(TypeParam(), 43); }), HasSubstr("from 1 to 42"));
}

TYPED_TEST(Kronecker, TheListAgreesWithTheModularQueries) {
  const std::vector<Partition> all = partitions_of(8);
  std::size_t pairs = 0;
  KroneckerCensus<TypeParam>(TypeParam(), 8).each_coefficient([&](int i, int j, std::span<const Int128> g) {
    const std::vector<Int128> expected = kronecker_decomposition(all[i], all[j]);
    EXPECT_TRUE(std::equal(g.begin(), g.end(), expected.begin() + j, expected.end())) << i << ' ' << j;
    ++pairs;
  });
  EXPECT_EQ(pairs, all.size() * (all.size() + 1) / 2);
}

}  // namespace
}  // namespace idem::test
