#include "gram/placed_model.hpp"
#include "support/tools.hpp"

#include <algorithm>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Gram);

constexpr double bound = 50 * std::numeric_limits<double>::epsilon();

Values transposed(const Values& matrix, std::size_t columns) {
  Values result(matrix.size());
  for (std::size_t k = 0; k < matrix.size(); ++k)
    result[k % columns * (matrix.size() / columns) + k / columns] = matrix[k];
  return result;
}

void expect_right(const Model& model, const BothGrams& grams) {
  EXPECT_LE(model.error(true, grams.first, 0, 0, model.columns), bound);
  EXPECT_LE(model.error(false, grams.second, 0, 0, model.columns), bound);
  EXPECT_TRUE(grams.first == transposed(grams.first, model.columns));
  EXPECT_TRUE(grams.second == transposed(grams.second, model.columns));
}

template <class Exec>
BothGrams each_alone(const Model& model) {
  const PlacedModel<double, Exec> placed(model, Layout::by_columns);
  const Result<double, Exec> weighted(model.columns, model.columns), structural(model.columns, model.columns);
  assemble_gram(Exec(), placed.design(), placed.weights(), {.weighted = weighted.view});
  assemble_gram(Exec(), placed.design(), {}, {.structural = structural.view});
  return {weighted.values(), structural.values()};
}

std::vector<Model> varied_models() {
  std::vector<Model> models;
  for (int channels = 1; channels <= 8; ++channels) {
    models.emplace_back(channels, channels, 300 + channels, std::vector<Block>{{5 + 7 * channels}});
    models.emplace_back(channels, channels, 70,
                        std::vector<Block>{{30, 0x11}, {1}, {0}, {17, 0xFB}, {21 + channels, 1U << channels / 2}});
  }
  for (const int channels : {1, 2, 4, 8})
    models.emplace_back(9, channels, 600 / channels / 2 * 2, std::vector<Block>{{130}, {64}});
  for (int columns = 65; columns < 180; columns += 16)
    models.emplace_back(columns, 3 - columns % 3 + columns / 150, 20, std::vector<Block>{{columns}});
  models.emplace_back(10, 4, 9, std::vector<Block>{{290}});
  return models;
}

TYPED_TEST(Gram, MatchesTheDefinitionWithTheSameBitsInEveryLayout) {
  Fingerprint fingerprint;
  for (const Model& model : varied_models()) {
    SCOPED_TRACE(detail::concatenate(model.channels, " channels, ", model.columns, " columns"));
    const BothGrams grams = grams_of<double, TypeParam>(model);
    expect_right(model, grams);
    EXPECT_TRUE((grams_of<double, TypeParam>(model, Layout::by_columns) == grams));
    EXPECT_TRUE((grams_of<double, TypeParam>(model, Layout::scattered) == grams));
    EXPECT_TRUE((each_alone<TypeParam>(model) == grams));
    const BothGrams rounded{rounded_to<float>(grams.first), rounded_to<float>(grams.second)};
    EXPECT_TRUE(
        (grams_of<float, TypeParam>(model, model.channels % 4 == 0 ? Layout::by_columns : Layout::by_rows) == rounded));
    fingerprint.add(grams.first).add(grams.second);
  }
  expect_fingerprint("gram.varied", fingerprint.hex());
}

// These have more panels than lanes, so each lane carries its sum on.
TYPED_TEST(Gram, HowRowsAreCutChangesNoBit) {
  Random random(42);
  Fingerprint fingerprint;
  for (const Model& model : {Model(11, 8, 104'001, {{2, 0x81}}), Model(12, 1, 777, {{19}})}) {
    const BothGrams grams = grams_of<double, TypeParam>(model);
    expect_right(model, grams);
    std::vector<int> cuts{0, 0, 1, 2, 256, 512, model.rows};
    for (int k = 0; k < 6; ++k) cuts.push_back(static_cast<int>(random.below(model.rows)));
    std::ranges::sort(cuts);
    EXPECT_TRUE((grams_of<double, TypeParam>(model, Layout::by_columns, cuts) == grams));
    fingerprint.add(grams.first).add(grams.second);
  }
  expect_fingerprint("gram.long", fingerprint.hex());
}

TYPED_TEST(Gram, WideModelsCarryTheirSumsToo) {
  if (!std::is_same_v<TypeParam, Kokkos::DefaultExecutionSpace> || !is_optimised)
    GTEST_SKIP() << "it takes too long here";
  const Model model(13, 4, 3000, {{520}});
  const BothGrams grams = grams_of<double, TypeParam>(model);
  EXPECT_LE(model.error(true, Values(grams.first.end() - 520, grams.first.end()), 519, 0, 520), bound);
  EXPECT_TRUE((grams_of<double, TypeParam>(model, Layout::by_columns, {0, 1001, 2900, 3000}) == grams));
  expect_fingerprint("gram.wide", Fingerprint().add(grams.first).add(grams.second).hex());
}

// Equal terms round the same way every time, which is the worst case for a long chain.
TYPED_TEST(Gram, ConstantColumnsStayAccurate) {
  const int rows = 3'000'000;
  const Values constants = Random(43).uniforms(6);
  const auto memory = upload<double>(TypeParam(), constants);
  using Repeated = typename PlacedModel<double, TypeParam>::View;
  const Result<double, TypeParam> gram(5, 5);
  const int n = is_optimised ? rows : rows / 100;
  assemble_gram(TypeParam(), Repeated(memory.data(), Kokkos::LayoutStride(n, 0, 5, 1)),
                Repeated(memory.data() + 5, Kokkos::LayoutStride(n, 0, 1, 1)), {.weighted = gram.view});
  const Values values = gram.values();
  for (int entry = 0; entry < 25; ++entry) {
    const long double exact = 1.0L * n * constants[entry / 5] * constants[5] * constants[entry % 5];
    EXPECT_LE(std::abs(values[entry] / exact - 1), bound);
  }
}

TYPED_TEST(Gram, TheStructuralGramHasEqualChannelsOnly) {
  Model model(0, 2, 1, {{1}});
  model.design = {1, 1};
  model.weights = {1, 1, 1};
  EXPECT_EQ((grams_of<double, TypeParam>(model)), (BothGrams{{4}, {2}}));
  EXPECT_EQ((grams_of<double, TypeParam>(Model(0, 2, 0, {{1}}))), (BothGrams{{0}, {0}}));
}

TYPED_TEST(Gram, AbsentMeansZeroAndItsWeightsAreNotRead) {
  Model model(14, 3, 200, {{20, 1}, {40, 4}, {9, 5}});
  Model filled = model;
  for (Block& block : filled.blocks) block.channels = 7;
  for (int row = 0; row < model.rows; ++row) model.weights[6 * row + 1] = model.weights[6 * row + 3] = NAN;
  EXPECT_TRUE((grams_of<double, TypeParam>(model) == grams_of<double, TypeParam>(filled)));
}

TYPED_TEST(Gram, ANotANumberStaysInItsRowAndColumn) {
  Model model(15, 4, 100, {{20}, {70, 2}});
  model.design[50 * model.columns + 3] = NAN;
  const auto [weighted, structural] = grams_of<double, TypeParam>(model);
  for (int entry = 0; entry < std::ssize(weighted); ++entry)
    ASSERT_EQ(std::isnan(weighted[entry]), entry / model.columns == 3 || entry % model.columns == 3) << entry;
  expect_fingerprint("gram.nan", Fingerprint().add(weighted).add(structural).hex());
}

TYPED_TEST(Gram, APairOfBlocksIsTheirRectangle) {
  const Model model(16, 4, 150, {{5, 3}, {130}, {70}, {5, 6}});
  const PlacedModel<double, TypeParam> placed(model, Layout::by_columns);
  const std::array first{0, 5, 135, 205};
  const auto rectangle = [&](int a, int b) {
    const int width = model.blocks[b].width;
    const Result<double, TypeParam> weighted(model.blocks[a].width, width), structural(model.blocks[a].width, width);
    assemble_gram(TypeParam(), placed.design(), placed.weights(), {weighted.view, structural.view},
                  {.block_pair = {{a, b}}});
    EXPECT_LE(model.error(true, weighted.values(), first[a], first[b], width), bound);
    EXPECT_LE(model.error(false, structural.values(), first[a], first[b], width), bound);
    return weighted.values();
  };
  for (const auto& [a, b] : {std::pair(0, 1), {0, 3}, {1, 2}, {2, 2}})
    EXPECT_TRUE(transposed(rectangle(a, b), model.blocks[b].width) == rectangle(b, a));
}

TYPED_TEST(Gram, GivesMomentsWithAndWithoutWeights) {
  const Model model(17, 1, 1000, {{64}, {2}});
  const PlacedModel<double, TypeParam> placed(model, Layout::by_rows);
  const auto design = placed.design(0, model.rows, true);
  const Result<double, TypeParam> weighted(64, 64), moments(64, 2);
  GramAssembler gram(TypeParam(), design, {.structural = false});
  for (const bool has_weights : {true, false}) {
    has_weights ? gram.add(design, placed.weights()) : gram.add(design);
    gram.finish({.weighted = weighted.view, .moments = moments.view});
    EXPECT_LE(model.error(has_weights, weighted.values(), 0, 0, 64), bound);
    EXPECT_LE(model.error(has_weights, moments.values(), 0, 64, 2), bound);
  }
}

TYPED_TEST(Gram, TakesChannelsAsOneViewAndAllocatesOnlyWhenBuilt) {
  const Model model(18, 4, 500, {{33}});
  const auto memory = upload<double>(TypeParam(), model.design), weights = upload<double>(TypeParam(), model.weights);
  using Space = typename TypeParam::memory_space;
  const Kokkos::View<const double***, Kokkos::LayoutRight, Space> x(memory.data(), 4, 500, 33);
  const Kokkos::View<double* [10], Kokkos::LayoutRight, Space> h(weights.data(), 500);
  const Result<double, TypeParam> weighted(33, 33);
  std::optional<GramAssembler<double, TypeParam>> gram;
  // Against 5% of a million rows.
  EXPECT_LT(bytes_allocated_by([&] { gram = GramAssembler(TypeParam(), x); }), 0.05 * 1e6 * 4 * 33 * 8);
  expect_no_allocation_and_labelled_kernels([&] {
    gram->add(x, h);
    gram->reset();
    gram->assemble(x, h, {.weighted = weighted.view});
  });
  EXPECT_TRUE((weighted.values() == grams_of<double, TypeParam>(model).first));
}

TYPED_TEST(Gram, MisuseNamesItsCause) {
  using Matrix = Kokkos::View<double**, TypeParam>;
  using Blocks = Design<double, TypeParam>;
  const Matrix x("x", 5, 2), wide("wide", 5, 3), tall("tall", 6, 2), out("out", 2, 2);
  const auto building = [](const Blocks& design, const GramOptions& options = {}) {
    return message_of([&] { GramAssembler(TypeParam(), design, options); });
  };
  EXPECT_THAT(building(Blocks()), HasSubstr("no blocks"));
  EXPECT_THAT(building(Blocks().add_block(x, wide)), HasSubstr("block 0 has 3 columns in channel 1, but 2"));
  EXPECT_THAT(building(Blocks(x).add_block(tall)), HasSubstr("block 1 has 6 rows in channel 0"));
  EXPECT_THAT(building(Blocks(x).set_response(x, x)), HasSubstr("the response has 2 channels"));
  EXPECT_THAT(building(Blocks(x).add_block(absent)), HasSubstr("absent in every channel"));
  EXPECT_THAT(building(Blocks().add_block(x, x, x, x, x, x, x, x, x)), HasSubstr("1 to 8 channels, but this has 9"));
  EXPECT_THAT(building(Matrix("huge", 0, 70'000)), HasSubstr("at most 65535 columns"));
  EXPECT_THAT(building(x, {.block_pair = {{0, 1}}}), HasSubstr("names block 1"));

  GramAssembler gram(TypeParam(), x, {.structural = false, .most_rows = 10});
  EXPECT_THAT(message_of([&] { gram.add(wide); }), HasSubstr("3 columns, but the assembler was built for 2"));
  EXPECT_THAT(message_of([&] { gram.add(x, wide); }), HasSubstr("the weights are 5 by 3"));
  gram.add(x);
  EXPECT_THAT(message_of([&] { gram.add(tall); }), HasSubstr("11 rows exceed most_rows"));
  EXPECT_THAT(message_of([&] { gram.add(x, Kokkos::subview(x, Kokkos::ALL, 0)); }), HasSubstr("came without weights"));
  EXPECT_THAT(message_of([&] { gram.assemble(x, {}, {out}); }), HasSubstr("would lose the 5 rows"));
  EXPECT_THAT(message_of([&] { gram.finish({wide}); }), HasSubstr("'weighted' is 5 by 3, but must be 2 by 2"));
  EXPECT_THAT(message_of([&] { gram.finish({.structural = out}); }), HasSubstr("turned off"));
  EXPECT_THAT(message_of([&] { gram.finish({.moments = out}); }), HasSubstr("need a design with a response"));
}

// The two columns overlap in memory, one entry apart.
TYPED_TEST(Gram, TakesMoreRowsThanFitInAnInt) {
  if (detail::runs_on_host<TypeParam>) GTEST_SKIP() << "it takes too long here";
  const std::int64_t rows = (std::int64_t{1} << 31) + 77;
  const detail::Array<float, TypeParam> ones("ones", rows + 1);
  Kokkos::deep_copy(Kokkos::subview(ones, std::pair(rows - 3, rows + 1)), 1.0F);
  Kokkos::deep_copy(Kokkos::subview(ones, 0), 2.0F);
  const Result<float, TypeParam> gram(2, 2);
  assemble_gram(TypeParam(),
                typename PlacedModel<float, TypeParam>::View(ones.data(), Kokkos::LayoutStride(rows, 1, 2, 1)), {},
                {.structural = gram.view});
  EXPECT_EQ(gram.values(), (Values{7, 3, 3, 4}));
}

}  // namespace
}  // namespace idem::test
