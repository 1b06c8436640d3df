#include "spectrum/plan.hpp"
#include "spectrum/spectra.hpp"
#include "support/tools.hpp"

#include <fftw3.h>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Spectrum);

template <class Scalar, class Exec>
void expect_accurate_in(const io::SparseMatrix& a, const DirectSum& exact, std::int64_t workspace_numbers) {
  auto spectrum =
      spectrum_of<Scalar>(Exec(), a, {.workspace_bytes = workspace_numbers * 2 * std::int64_t{sizeof(Scalar)}});
  EXPECT_EQ(spectrum.entries(), exact.entries());
  const double error = exact.error_of(half_of(spectrum));
  EXPECT_LE(error, spectrum_bound<Scalar>) << a.rows << " by " << a.columns << ", workspace " << workspace_numbers;
  EXPECT_EQ(spectrum.summarize().status, SpectrumStatus::success) << a.rows << " by " << a.columns;
}

template <class Exec>
void expect_accurate(const io::SparseMatrix& a, const std::vector<std::int64_t>& workspaces = {0}) {
  const DirectSum exact(a);
  for (const std::int64_t numbers : workspaces) {
    expect_accurate_in<float, Exec>(a, exact, numbers);
    expect_accurate_in<double, Exec>(a, exact, numbers);
  }
}

TYPED_TEST(Spectrum, MatchesADirectSumAtEdgeShapes) {
  Random random(1);
  for (const auto& [rows, columns] : {std::pair{1, 1},
                                      {1, 2},
                                      {2, 1},
                                      {1, 997},
                                      {997, 1},
                                      {1024, 1},
                                      {17, 19},
                                      {3, 65'536},
                                      {5, 65'537},
                                      {65'537, 3}}) {
    expect_accurate<TypeParam>(random_pattern(random, rows, columns, 0));
    io::SparseMatrix a =
        random_pattern(random, rows, columns, [is_low = rows < 20](std::int64_t row) { return is_low ? 30 : row % 3; });
    a.indices.back() = columns - 1;
    expect_accurate<TypeParam>(a);
  }
}

TYPED_TEST(Spectrum, MatchesADirectSumAtRandomShapesAndWorkspaces) {
  Random random(2);
  for (int trial = 0; trial < 12; ++trial) {
    const std::int64_t rows = trial % 3 == 0 ? 60 * (1 + trial) : 1 + random.below(700);
    expect_accurate<TypeParam>(random_pattern(random, rows, 1 + random.below(300), 3),
                               {0, (6 + random.below(200)) * (rows + 16)});
  }
}

TYPED_TEST(Spectrum, MatchesADirectSumOnTheCoarsestGrids) {
  Random random(3);
  for (const int rows : {1279, 2557, 1077, 2153}) expect_accurate<TypeParam>(random_pattern(random, rows, 64, 1));
  // All of a band's energy lies along one line, and a column's at u = 0, where the window does least.
  expect_accurate<TypeParam>(diagonal_matrix(Values(317, 1)));
  expect_accurate<TypeParam>(random_pattern(random, 317, 1, [](std::int64_t) { return 1; }));
}

TYPED_TEST(Spectrum, MatchesADirectSumWithLongRows) {
  Random random(4);
  for (const int columns : {2048, 1999}) {
    const auto hubs = [&](std::int64_t row) { return row % 31 == 0 ? 3 * columns : row % 7 * 20; };
    expect_accurate<TypeParam>(random_pattern(random, 67, columns, hubs), {0, 5000, 70'000});
    expect_accurate<TypeParam>(random_pattern(random, 99, columns / 2, 600), {0, 40'000});
  }
}

TYPED_TEST(Spectrum, MatchesADirectSumOnPublicPatterns) {
  const auto folder = test_data("patterns");
  if (!folder) GTEST_SKIP() << "IDEM_TEST_DATA is not set";
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(*folder)) {
    expect_accurate<TypeParam>(io::read_pattern(file.path()));
    ++files;
  }
  EXPECT_GT(files, 0);
}

TEST(SpectrumPlan, SendsLongRowsThroughTheFftWhereThatPays) {
  using namespace detail::spectrum;
  Random random(5);
  const auto plan_for = [](const io::SparseMatrix& a, std::int64_t bytes) {
    const HostPattern pattern =
        canonical(a.rows, a.columns, a.offsets.back(), {a.offsets.data(), true}, {a.indices.data(), false});
    return make_plan(pattern, {false, 1, 4, block_rows<float>}, bytes);
  };
  EXPECT_THAT(
      plan_for(random_pattern(random, 500, 1024, [](std::int64_t row) { return row == 77 ? 900 : 8; }), 0).dense_rows,
      testing::ElementsAre(77));
  const io::SparseMatrix full = random_pattern(random, 100, 1024, [](std::int64_t) { return 900; });
  const Plan banded = plan_for(full, 320'000);
  EXPECT_EQ(banded.dense_rows.size(), 100);
  EXPECT_LT(banded.band_lines, 513);
  EXPECT_THAT(plan_for(full, 4000).dense_rows, testing::IsEmpty());
}

template <class Exec>
struct EveryConsumer {
  Random random{6};
  io::SparseMatrix a;
  PatternSpectrum<double, Exec> spectrum;
  Numbers y = half_of(spectrum);

  explicit EveryConsumer(std::int64_t rows)
      : a(random_pattern(random, rows, 200, [](std::int64_t row) { return row == 5 ? 400 : 4; })),
        spectrum(spectrum_of<double>(Exec(), a, {.workspace_bytes = 16 * 150 * rows})) {}

  void expect_window(std::int64_t height, std::int64_t width) {
    const ComplexOutput<double, Exec, Kokkos::LayoutRight> window(height, width);
    spectrum.window(window.view);
    const Numbers found = window.numbers();
    for (std::int64_t k = 0; k < height * width; ++k) {
      const std::int64_t i = k / width, u = i < height - height / 2 ? i : a.rows - (height - i);
      ASSERT_LT(std::abs(found[k] - y[k % width * a.rows + u]), 1e-11)
          << i << ", " << k % width << " of " << height << " by " << width;
    }
  }

  void expect_tiles() {
    Numbers streamed;
    int tiles = 0;
    spectrum.for_each_tile([&](const Exec& exec, std::int64_t first_v, const auto& tile) {
      EXPECT_EQ(first_v * a.rows, std::ssize(streamed));
      const Numbers part = numbers_at(exec, tile.data(), tile.size());
      streamed.insert(streamed.end(), part.begin(), part.end());
      ++tiles;
    });
    EXPECT_GT(tiles, 1);
    EXPECT_TRUE(streamed == y);
  }
};

TYPED_TEST(Spectrum, GivesEveryConsumerTheSameSpectrum) {
  for (const int rows : {300, 307}) {
    EveryConsumer<TypeParam> test(rows);
    test.expect_tiles();
    for (const auto& [height, width] : {std::pair{rows, 101}, {7, 3}, {8, 70}, {1, 1}, {0, 4}, {4, 0}})
      test.expect_window(height, width);
  }
}

TYPED_TEST(Spectrum, EvaluatesChosenBinsWithTheSameBitsEverywhere) {
  Random random(7);
  const io::SparseMatrix a = random_pattern(random, 401, 100'003, 2);
  std::vector<SpectrumBin> bins{{0, 0}, {-1, -1}, {INT64_MIN, INT64_MAX}};
  while (bins.size() < 300) bins.push_back({random.below(2000) - 1000, random.below(400'000) - 200'000});
  const ComplexOutput<double, TypeParam> y(300, 1);
  spectrum_of<double>(TypeParam(), a).evaluate(bins, Kokkos::subview(y.view, Kokkos::ALL, 0));
  const DirectSum exact(a);
  const Numbers found = y.numbers();
  for (std::size_t k = 0; k < bins.size(); ++k) EXPECT_LT(std::abs(found[k] - exact(bins[k].u, bins[k].v)), 3e-14) << k;
  expect_fingerprint("spectrum/bins", Fingerprint().add(doubles(TypeParam(), y.parts)).hex());
}

TYPED_TEST(Spectrum, TakesACrsMatrixInOneCall) {
  Random random(8);
  const io::SparseMatrix a = random_pattern(random, 23, 40, 3);
  const ComplexOutput<float, TypeParam> y(23, 21);
  pattern_spectrum(TypeParam(), upload<double, int>(TypeParam(), a), y.view);
  EXPECT_LE(DirectSum(a).error_of(y.numbers()), spectrum_bound<float>);
}

template <class Exec>
std::string all_bits(const io::SparseMatrix& a) {
  auto spectrum = spectrum_of<float>(Exec(), a, {.picture_side = 30});
  const SpectrumSummary summary = spectrum.summarize();
  Fingerprint bits;
  for (const Number z : half_of(spectrum)) bits.add(z.real()).add(z.imag());
  return bits.hex() + bits_of(summary);
}

TYPED_TEST(Spectrum, RepeatsItsBitsOnAnyNumberOfThreads) {
  Random random(9);
  const io::SparseMatrix a =
      random_pattern(random, 1279, 640, [](std::int64_t row) { return row % 100 == 0 ? 500 : 3; });
#ifdef KOKKOS_ENABLE_SERIAL
  using Other = std::conditional_t<detail::runs_on_host<TypeParam>, Kokkos::Serial, TypeParam>;
#else
  using Other = TypeParam;
#endif
  EXPECT_EQ(all_bits<TypeParam>(a), all_bits<Other>(a));
}

TEST(SpectrumOnHost, NeitherUsesNorLosesTheCallersFftwWisdom) {
  Random random(10);
  const io::SparseMatrix a = random_pattern(random, 512, 8, 2);
  const std::string before = all_bits<Kokkos::DefaultHostExecutionSpace>(a);
  fftwf_complex* const line = fftwf_alloc_complex(512);
  fftwf_destroy_plan(fftwf_plan_dft_1d(512, line, line, FFTW_FORWARD, FFTW_MEASURE));
  EXPECT_EQ(all_bits<Kokkos::DefaultHostExecutionSpace>(a), before);
  auto* const remembered = fftwf_plan_dft_1d(512, line, line, FFTW_FORWARD, FFTW_MEASURE | FFTW_WISDOM_ONLY);
  EXPECT_NE(remembered, nullptr);
  fftwf_destroy_plan(remembered);
  fftwf_free(line);
}

TYPED_TEST(Spectrum, KeepsToItsWorkspaceAndThenAllocatesNothing) {
  Random random(11);
  const io::SparseMatrix a = random_pattern(random, 1009, 2000, [](std::int64_t row) { return row < 50 ? 400 : 2; });
  const auto offsets = upload<int>(TypeParam(), a.offsets), indices = upload<int>(TypeParam(), a.indices);
  std::optional<PatternSpectrum<float, TypeParam>> spectrum;
  const double bytes = bytes_allocated_by(
      [&] { spectrum.emplace(TypeParam(), offsets, indices, 2000, SpectrumOptions{.workspace_bytes = 2'000'000}); });
  EXPECT_LT(bytes, 2.6e6);
  const ComplexOutput<float, TypeParam> y(1009, 1001);
  spectrum->summarize();
  expect_no_allocation_and_labelled_kernels([&] {
    spectrum->transform(y.view);
    spectrum->summarize();
  });
}

TYPED_TEST(Spectrum, NamesMisuse) {
  const io::SparseMatrix good{2, 4, {0, 1, 2}, {3, 0}, {1, 1}};
  const auto message = [](const io::SparseMatrix& a, const SpectrumOptions& options = {}) {
    return message_of([&] { spectrum_of<float>(TypeParam(), a, options); });
  };
  EXPECT_THAT(message({2, 3, {0, 1, 2}, {0, 3}, {}}), HasSubstr("row 1 has column 3, outside 0 to 2"));
  EXPECT_THAT(message({2, 3, {0, 3, 2}, {0, 1}, {}}), HasSubstr("row 0 runs from offset 0 to 3"));
  EXPECT_THAT(message({0, 3, {}, {}, {}}), HasSubstr("0 by 3"));
  EXPECT_THAT(message({1, INT32_MAX, {0, 0}, {}, {}}), HasSubstr("1 by 2147483647"));
  EXPECT_THAT(message(good, {.workspace_bytes = 10}), HasSubstr("workspace_bytes is 10, and 2 rows need at least"));
  EXPECT_THAT(message(good, {.peaks = -1}), HasSubstr("peaks is -1"));
  EXPECT_THAT(message(good, {.picture_side = 9000}), HasSubstr("picture_side is 9000; the limit is 8192"));
  auto spectrum = spectrum_of<float>(TypeParam(), good);
  const ComplexOutput<float, TypeParam> y(2, 4);
  EXPECT_THAT(message_of([&] { spectrum.transform(y.view); }), HasSubstr("is 2 by 3, but the output is 2 by 4"));
  EXPECT_THAT(message_of([&] { spectrum.window(y.view); }), HasSubstr("a window of 2 by 4"));
  EXPECT_THAT(message_of([&] { spectrum.evaluate({}, y.view); }), HasSubstr("0 bins"));
}

}  // namespace
}  // namespace idem::test
