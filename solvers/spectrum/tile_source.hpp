// Makes the tiles of the half spectrum, one after another.
#pragma once

#include <idem/ranks.hpp>

#include "spectrum/row_transform.hpp"
#include "spectrum/tile.hpp"

#include <optional>

namespace idem::detail::spectrum {

template <class Scalar, class Exec>
class TileSource {
  using Buffer = Array<Complex<Scalar>, Exec>;

 public:
  TileSource(const Exec& exec, const HostPattern& host, const Pattern& pattern, const Plan& plan)
      : pattern_(pattern),
        frequencies_(plan.frequencies),
        tile_lines_(plan.tile_lines),
        resampling_(exec, plan.grid),
        rows_(exec, pattern, plan, *resampling_),
        fft_(exec, plan.grid.points, {(frequencies_ - 1) % tile_lines_ + 1, tile_lines_}) {
    if (!plan.dense_rows.empty()) dense_.emplace(exec, host, plan);
    const std::int64_t workspace_bytes = max(fft_.workspace_bytes(), dense_ ? dense_->workspace_bytes() : 0);
    buffer_ = allocate<Buffer>(exec, label, max(tile_lines_ * plan.grid.pitch, dense_ ? dense_->buffer_size() : 0));
    spare_ = allocate<Buffer>(
        exec, label,
        max<std::int64_t>(tile_lines_ * pattern.rows, divide_up(workspace_bytes, sizeof(Complex<Scalar>))));
    // A batch of the FFT may include lines that no tile has written.
    fill(label, exec, buffer_.data(), buffer_.size(), Complex<Scalar>());
  }

  /// Room for a finished tile. It is free until the next tile is made.
  Complex<Scalar>* spare() const { return spare_.data(); }

  /// Whether the FFT can work in `y` itself, so that nothing is left to store.
  bool can_work_in(const StridedMatrix<Complex<Scalar>>& y) const {
    const Grid& grid = (*resampling_).grid;
    return !runs_on_host<Exec> && grid.taps == 0 && y.rows == grid.rows && y.columns == frequencies_ &&
           y.row_stride == 1 && y.column_stride == grid.pitch;
  }

  /// A rank's frequencies. They are whole runs, and on a GPU whole tiles, whose FFT is planned for their size.
  Ranks::Range share_of(const Ranks& ranks) const {
    const std::int64_t unit = runs_on_host<Exec> ? min<std::int64_t>(tile_lines_, run_lines) : tile_lines_;
    const Ranks::Range units = ranks.share_of(divide_up(frequencies_, unit));
    return {min(units.first * unit, frequencies_), min(units.last * unit, frequencies_)};
  }

  /// Calls `use(tile)` for these frequencies. The tiles are made in their places in `home`, if it is given.
  template <class Use>
  void for_each_tile(Ranks::Range wanted, Complex<Scalar>* home, const Use& use) const {
    Band<Scalar> band{};
    for (std::int64_t first_v = wanted.first; first_v < wanted.last; first_v += tile_lines_) {
      const std::int64_t count = min(tile_lines_, wanted.last - first_v);
      Complex<Scalar>* const lines = home == nullptr ? buffer_.data() : home + first_v * pattern_.rows;
      if (dense_ && first_v + count > band.first_v + band.lines)
        band = dense_->make_band(pattern_, first_v, wanted.last, buffer_.data(), spare());
      rows_.make_lines(first_v, count, band, lines);
      fft_.transform(lines, count, spare());
      use(RawTile<Scalar>{*resampling_, lines, first_v, static_cast<int>(count)});
    }
  }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::tile";

  Pattern pattern_;
  std::int64_t frequencies_, tile_lines_;
  StoredResampling<Scalar, Exec> resampling_;
  RowTransform<Scalar, Exec> rows_;
  Fft<Scalar, Exec> fft_;
  std::optional<DenseRows<Scalar, Exec>> dense_;
  Buffer buffer_, spare_;
};

}  // namespace idem::detail::spectrum
