#include <idem/least_squares.hpp>

#include "gram/placed_model.hpp"
#include "gram/plan.hpp"
#include "mpi/parts.hpp"

namespace idem::test {
namespace {

template <class Scalar>
void expect_the_grams_of_one_process(Random& random, const Model& model, Layout layout) {
  const Ranks ranks = world();
  const Range rows = random_part(random, ranks, model.rows);
  const auto first = static_cast<int>(rows.first), last = static_cast<int>(rows.last);
  const PlacedModel<Scalar, Exec> placed(model, layout);
  const Result<Scalar, Exec> weighted(model.columns, model.columns), structural(model.columns, model.columns);
  assemble_gram(Exec(), placed.design(first, last), placed.weights(first, last), {weighted.view, structural.view}, {},
                ranks);
  EXPECT_TRUE(BothGrams(weighted.values(), structural.values()) == (grams_of<Scalar, Exec>(model)));
  EXPECT_LE(model.error(true, weighted.values(), 0, 0, model.columns), 50 * std::numeric_limits<Scalar>::epsilon());
}

TEST(DesignOnRanks, AnyModelAndAnyCuts) {
  Random random(1);
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const int rows = trial < 4 ? trial + 1 : static_cast<int>(random.below(900));
    const Model model(trial, 1 + trial % 5, rows,
                      {{1 + static_cast<int>(random.below(trial == 5 ? 250 : 30))}, {3, 1}});
    expect_the_grams_of_one_process<double>(random, model, static_cast<Layout>(trial % 3));
    expect_the_grams_of_one_process<float>(random, model, Layout::by_columns);
  }
}

TEST(DesignOnRanks, SeveralSections) {
  if (!is_optimised) GTEST_SKIP() << "it takes millions of rows";
  // Eight channels make the sections short, and leaving out seven makes them cheap.
  const std::int64_t section = detail::gram::Plan(8, std::array{detail::gram::BlockShape{2, 1}}, {}).section_rows();
  const std::int64_t total = 2 * section + 1001, period = 99991;
  Random random(2);
  const Values numbers = random.uniforms(2 * period);
  const auto table = upload<double>(Exec(), numbers);
  const auto design_of = [&](std::int64_t first, std::int64_t count) {
    std::vector<Design<double, Exec>::Channel> channels(8, absent);
    channels[0] = app::Table<Exec>(table.data() + 2 * first, count, 2);
    return Design<double, Exec>().add_block(channels);
  };
  const auto gram_on = [&](const Ranks& among, Range rows) {
    GramAssembler gram(Exec(), design_of(0, 0), {}, among);
    const auto add_rows = [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t count = 0; first < last; first += count) {
        count = std::min(last - first, period - (rows.first + first) % period);
        gram.add(design_of((rows.first + first) % period, count));
      }
    };
    const Result<double, Exec> result(2, 2);
    gram.assemble_in_pieces(rows.size(), add_rows, {.structural = result.view});
    return result.values();
  };
  const Values alone = gram_on({}, {0, total});
  long double expected = 0;
  for (std::int64_t row = 0; row < total; ++row)
    expected += 1.0L * numbers[row % period * 2] * numbers[row % period * 2];
  EXPECT_NEAR(alone[0] / static_cast<double>(expected), 1, 1e-14);

  const Ranks ranks = world();
  const auto at_sections = [&](int rank) { return rank == ranks.size() ? total : std::min(rank * section, total); };
  for (const Range rows : {ranks.share_of(total), Range{at_sections(ranks.rank()), at_sections(ranks.rank() + 1)}})
    EXPECT_EQ(gram_on(ranks, rows), alone);
}

TEST(DesignOnRanks, AFitHasTheBitsOfOneProcess) {
  const Ranks ranks = world();
  Random random(3);
  constexpr int p = 7;
  for (const int n : {3, 64, 65, 1000, 4096, 9001, 270000}) {
    SCOPED_TRACE(n);
    Values x = random.uniforms(n * p), y(n), w = random.uniforms(n);
    for (int row = 0; row < n; ++row) {
      // Two columns that nearly coincide call for a second Gram matrix.
      x[row * p] = x[row * p + 1] + (n % 2 == 0 ? 1e-7 : 1) * x[row * p];
      y[row] = 2 * x[row * p + 2] + 1e-9 * random.uniform();
      w[row] = std::max(w[row] + 0.9, 0.0);
    }
    const auto fit_on = [&](const Ranks& among, Range rows) {
      const auto design = upload<double>(Exec(), part_of(x, {rows.first * p, rows.last * p}));
      const auto response = upload<double>(Exec(), part_of(y, rows)),
                 weights = upload<double>(Exec(), part_of(w, rows));
      const Result<double, Exec> beta(p, 1), errors(p, 1);
      const FitResult result = least_squares(Exec(), app::Table<Exec>(design.data(), rows.size(), p), response,
                                             {beta.view, errors.view}, {.weights = weights}, {}, among);
      EXPECT_TRUE(result.succeeded());
      EXPECT_TRUE(n < p || std::abs(beta.values()[2] - 2) < 1e-8);
      return Fingerprint()
          .add(beta.values())
          .add(errors.values())
          .add(result.residual_sums_of_squares)
          .add(result.residual_degrees_of_freedom)
          .hex();
    };
    EXPECT_EQ(fit_on(ranks, random_part(random, ranks, n)), fit_on({}, {0, n}));
  }
}

TEST(DesignOnRanks, MisuseOnOneReachesAll) {
  const Ranks ranks = world();
  const bool is_last = ranks.rank() == ranks.size() - 1;
  const Model model(4, 1, 10, {{3}});
  const PlacedModel<double, Exec> placed(model, Layout::by_rows);
  const Result<double, Exec> result(3, 3);
  GramAssembler gram(Exec(), placed.design(), {}, ranks);
  const auto fail_on_first = [&](std::int64_t, std::int64_t) {
    if (ranks.rank() == 0) throw std::runtime_error("no such file");
    gram.add(placed.design());
  };
  EXPECT_EQ(message_of([&] { gram.assemble_in_pieces(10, fail_on_first, {result.view}); }), "no such file");
  EXPECT_THAT(message_of([&] { gram.assemble(placed.design(), placed.weights(0, is_last ? 9 : 10), {result.view}); }),
              HasSubstr("the weights are 9 by 1"));
  if (ranks.size() == 1) return;
  EXPECT_THAT(message_of([&] { gram.add(placed.design()); }), HasSubstr("assemble_in_pieces"));
  const GramAssembler<double, Exec>::Weights weights = placed.weights(), none;
  EXPECT_THAT(message_of([&] { gram.assemble(placed.design(), is_last ? weights : none, {result.view}); }),
              HasSubstr("only some ranks give weights"));
  EXPECT_EQ(message_of([&] { gram.assemble(placed.design(), weights, {result.view}); }), "");
}

}  // namespace
}  // namespace idem::test
