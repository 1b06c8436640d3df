#include <idem/identifiability.hpp>

#include "fit/tables.hpp"

#include <algorithm>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Identify);

using Table = std::vector<std::array<int, 3>>;

/// Five blocks: one with a repeat and a zero column, one partly aliased, one wholly, one with a column that lives only
/// in rows of weight zero, and one that is whole.
struct AliasedModel {
  std::vector<int> widths{4, 3, 2, 3, 2};
  Numbers x;
  Values weights = Values(60, 0.5);

  explicit AliasedModel(Random& random) : x(random_table(random, 60, 14)) {
    std::fill_n(weights.begin(), 10, 0);
    x.set_column(1, [&](int i) { return x(i, 0); });
    x.set_column(2, [](int) { return 0; });
    x.set_column(6, [&](int i) { return x(i, 0) - 0.3 * x(i, 4); });
    x.set_column(7, [&](int i) { return x(i, 3) + x(i, 5); });
    x.set_column(8, [&](int i) { return x(i, 4) / 3; });
    x.set_column(10, [&](int i) { return x(i, 9) + (i < 10 ? x(i, 10) : 0); });
  }

  template <class Exec>
  Identifiability<Exec> analyse(const IdentifiabilityOptions& options = {}) const {
    return identify(Exec(), place<Exec>(inner_product(x, x)), place<Exec>(inner_product(x, x, weights)), widths,
                    options);
  }

  Numbers times(const Numbers& coefficients) const {
    Numbers by_columns{x.columns, x.rows};
    for (int i = 0; i < x.rows; ++i) by_columns.set_column(i, [&](int j) { return x(i, j); });
    return inner_product(by_columns, coefficients);
  }
};

template <class Exec>
Table table_of(const Identifiability<Exec>& found) {
  Table table;
  for (const BlockRank& block : found.blocks)
    table.push_back({block.rank, block.lost_to_design, block.lost_to_weights});
  return table;
}

const Table expected{{2, 2, 0}, {2, 1, 0}, {0, 2, 0}, {2, 0, 1}, {2, 0, 0}};

TYPED_TEST(Identify, FindsEachLossAndItsCause) {
  Random random(111);
  const AliasedModel model(random);
  const auto found = model.analyse<TypeParam>();
  ASSERT_EQ(table_of(found), expected);
  const Numbers basis = fetch(found.basis), unseen = model.times(fetch(found.null_vectors));
  const Numbers plain = inner_product(unseen, unseen), weighted = inner_product(unseen, unseen, model.weights);
  ASSERT_EQ(found.dropped.size(), 6);
  for (int k = 0; k < 6; ++k) {
    EXPECT_LT(weighted(k, k), 1e-24);
    EXPECT_EQ(plain(k, k) > 1e-24, found.dropped[k].cause == LostTo::weights);
  }
  EXPECT_EQ(found.dropped.back().block, 3);
  EXPECT_EQ((Values{basis(12, 6), basis(13, 6), basis(12, 7), basis(13, 7), basis(0, 7)}), (Values{1, 0, 0, 1, 0}));

  // Elimination meets no small pivot in what is kept.
  const Numbers kept = model.times(basis);
  Numbers gram = inner_product(kept, kept, model.weights);
  for (int k = 0; k < found.rank(); ++k) {
    EXPECT_GT(gram(k, k), 0.1);
    for (int j = k + 1; j < found.rank(); ++j)
      gram.set_column(j, [&, factor = gram(k, j) / gram(k, k)](int i) { return gram(i, j) - factor * gram(i, k); });
  }
  expect_fingerprint("identify", Fingerprint().add(basis.values).add(fetch(found.null_vectors).values).hex());
}

TYPED_TEST(Identify, RescalingColumnsOrWeightsNeverChangesARank) {
  Random random(112);
  for (int trial = 0; trial < 20; ++trial) {
    AliasedModel model(random);
    const auto scale = [&] { return std::ldexp(random.uniform(), static_cast<int>(random.below(400)) - 200); };
    for (int j = 0; j < 14; ++j) model.x.set_column(j, [&, factor = scale()](int i) { return factor * model.x(i, j); });
    std::replace(model.weights.begin(), model.weights.end(), 0.5, std::abs(scale()));
    EXPECT_EQ(table_of(model.analyse<TypeParam>()), expected);
  }
}

TYPED_TEST(Identify, PriorityDecidesWhoKeepsASharedDirection) {
  Random random(113);
  const Table reversed{{0, 4, 0}, {2, 1, 0}, {2, 0, 0}, {2, 0, 1}, {2, 0, 0}};
  EXPECT_EQ(table_of(AliasedModel(random).analyse<TypeParam>({.priority = {4, 3, 2, 1, 0}})), reversed);
}

TYPED_TEST(Identify, BadGramsAreAStatusAndMisuseThrows) {
  const TypeParam exec;
  const auto good = place<TypeParam>({2, 2, {1, NAN, 0, 1}}), indefinite = place<TypeParam>({2, 2, {0, 1, 1, 0}});
  EXPECT_EQ(identify(exec, good, {}, {0, 2}).rank(), 2);
  EXPECT_EQ(table_of(identify(exec, good, place<TypeParam>({2, 2}), {2})), (Table{{0, 0, 2}}));
  EXPECT_EQ(identify(exec, good, indefinite, {1, 1}).status, IdentifiabilityStatus::indefinite_weights);
  EXPECT_EQ(identify(exec, indefinite, good, {2}).status, IdentifiabilityStatus::indefinite_design);
  EXPECT_EQ(identify(exec, place<TypeParam>({1, 1, {NAN}}), {}, {1}).status, IdentifiabilityStatus::non_finite);
  EXPECT_THAT(message_of([&] { identify(exec, good, good, {3}); }),
              HasSubstr("add up to 3, but a Gram matrix is 2 by 2"));
  EXPECT_THAT(message_of([&] { identify(exec, good, good, {1, 1}, {.priority = {0, 0}}); }),
              HasSubstr("each block from 0 to 1 once"));
}

}  // namespace
}  // namespace idem::test
