// Long rows are written out and transformed by FFT, two at a time as the real and imaginary parts of one line.
#pragma once

#include "spectrum/fft.hpp"
#include "spectrum/plan.hpp"

namespace idem::detail::spectrum {

/// The dense rows' transforms at the frequencies from `first_v` on.
template <class Scalar>
struct Band {
  Complex<Scalar>* values;
  std::int64_t first_v, lines;

  KOKKOS_FORCEINLINE_FUNCTION Complex<Scalar>* at(std::int64_t row, std::int64_t v) const {
    return values + row * lines + (v - first_v);
  }
};

template <class Scalar>
struct DenseBatch {
  static constexpr int scratch_doubles = 0;
  /// The entries or frequencies that a team takes.
  static constexpr std::int64_t piece = 4096;

  Pattern pattern;
  const std::int64_t* rows;
  std::int64_t first, count;
  Complex<Scalar>* lines;
  std::int64_t pitch;

  /// Calls `function(row, i)` for a team's piece of [0, `length(row)`).
  template <class Team, class Length, class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Team& team, const Length& length, const Function& function) const {
    const std::int64_t row = team.index % count, start = team.index / count * piece;
    share_out(crew_of(team), static_cast<int>(min(length(row) - start, std::int64_t{piece})),
              [&](int i) { function(row, start + i); });
  }
};

template <class Scalar>
struct WriteOutRows : DenseBatch<Scalar> {
  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const std::int64_t* const offsets = this->pattern.offsets + this->rows[this->first + team.index % this->count];
    this->each(
        team, [&](std::int64_t) { return offsets[1] - offsets[0]; },
        [&](std::int64_t row, std::int64_t k) {
          reinterpret_cast<Scalar*>(this->lines + row / 2 * this->pitch +
                                    this->pattern.column(offsets[0] + k))[row % 2] = 1;
        });
  }
};

template <class Scalar>
struct SeparateRows : DenseBatch<Scalar> {
  Band<Scalar> band;
  std::int64_t wanted;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    this->each(
        team, [&](std::int64_t) { return wanted; },
        [&](std::int64_t row, std::int64_t j) {
          const Complex<Scalar>* const line = this->lines + row / 2 * this->pitch;
          const std::int64_t v = band.first_v + j;
          const Complex<Scalar> z = line[v], mirror = line[v == 0 ? 0 : this->pattern.columns - v];
          *band.at(this->first + row, v) =
              row % 2 == 0 ? Complex<Scalar>((z.real() + mirror.real()) / 2, (z.imag() - mirror.imag()) / 2)
                           : Complex<Scalar>((z.imag() + mirror.imag()) / 2, (mirror.real() - z.real()) / 2);
        });
  }
};

template <class Scalar, class Exec>
class DenseRows {
 public:
  DenseRows(const Exec& exec, const HostPattern& pattern, const Plan& plan)
      : exec_(exec),
        rows_(copy_of(exec, label, plan.dense_rows)),
        values_(allocate<Array<Complex<Scalar>, Exec>>(exec, label, rows_.size() * plan.band_lines)),
        band_lines_(plan.band_lines),
        batch_(plan.dense_batch),
        pitch_(fft_pitch(pattern.columns, runs_on_host<Exec>)),
        fft_(exec, pattern.columns, {batch_}) {
    for (const std::int64_t row : plan.dense_rows) longest_ = max(longest_, pattern.length(row));
  }

  std::int64_t buffer_size() const { return batch_ * pitch_; }
  std::int64_t workspace_bytes() const { return fft_.workspace_bytes(); }

  /// From `first_v` on, as far as there is room and need. It overwrites `buffer`.
  Band<Scalar> make_band(const Pattern& pattern, std::int64_t first_v, std::int64_t last_v, Complex<Scalar>* buffer,
                         void* workspace) const {
    const Band<Scalar> band{values_.data(), first_v, band_lines_};
    const auto rows = static_cast<std::int64_t>(rows_.size());
    const std::int64_t wanted = min(band_lines_, last_v - first_v);
    for (std::int64_t first = 0; first < rows; first += 2 * batch_) {
      const DenseBatch<Scalar> batch{pattern, rows_.data(), first, min(2 * batch_, rows - first), buffer, pitch_};
      const std::int64_t pairs = divide_up(batch.count, 2);
      fill(label, exec_, buffer, pairs * pitch_, Complex<Scalar>());
      for_each_team(label, exec_, batch.count * divide_up(longest_, batch.piece), batch.count * longest_,
                    WriteOutRows<Scalar>{batch});
      fft_.transform(buffer, pairs, workspace);
      for_each_team(label, exec_, batch.count * divide_up(wanted, batch.piece), batch.count * wanted,
                    SeparateRows<Scalar>{batch, band, wanted});
    }
    return band;
  }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::dense_rows";

  Exec exec_;
  Array<std::int64_t, Exec> rows_;
  Array<Complex<Scalar>, Exec> values_;
  std::int64_t band_lines_, batch_, pitch_, longest_ = 0;
  Fft<Scalar, Exec> fft_;
};

}  // namespace idem::detail::spectrum
