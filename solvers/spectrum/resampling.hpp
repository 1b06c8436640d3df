// For a number of rows with a large prime factor, an FFT library pads to over twice the length and transforms twice.
// Here the rows are smoothed by a Kaiser-Bessel window and sampled on a grid of smooth length, as in a non-uniform FFT.
// One transform follows, and a division by the window's own spectrum. The method's error is below that of rounding.
#pragma once

#include "spectrum/plan.hpp"

namespace idem::detail::spectrum {

/// The window I0(β·√(1 − z²)) on |z| ≤ 1, which spans the taps.
class KaiserBessel {
 public:
  explicit KaiserBessel(const Grid& grid)
      : grid_(grid),
        stretch_(static_cast<double>(2 * grid.points - grid.rows)),
        beta_(M_PI * grid.taps * stretch_ / static_cast<double>(2 * grid.rows)),
        scale_(1 / series(0, 0)) {}

  KOKKOS_INLINE_FUNCTION double weight(std::int64_t point, std::int64_t row) const {
    const auto distance = static_cast<double>(2 * (point * grid_.rows - row * grid_.points));
    return scale_ * series(distance / static_cast<double>(grid_.points * grid_.taps), 0);
  }

  /// What the FFT's result at this signed frequency must be multiplied by.
  KOKKOS_INLINE_FUNCTION double correction(std::int64_t frequency) const {
    const double spectrum = scale_ * series(static_cast<double>(2 * frequency) / stretch_, 0.5);
    return static_cast<double>(grid_.rows) / (static_cast<double>(grid_.points * grid_.taps) * spectrum);
  }

 private:
  /// With s = β·√(1 − z²): I0(s) for order 0, and sinh(s)/s for order ½. Rounding s first would cost β/2 roundings'
  /// worth.
  KOKKOS_INLINE_FUNCTION double series(double z, double order) const {
    double sum = 1;
    for (int k = static_cast<int>(beta_) + 12; k > 0; --k) {
      const double term = sum * (beta_ * beta_ / (4 * k * (k + order)));
      sum = 1 + fma(-z * z, term, term);
    }
    return sum;
  }

  Grid grid_;
  double stretch_, beta_, scale_;
};

template <class Scalar>
struct Resampling {
  Grid grid;
  /// For each point, its first row's place in the block.
  std::int16_t* places;
  /// Tap by tap.
  Scalar* weights;
  /// For each u.
  Scalar* corrections;
};

template <class Scalar>
struct TabulateWindow {
  Resampling<Scalar> tables;
  KaiserBessel window;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const Grid& grid = tables.grid;
    if (i < grid.rows)
      tables.corrections[i] = grid.taps == 0 ? 1 : static_cast<Scalar>(window.correction(min(i, grid.rows - i)));
    if (grid.taps == 0) return;
    const std::int64_t first = grid.first_row(i);
    tables.places[i] = static_cast<std::int16_t>(first - grid.first_row(i - i % grid.block_points));
    for (int tap = 0; tap < grid.taps; ++tap)
      tables.weights[tap * grid.points + i] = static_cast<Scalar>(window.weight(i, first + tap));
  }
};

template <class Scalar, class Exec>
class StoredResampling {
 public:
  StoredResampling(const Exec& exec, const Grid& grid)
      : places_(allocate<Array<std::int16_t, Exec>>(exec, label, grid.taps == 0 ? 0 : grid.points)),
        factors_(allocate<Array<Scalar, Exec>>(exec, label, grid.taps * grid.points + grid.rows)),
        tables_{grid, places_.data(), factors_.data(), factors_.data() + grid.taps * grid.points} {
    for_each_index(label, exec, grid.points, TabulateWindow<Scalar>{tables_, KaiserBessel(grid)});
  }

  const Resampling<Scalar>& operator*() const { return tables_; }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::resampling";

  Array<std::int16_t, Exec> places_;
  Array<Scalar, Exec> factors_;
  Resampling<Scalar> tables_;
};

}  // namespace idem::detail::spectrum
