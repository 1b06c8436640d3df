// What a PatternSpectrum is asked for, and what it reports. This header needs no Kokkos.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <vector>

namespace idem {

struct SpectrumOptions {
  static constexpr std::int64_t most_peaks = 4096, largest_picture_side = 8192;

  /// For tiles, the FFT's workspace and dense rows. With 0 it is 256 MiB, or more if 16 frequencies need more.
  std::int64_t workspace_bytes = 0;
  /// How many a summary lists.
  std::int64_t peaks = 8;
  /// No peak has both |u| and v up to this.
  std::int64_t peak_exclusion = 0;
  /// The most pixels along each side of a summary's picture. With 0 there is none.
  std::int64_t picture_side = 0;
};

struct SpectrumPeak {
  /// As indices into the half spectrum.
  std::int64_t u, v;
  std::complex<double> value;
};

/// The whole spectrum with zero frequency in the middle pixel, u downwards and v to the right. All sizes are odd.
struct SpectrumPicture {
  std::int64_t height = 0, width = 0;
  /// The frequencies u and v that one pixel spans.
  std::int64_t row_pool = 0, column_pool = 0;
  /// By rows: ln(1 + the largest |Y| in the pixel).
  std::vector<float> pixels;
};

enum class SpectrumStatus : std::int8_t {
  success,
  /// The energy is not rows · columns · entries, or the largest magnitude is not the number of entries.
  inconsistent
};

constexpr std::string_view to_string(SpectrumStatus status) {
  return status == SpectrumStatus::success ? "success" : "inconsistent";
}

struct SpectrumSummary {
  SpectrumStatus status = SpectrumStatus::success;
  /// Σ|Y|² and max |Y| over the whole spectrum.
  double energy = 0, max_magnitude = 0;
  /// The strongest bins, one of each conjugate pair, by |Y|² rounded to float. Ties go to the lower v, then u.
  std::vector<SpectrumPeak> peaks;
  SpectrumPicture picture;

  bool succeeded() const { return status == SpectrumStatus::success; }
};

}  // namespace idem
