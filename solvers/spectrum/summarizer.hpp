// Gathers a summary over the tiles of one pass. Nothing waits for the device until the end.
#pragma once

#include <idem/detail/exponent.hpp>
#include <idem/ranks.hpp>
#include <idem/spectrum_result.hpp>

#include "spectrum/scan.hpp"

#include <algorithm>

namespace idem::detail::spectrum {

struct AddEnergies : JoinByAddition<FixedSum> {
  using value_type = FixedSum;
  const FixedSum* energies;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, FixedSum& sum) const { sum += energies[i]; }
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
        expected_energy_(static_cast<double>(pattern.rows * pattern.columns) * static_cast<double>(pattern.entries)),
        stretches_(Stretches<width>{static_cast<int>(pattern.rows)}.count()),
        picture_{Pooling::within(options.picture_side, pattern.rows),
                 Pooling::within(options.picture_side, pattern.columns), nullptr},
        cells_(allocate<Array<std::uint64_t, Exec>>(exec, label, picture_.size())),
        pixels_(allocate<Array<float, Exec>>(exec, label, picture_.down.cells() * picture_.across.cells())),
        energies_(allocate<Array<FixedSum, Exec>>(exec, label, divide_up(plan.tile_lines, run_lines) * stretches_)),
        leaders_(allocate<Array<Key, Exec>>(exec, label, Tournament::buckets + 1)),
        peaks_(allocate<Array<FoundPeak, Exec>>(exec, label, options.peaks)) {
    picture_.cells = cells_.data();
  }

  void start() {
    fill(label, exec_, cells_.data(), cells_.size(), std::uint64_t{0});
    fill(label, exec_, energies_.data(), energies_.size(), {});
    for_each_index(label, exec_, Tournament::buckets + 1 + options_.peaks, OpenTournament{tournament(nullptr)});
    next_number_ = 0;
  }

  /// `spare` has the size of the finished tile.
  void add(const RawTile<Scalar>& tile, void* spare) {
    const Tournament state = tournament(static_cast<Key*>(spare));
    for_each_index("idem::PatternSpectrum::scan", exec_, divide_up(tile.count, run_lines) * stretches_,
                   Scan<Scalar, width>{tile, state, picture_, energies_.data(), energy_scale()});
    if (state.places > 0)
      for_each_team("idem::PatternSpectrum::peaks", exec_, 1, 0, DrawPeaks<Scalar>{tile, state, next_number_});
    next_number_ += state.places;
  }

  SpectrumSummary finish(const Ranks& ranks) const {
    SpectrumSummary summary;
    summary.energy = energy(ranks);
    summary.peaks = peaks(ranks);
    if (ranks.size() > 1) merge_cells(ranks);
    std::uint64_t largest = 0;
    Kokkos::parallel_reduce(label, light_weight(IndexRange<Exec>(exec_, 0, cells_.size())), LargestCell{cells_.data()},
                            Kokkos::Max<std::uint64_t>(largest));
    summary.max_magnitude = sqrt(bit_cast<double>(largest));
    if (options_.picture_side > 0) summary.picture = picture();

    const auto entries = static_cast<double>(pattern_.entries);
    const auto is_near = [](double found, double expected) {
      return abs(found - expected) <= (sizeof(Scalar) == 4 ? 2e-5 : 1e-13) * expected;
    };
    if (!is_near(summary.energy, expected_energy_) || !is_near(summary.max_magnitude, entries))
      summary.status = SpectrumStatus::inconsistent;
    return summary;
  }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::summary";

  Tournament tournament(Key* runs) const {
    return {static_cast<int>(pattern_.rows),
            static_cast<int>(pattern_.columns),
            static_cast<int>(min<std::int64_t>(options_.peak_exclusion, 1 << 29)),
            static_cast<int>(options_.peaks),
            runs,
            leaders_.data(),
            peaks_.data()};
  }

  double energy_scale() const { return 0x1p60 * normalising_scale(max(expected_energy_, 1.0)); }

  double energy(const Ranks& ranks) const {
    const auto own = [&] {
      FixedSum sum;
      Kokkos::parallel_reduce(label, light_weight(IndexRange<Exec>(exec_, 0, energies_.size())),
                              AddEnergies{{}, energies_.data()}, sum);
      return std::vector{sum};
    };
    FixedSum total;
    for (const FixedSum& part : ranks.gather(own)) total += part;
    return total.value() / energy_scale();
  }

  template <class T>
  std::vector<T> gather(const Ranks& ranks, const Array<T, Exec>& array) const {
    return ranks.gather([&] {
      std::vector<T> own(array.size());
      copy_to_host(exec_, own.data(), array.data(), own.size());
      return own;
    });
  }

  std::vector<SpectrumPeak> peaks(const Ranks& ranks) const {
    std::vector<FoundPeak> found = gather(ranks, peaks_);
    const auto order = [](const FoundPeak& peak) { return std::tuple(-power_in(peak.key), peak.v, peak.u); };
    std::sort(found.begin(), found.end(), [&](const FoundPeak& a, const FoundPeak& b) { return order(a) < order(b); });
    found.resize(peaks_.size());
    std::vector<SpectrumPeak> list;
    for (const FoundPeak& peak : found) {
      if (power_in(peak.key) > 0) list.push_back({peak.u, peak.v, {peak.real, peak.imaginary}});
    }
    return list;
  }

  /// A rank has painted a few columns, and only those travel.
  void merge_cells(const Ranks& ranks) const {
    struct Painted {
      std::size_t place;
      std::uint64_t bits;
    };
    std::vector<std::uint64_t> cells;
    const auto own = [&] {
      cells = gather({}, cells_);
      std::vector<Painted> painted;
      for (std::size_t place = 0; place < cells.size(); ++place) {
        if (cells[place] != 0) painted.push_back({place, cells[place]});
      }
      return painted;
    };
    for (const Painted& cell : ranks.gather(own)) cells.at(cell.place) = max(cells.at(cell.place), cell.bits);
    copy_to_device(exec_, cells_.data(), cells.data(), cells.size());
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
  double expected_energy_;
  std::int64_t stretches_;
  HalfPicture picture_;
  Array<std::uint64_t, Exec> cells_;
  Array<float, Exec> pixels_;
  Array<FixedSum, Exec> energies_;
  Array<Key, Exec> leaders_;
  Array<FoundPeak, Exec> peaks_;
  std::uint32_t next_number_ = 0;
};

}  // namespace idem::detail::spectrum
