// A tile as the FFT leaves it, and its copy into a matrix. Consumers correct for the resampling as they read.
#pragma once

#include <idem/detail/matrix.hpp>

#include "spectrum/resampling.hpp"
#include "spectrum/roots.hpp"

namespace idem::detail::spectrum {

/// Consecutive frequencies u of one sign.
struct Stretch {
  /// Of the first: its row in the result, its signed frequency, its u, and its place in a line.
  int row, frequency, u, place;
  int count;
};

/// The `height` lowest frequencies in stretches of at most `Width`, zero and the positive ones first.
template <int Width>
struct Stretches {
  int height;

  KOKKOS_FORCEINLINE_FUNCTION int count() const {
    return divide_up((height + 1) / 2, Width) + divide_up(height / 2, Width);
  }

  KOKKOS_FORCEINLINE_FUNCTION Stretch at(int index, const Grid& grid) const {
    const int split = (height + 1) / 2, first = index * Width;
    if (first < split) return {first, first, first, first, Width == 1 ? 1 : min(split - first, Width)};
    const int row = split + first - divide_up(split, Width) * Width, frequency = row - height;
    return {row, frequency, frequency + static_cast<int>(grid.rows), frequency + static_cast<int>(grid.points),
            Width == 1 ? 1 : min(-frequency, Width)};
  }
};

/// A GPU's thread takes one u, and a CPU's a vector loop of them.
template <class Exec>
inline constexpr int stretch_width = runs_on_host<Exec> ? 128 : 1;

template <class Scalar>
struct RawTile {
  Resampling<Scalar> resampling;
  const Complex<Scalar>* lines;
  std::int64_t first_v;
  int count;

  KOKKOS_FORCEINLINE_FUNCTION Complex<Scalar> operator()(const Stretch& stretch, int i, int line) const {
    const Complex<Scalar>& z = (lines + line * resampling.grid.pitch + stretch.place)[i];
    const Scalar correction = (resampling.corrections + stretch.u)[i];
    return {z.real() * correction, z.imag() * correction};
  }
};

/// An item takes `Lines` lines. `Across` neighbouring items interleave theirs, so that a warp also writes a row-major
/// matrix in whole sectors.
template <class Scalar, int Width, int Lines, int Across>
struct StoreTile {
  RawTile<Scalar> tile;
  StridedMatrix<Complex<Scalar>> y;
  Stretches<Width> stretches;

  std::int64_t items() const {
    return std::int64_t{stretches.count()} * Across * divide_up(tile.count, Lines * Across);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    const auto column = static_cast<unsigned>(item / Across), count = static_cast<unsigned>(stretches.count());
    const Stretch stretch = stretches.at(static_cast<int>(column % count), tile.resampling.grid);
    const auto first = static_cast<int>(column / count * Lines * Across + item % Across);
    if constexpr (Width == 1) {
      // All loads go out before the first store.
      Complex<Scalar> values[Lines];
      for (int j = 0; j < Lines; ++j) values[j] = tile(stretch, 0, min(first + j * Across, tile.count - 1));
      for (int j = 0; j < Lines; ++j) {
        if (first + j * Across < tile.count) y(stretch.row, first + j * Across) = values[j];
      }
    } else {
      copy_on_host(stretch, first, min(first + Lines, tile.count));
    }
  }

  KOKKOS_INLINE_FUNCTION void copy_on_host(const Stretch& stretch, int first, int last) const {
    if (y.row_stride != 1) {
      for (int i = 0; i < stretch.count; ++i) {
        for (int line = first; line < last; ++line) y(stretch.row + i, line) = tile(stretch, i, line);
      }
      return;
    }
    for (int line = first; line < last; ++line) {
      Complex<Scalar>* const to = &y(stretch.row, line);
      IDEM_SIMD_LOOP
      for (int i = 0; i < stretch.count; ++i) to[i] = tile(stretch, i, line);
    }
  }
};

/// Column j of `y` gets line j, as far as `y` has rows.
template <class Scalar, class Exec>
void store_tile(const Exec& exec, const RawTile<Scalar>& tile, const StridedMatrix<Complex<Scalar>>& y) {
  const auto launch = [&](const auto& kernel) {
    for_each_index("idem::PatternSpectrum::store", exec, kernel.items(), kernel);
  };
  const auto height = static_cast<int>(y.rows);
  if constexpr (runs_on_host<Exec>) {
    if (y.row_stride == 1) return launch(StoreTile<Scalar, 4096, 1, 1>{tile, y, {height}});
    launch(StoreTile<Scalar, stretch_width<Exec>, run_lines, 1>{tile, y, {height}});
  } else if (y.row_stride <= y.column_stride) {
    launch(StoreTile<Scalar, 1, 4, 1>{tile, y, {height}});
  } else {
    launch(StoreTile<Scalar, 1, 4, 8>{tile, y, {height}});
  }
}

}  // namespace idem::detail::spectrum
