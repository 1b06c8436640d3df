// The fused summaries against the same quantities taken from the stored spectrum.
#include "spectrum/spectra.hpp"

#include <algorithm>

namespace idem::test {
namespace {

struct StoredSpectrum {
  std::int64_t rows, columns;
  Numbers half_spectrum;

  /// At signed frequencies.
  Number operator()(std::int64_t u, std::int64_t v) const {
    return v < 0 ? std::conj((*this)(-u, -v)) : half_spectrum[v * rows + (u + rows) % rows];
  }

  template <class Scalar>
  std::vector<SpectrumPeak> peaks(const SpectrumOptions& options) const {
    const auto power = [](const SpectrumPeak& peak) {
      const std::complex<Scalar> z(peak.value);
      return static_cast<float>(std::fma(z.real(), z.real(), z.imag() * z.imag()));
    };
    std::vector<SpectrumPeak> all;
    for (std::int64_t k = 0; k < std::ssize(half_spectrum); ++k) {
      const SpectrumPeak bin{k % rows, k / rows, half_spectrum[k]};
      const bool is_twin = 2 * bin.v % columns == 0 && 2 * bin.u > rows;
      if (!is_twin && std::max(std::min(bin.u, rows - bin.u), bin.v) > options.peak_exclusion && power(bin) > 0)
        all.push_back(bin);
    }
    std::stable_sort(all.begin(), all.end(), [&](const auto& a, const auto& b) { return power(a) > power(b); });
    all.resize(std::min<std::size_t>(all.size(), options.peaks));
    return all;
  }

  void expect_picture(const SpectrumPicture& picture, std::int64_t side) const {
    ASSERT_LE(std::max(picture.height, picture.width), side);
    Values expected(picture.height * picture.width, -1);
    const auto pixel_of = [](std::int64_t frequency, std::int64_t pool, std::int64_t pixels) {
      return (frequency + pool * pixels / 2) / pool;
    };
    for (std::int64_t u = -(rows / 2); u <= rows / 2; ++u) {
      for (std::int64_t v = -(columns / 2); v <= columns / 2; ++v) {
        double& pixel = expected.at(pixel_of(u, picture.row_pool, picture.height) * picture.width +
                                    pixel_of(v, picture.column_pool, picture.width));
        pixel = std::max(pixel, std::log1p(std::abs((*this)(u, v))));
      }
    }
    EXPECT_THAT(picture.pixels, testing::Pointwise(testing::DoubleNear(1e-4), expected));
  }
};

template <class Scalar, class Exec>
void expect_summary(const io::SparseMatrix& a, const SpectrumOptions& options) {
  SCOPED_TRACE(detail::concatenate(a.rows, " by ", a.columns, ", workspace ", options.workspace_bytes));
  auto spectrum = spectrum_of<Scalar>(Exec(), a, options);
  spectrum.summarize();
  StoredSpectrum y{a.rows, a.columns, {}};
  const SpectrumSummary summary = spectrum.summarize([&](const Exec& exec, std::int64_t, const auto& tile) {
    const Numbers part = numbers_at(exec, tile.data(), tile.size());
    y.half_spectrum.insert(y.half_spectrum.end(), part.begin(), part.end());
  });
  const DirectSum exact(a);
  ASSERT_LE(exact.error_of(y.half_spectrum), spectrum_bound<Scalar>);
  const auto entries = static_cast<double>(exact.entries()), energy = entries * static_cast<double>(a.rows * a.columns);
  EXPECT_NEAR(summary.energy, energy, spectrum_bound<Scalar> * energy);
  EXPECT_NEAR(summary.max_magnitude, entries, spectrum_bound<Scalar> * entries);
  const std::vector<SpectrumPeak> peaks = y.peaks<Scalar>(options);
  ASSERT_EQ(summary.peaks.size(), peaks.size());
  for (std::size_t k = 0; k < peaks.size(); ++k) {
    EXPECT_EQ(std::tie(summary.peaks[k].u, summary.peaks[k].v, summary.peaks[k].value),
              std::tie(peaks[k].u, peaks[k].v, peaks[k].value))
        << k;
  }
  y.expect_picture(summary.picture, options.picture_side);
}

IDEM_TEST_ON_EACH_SPACE(SpectrumSummaries);

TYPED_TEST(SpectrumSummaries, MatchTheStoredSpectrum) {
  Random random(1);
  for (int trial = 0; trial < 16; ++trial) {
    const std::int64_t rows = 1 + random.below(trial < 4 ? 6 : 600),
                       columns = 1 + random.below(trial % 5 == 0 ? 6 : 200);
    const SpectrumOptions options{trial % 2 * 16 * (6 + random.below(200)) * (rows + 16), random.below(40),
                                  random.below(4), 1 + random.below(trial % 3 == 0 ? 700 : 40)};
    const io::SparseMatrix a = random_pattern(random, rows, columns, 2);
    expect_summary<float, TypeParam>(a, options);
    expect_summary<double, TypeParam>(a, options);
  }
}

TYPED_TEST(SpectrumSummaries, BreakTiesTowardsLowFrequencies) {
  const SpectrumOptions options{.workspace_bytes = 100'000, .peaks = 300, .picture_side = 9};
  io::SparseMatrix one_entry{64, 128, std::vector<std::int64_t>(65, 1), {5}, {1}};
  one_entry.offsets[0] = 0;
  expect_summary<double, TypeParam>(one_entry, options);
  expect_summary<float, TypeParam>(diagonal_matrix(Values(101, 1)), options);
  Random random(2);
  expect_summary<float, TypeParam>(random_pattern(random, 20, 30, 0), options);
}

}  // namespace
}  // namespace idem::test
