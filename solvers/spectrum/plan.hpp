// Decides how a pattern is transformed. A line is the values of one frequency v in all rows, and a tile is a run of
// lines.
//
// Whatever could change a bit follows from the pattern and the options alone. The number of threads only chooses among
// tiles of whole runs.
#pragma once

#include "spectrum/pattern.hpp"

namespace idem::detail::spectrum {

/// The frequencies that one pass over a row yields.
inline constexpr int group_lines = 16;
/// The frequencies that a summary takes together.
inline constexpr int run_lines = 32;

/// The rows that a crew keeps in scratch memory.
template <class Scalar>
inline constexpr int block_rows = 1024 / sizeof(Scalar);

/// The points on which the FFT gets a line: the rows themselves, or a finer grid of smooth length.
struct Grid {
  std::int64_t rows, points, pitch;
  /// The rows that a point draws on, or 0 if the points are the rows.
  int taps;
  /// The points that one block of rows serves.
  int block_points;

  KOKKOS_INLINE_FUNCTION std::int64_t blocks() const { return divide_up(points, block_points); }

  /// The first of a point's rows, which wrap around.
  KOKKOS_INLINE_FUNCTION std::int64_t first_row(std::int64_t point) const {
    return taps == 0 ? point : (2 * point * rows + taps * points) / (2 * points) - taps + 1;
  }
};

/// A row of a block. The longest come first, so that a warp's rows are alike in length.
struct Slot {
  /// Its first entry, or its number among the dense rows.
  std::int64_t first;
  std::int32_t length;
  std::int16_t place;
  bool is_dense;
};

struct Machine {
  bool on_host;
  int threads;
  /// Of a real number.
  int scalar_bytes;
  int block_rows;
};

struct Plan {
  Grid grid{};
  std::vector<Slot> slots;
  std::int64_t frequencies = 0, tile_lines = 0;
  bool tabulates_roots = false;

  /// Rows that are cheaper by FFT. Their transforms are kept for a band of frequencies at a time.
  std::vector<std::int64_t> dense_rows;
  std::int64_t band_lines = 0;
  /// The pairs of dense rows in one call of the FFT.
  std::int64_t dense_batch = 0;
};

Plan make_plan(const HostPattern& pattern, const Machine& machine, std::int64_t workspace_bytes);

}  // namespace idem::detail::spectrum
