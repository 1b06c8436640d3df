// The one pass over a tile that feeds all summaries. It reads each bin once, and updates three words for every 32.
#pragma once

#include "spectrum/peaks.hpp"

namespace idem::detail::spectrum {

/// Odd pools of signed frequencies, with zero in the middle of cell 0. A frequency and its negative are in opposite
/// cells.
struct Pooling {
  int pool, reach;

  /// At most `side` cells for an axis of `length`.
  static Pooling within(std::int64_t side, std::int64_t length) {
    const std::int64_t pool = divide_up(length | 1, max<std::int64_t>(side - 1, 0) | 1) | 1;
    return {static_cast<int>(pool), static_cast<int>((length / 2 + pool / 2) / pool)};
  }

  KOKKOS_FORCEINLINE_FUNCTION int cells() const { return 2 * reach + 1; }
  KOKKOS_FORCEINLINE_FUNCTION int cell(int frequency) const {
    return (frequency + (frequency < 0 ? -(pool / 2) : pool / 2)) / pool;
  }
  KOKKOS_FORCEINLINE_FUNCTION int end_of(int cell) const { return cell * pool + pool / 2 + 1; }
};

/// The largest |Y|² in each cell with v ≥ 0, as the bits of a double.
struct HalfPicture {
  Pooling down, across;
  std::uint64_t* cells;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t size() const { return std::int64_t{down.cells()} * (across.reach + 1); }
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* at(int row, int column) const {
    return cells + column * down.cells() + down.reach + row;
  }
};

/// Adds the conjugate half, and takes logarithms.
struct Unfold {
  HalfPicture right;
  float* pixels;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t pixel) const {
    const int width = right.across.cells();
    const int row = static_cast<int>(pixel) / width - right.down.reach,
              column = static_cast<int>(pixel) % width - right.across.reach;
    const std::uint64_t power =
        max(column >= 0 ? *right.at(row, column) : 0, column <= 0 ? *right.at(-row, -column) : 0);
    pixels[pixel] = ::log1pf(static_cast<float>(sqrt(bit_cast<double>(power))));
  }
};

/// A sum in integers, which no order of tiles or ranks can change. Its terms are scaled so that they should come to
/// under 2^61.
struct alignas(16) FixedSum {
  std::uint64_t whole = 0, fraction = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(double term) {
    term = term < 0x1p62 ? term : 0x1p62;
    const auto integer = static_cast<std::int64_t>(term);
    *this += FixedSum{
        static_cast<std::uint64_t>(integer),
        static_cast<std::uint64_t>(static_cast<std::int64_t>((term - static_cast<double>(integer)) * 0x1p62)) << 2};
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const FixedSum& other) {
    fraction += other.fraction;
    whole += other.whole + (fraction < other.fraction ? 1 : 0);
  }
  double value() const { return static_cast<double>(whole) + static_cast<double>(fraction) * 0x1p-64; }
};

template <class Scalar, int Width>
struct Scan {
  RawTile<Scalar> tile;
  Tournament tournament;
  HalfPicture picture;
  /// One for each item, shared by all tiles.
  FixedSum* energies;
  double energy_scale;

  KOKKOS_FORCEINLINE_FUNCTION Stretches<Width> stretches() const { return {tournament.rows}; }

  struct Lanes {
    Scalar energy[Width] = {}, largest[Width] = {};
    float best[Width] = {};
    int best_line[Width] = {};
  };

  KOKKOS_FORCEINLINE_FUNCTION void read(const Stretch& stretch, int line, Lanes& lanes) const {
    const int v = static_cast<int>(tile.first_v) + line;
    const Scalar copies = tournament.is_own_mirror(v) ? 1 : 2;
    const Excluded excluded = tournament.excluded(v);
    IDEM_SIMD_LOOP
    for (int i = 0; i < stretch.count; ++i) {
      const Scalar power = power_of(tile(stretch, i, line));
      const float rank = excluded.rank(stretch.frequency + i, static_cast<float>(power));
      lanes.energy[i] = fma(copies, power, lanes.energy[i]);
      lanes.largest[i] = max(lanes.largest[i], power);
      lanes.best_line[i] = rank > lanes.best[i] ? line : lanes.best_line[i];
      lanes.best[i] = max(lanes.best[i], rank);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void paint(const Stretch& stretch, int column, Lanes& lanes) const {
    // An even number of rows has one frequency at both edges.
    if (2 * stretch.frequency == -tournament.rows)
      raise(picture.at(picture.down.reach, column), bit_cast<std::uint64_t>(double{lanes.largest[0]}));
    for (int i = 0, row = picture.down.cell(stretch.frequency); i < stretch.count; ++row) {
      Scalar largest = 0;
      for (const int last = Width == 1 ? 1 : min(stretch.count, picture.down.end_of(row) - stretch.frequency); i < last;
           ++i) {
        largest = max(largest, lanes.largest[i]);
        lanes.largest[i] = 0;
      }
      raise(picture.at(row, column), bit_cast<std::uint64_t>(double{largest}));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t item) const {
    const int count = stretches().count(), run = static_cast<int>(item) / count, index = static_cast<int>(item) % count;
    const Stretch stretch = stretches().at(index, tile.resampling.grid);
    const int first_v = static_cast<int>(tile.first_v), last = min(tile.count, (run + 1) * run_lines);
    const float weakest = power_in(tournament.leaders[Tournament::buckets]);
    FixedSum energy = energies[item];
    Lanes lanes;
    for (int line = run * run_lines, column = picture.across.cell(first_v + line); line < last; ++column) {
      const int stop = min(last, picture.across.end_of(column) - first_v);
      IDEM_DEVICE_UNROLL(8)
      for (; line < stop; ++line) read(stretch, line, lanes);
      paint(stretch, column, lanes);
    }
    double own_energy = 0;
    for (int i = 0; i < stretch.count; ++i) {
      own_energy += lanes.energy[i];
      const int place = run * tournament.rows + stretch.u + i;
      const Key key = tournament.key(lanes.best[i], lanes.best_line[i], stretch.u + i);
      tournament.runs[place] = key;
      if (lanes.best[i] > weakest) raise(tournament.leaders + place % Tournament::buckets, key);
    }
    energy.add(own_energy * energy_scale);
    energies[item] = energy;
  }
};

}  // namespace idem::detail::spectrum
