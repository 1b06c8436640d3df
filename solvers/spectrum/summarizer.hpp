// Gathers a summary over the tiles of one pass. Nothing waits for the device until the end.
#pragma once

#include <idem/order_free_sum.hpp>
#include <idem/spectrum_result.hpp>

#include "spectrum/scan.hpp"

namespace idem::detail::spectrum {

struct AddEnergies {
  const double* energies;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, OrderFreeAccumulator<double>& sum) const {
    sum += energies[i];
  }
};

struct LargestCell {
  const std::uint64_t* cells;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::uint64_t& largest) const {
    largest = max(largest, cells[i]);
  }
};

template <class Scalar, class Exec>
class Summarizer {
  static constexpr int width = stretch_width<Exec>;

 public:
  Summarizer(const Exec& exec, const Pattern& pattern, const Plan& plan, const SpectrumOptions& options)
      : exec_(exec),
        pattern_(pattern),
        options_(options),
        run_lines_(min<std::int64_t>(plan.tile_lines, run_lines)),
        energy_runs_(static_cast<int>(divide_up(plan.most_tile_lines, run_lines))),
        stretches_(Stretches<width>{static_cast<int>(pattern.rows)}.count()),
        picture_{Pooling::within(options.picture_side, pattern.rows),
                 Pooling::within(options.picture_side, pattern.columns), nullptr},
        cells_(allocate<Array<std::uint64_t, Exec>>(exec, label, picture_.size())),
        pixels_(allocate<Array<float, Exec>>(exec, label, picture_.down.cells() * picture_.across.cells())),
        energies_(allocate<Array<double, Exec>>(exec, label, energy_runs_ * stretches_)),
        leaders_(allocate<Array<Key, Exec>>(exec, label, Tournament::buckets + 1)),
        peaks_(allocate<Array<FoundPeak, Exec>>(exec, label, options.peaks)) {
    picture_.cells = cells_.data();
  }

  void start() {
    fill(label, exec_, cells_.data(), cells_.size(), std::uint64_t{0});
    fill(label, exec_, energies_.data(), energies_.size(), 0.0);
    for_each_index(label, exec_, Tournament::buckets + 1 + options_.peaks, OpenTournament{tournament(nullptr)});
    next_number_ = 0;
  }

  /// `spare` has the size of the finished tile.
  void add(const RawTile<Scalar>& tile, void* spare) {
    const Tournament state = tournament(static_cast<Key*>(spare));
    const auto first_run = static_cast<int>(tile.first_v / run_lines_ % energy_runs_);
    for_each_index("idem::PatternSpectrum::scan", exec_, divide_up(tile.count, run_lines) * stretches_,
                   Scan<Scalar, width>{tile, state, picture_, energies_.data(), first_run, energy_runs_});
    if (state.places > 0)
      for_each_team("idem::PatternSpectrum::peaks", exec_, 1, 0, DrawPeaks<Scalar>{tile, state, next_number_});
    next_number_ += state.places;
  }

  SpectrumSummary finish() const {
    OrderFreeAccumulator<double> energy;
    Kokkos::parallel_reduce(label, light_weight(IndexRange<Exec>(exec_, 0, energies_.size())),
                            AddEnergies{energies_.data()}, OrderFreeSum<double>(energy));
    SpectrumSummary summary;
    summary.energy = energy.value();
    summary.peaks = peaks();
    std::uint64_t largest = 0;
    Kokkos::parallel_reduce(label, light_weight(IndexRange<Exec>(exec_, 0, cells_.size())), LargestCell{cells_.data()},
                            Kokkos::Max<std::uint64_t>(largest));
    summary.max_magnitude = sqrt(bit_cast<double>(largest));
    if (options_.picture_side > 0) summary.picture = picture();

    const auto entries = static_cast<double>(pattern_.entries);
    const auto is_near = [](double found, double expected) {
      return abs(found - expected) <= (sizeof(Scalar) == 4 ? 2e-5 : 1e-13) * expected;
    };
    if (!is_near(summary.energy, static_cast<double>(pattern_.rows * pattern_.columns) * entries) ||
        !is_near(summary.max_magnitude, entries))
      summary.status = SpectrumStatus::inconsistent;
    return summary;
  }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::summary";

  Tournament tournament(Key* runs) const {
    return {static_cast<int>(pattern_.rows),
            static_cast<int>(pattern_.columns),
            static_cast<int>(min<std::int64_t>(options_.peak_exclusion, 1 << 30)),
            static_cast<int>(options_.peaks),
            runs,
            leaders_.data(),
            peaks_.data()};
  }

  std::vector<SpectrumPeak> peaks() const {
    std::vector<FoundPeak> found(peaks_.size());
    copy_to_host(exec_, found.data(), peaks_.data(), found.size());
    std::sort(found.begin(), found.end(), [](const FoundPeak& a, const FoundPeak& b) { return a.key > b.key; });
    std::vector<SpectrumPeak> list;
    for (const FoundPeak& peak : found) {
      if (power_in(peak.key) > 0) list.push_back({peak.u, peak.v, {peak.real, peak.imaginary}});
    }
    return list;
  }

  SpectrumPicture picture() const {
    SpectrumPicture whole{picture_.down.cells(), picture_.across.cells(), picture_.down.pool, picture_.across.pool,
                          std::vector<float>(pixels_.size())};
    for_each_index(label, exec_, pixels_.size(), Unfold{picture_, pixels_.data()});
    copy_to_host(exec_, whole.pixels.data(), pixels_.data(), pixels_.size());
    return whole;
  }

  Exec exec_;
  Pattern pattern_;
  SpectrumOptions options_;
  std::int64_t run_lines_;
  int energy_runs_;
  std::int64_t stretches_;
  HalfPicture picture_;
  Array<std::uint64_t, Exec> cells_;
  Array<float, Exec> pixels_;
  Array<double, Exec> energies_;
  Array<Key, Exec> leaders_;
  Array<FoundPeak, Exec> peaks_;
  std::uint32_t next_number_ = 0;
};

}  // namespace idem::detail::spectrum
