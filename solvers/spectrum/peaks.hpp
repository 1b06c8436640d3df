// The strongest bins, by a tournament that stays on the device. The scan of a tile leaves the best bin of each run (one
// u, 32 lines) and the best run of each bucket. One crew then draws winners for as long as they beat the weakest peak
// so far.
#pragma once

#include "reduce/tile_sum.hpp"
#include "spectrum/tile.hpp"

namespace idem::detail::spectrum {

/// |Y|² as a float in the high half, and in the low half the complement of a number that breaks ties.
using Key = std::uint64_t;

KOKKOS_FORCEINLINE_FUNCTION Key key_of(float power, std::uint32_t number) {
  return Key{bit_cast<std::uint32_t>(power)} << 32 | ~number;
}
KOKKOS_FORCEINLINE_FUNCTION float power_in(Key key) { return bit_cast<float>(static_cast<std::uint32_t>(key >> 32)); }

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar power_of(Complex<Scalar> y) {
  return fma(y.real(), y.real(), y.imag() * y.imag());
}

struct FoundPeak {
  Key key;
  std::int64_t u, v;
  double real, imaginary;
};

/// The signed frequencies u that cannot be peaks in one line.
struct Excluded {
  int least, most;

  KOKKOS_FORCEINLINE_FUNCTION float rank(int frequency, float power) const {
    // One comparison, which a CPU vectorises.
    return static_cast<unsigned>(frequency - least) >= static_cast<unsigned>(most - least + 1) ? power : 0;
  }
};

struct Tournament {
  static constexpr int buckets = 1024;

  int rows, columns, exclusion, places;
  /// For each run of the tile and each u.
  Key* runs;
  /// Run r is in bucket r modulo their number. The key after the last is the weakest peak's.
  Key* leaders;
  FoundPeak* peaks;

  /// Such a line holds both bins of each conjugate pair.
  KOKKOS_FORCEINLINE_FUNCTION bool is_own_mirror(int v) const { return v == 0 || 2 * v == columns; }

  KOKKOS_FORCEINLINE_FUNCTION Excluded excluded(int v) const {
    const int reach = v <= exclusion ? exclusion : -1;
    return {is_own_mirror(v) ? -max((rows - 1) / 2, reach) : -max(reach, 0), reach};
  }

  KOKKOS_FORCEINLINE_FUNCTION Key key(float power, int line, int u) const { return key_of(power, line * rows + u); }
};

template <class Scalar>
struct DrawPeaks {
  static constexpr int scratch_doubles = team_lanes;

  RawTile<Scalar> tile;
  Tournament tournament;
  /// Peaks are numbered as they are found, which among equals is by v and then u.
  std::uint32_t first_number;

  template <class AnyCrew, class KeyOf>
  KOKKOS_FORCEINLINE_FUNCTION static Key best_of(const AnyCrew& crew, int count, const KeyOf& key) {
    Key own = 0;
    share_out(crew, count, [&](int i) { own = max(own, key(i)); });
    if constexpr (std::is_same_v<AnyCrew, Solo>) {
      return own;
    } else {
      // In two rounds of 16, since a poll of all lanes would take most of the kernel's time.
      for (int stride = fold_width; stride > 0; stride /= fold_width) {
        crew.board[crew.rank] = own;
        crew.barrier();
        for (int i = 0; i < fold_width; ++i) own = max(own, crew.board[crew.rank % stride + i * stride]);
        crew.barrier();
      }
      return own;
    }
  }

  /// Puts the runner-up of its run in the place of `winner`.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void retire(const AnyCrew& crew, Key winner, const Stretch& bin, int run) const {
    const Key next = best_of(crew, min(tile.count - run * run_lines, int{run_lines}), [&](int j) {
      const int line = run * run_lines + j;
      const auto power = static_cast<float>(power_of(tile(bin, 0, line)));
      const Key key = tournament.key(
          tournament.excluded(static_cast<int>(tile.first_v) + line).rank(bin.frequency, power), line, bin.u);
      return key < winner ? key : 0;
    });
    const int index = run * tournament.rows + bin.u, bucket = index % Tournament::buckets;
    const int members = divide_up(divide_up(tile.count, run_lines) * tournament.rows - bucket, Tournament::buckets);
    if (crew.rank == 0) tournament.runs[index] = next;
    crew.barrier();
    const Key leader = best_of(crew, members, [&](int i) { return tournament.runs[bucket + i * Tournament::buckets]; });
    if (crew.rank == 0) tournament.leaders[bucket] = leader;
    crew.barrier();
  }

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const auto crew = crew_of(team);
    Key weakest = tournament.leaders[Tournament::buckets];
    for (std::uint32_t number = first_number;; ++number) {
      const Key winner = best_of(crew, Tournament::buckets, [&](int i) { return tournament.leaders[i]; });
      if (power_in(winner) <= power_in(weakest)) break;
      const auto place = static_cast<int>(~static_cast<std::uint32_t>(winner)), line = place / tournament.rows;
      const Stretch bin = Stretches<1>{tournament.rows}.at(place % tournament.rows, tile.resampling.grid);
      weakest = ~best_of(crew, tournament.places, [&](int i) {
        FoundPeak& peak = tournament.peaks[i];
        if (peak.key == weakest) {
          const Complex<Scalar> y = tile(bin, 0, line);
          peak = FoundPeak{key_of(power_in(winner), number), bin.u, tile.first_v + line, y.real(), y.imag()};
        }
        return ~peak.key;
      });
      retire(crew, winner, bin, line / run_lines);
    }
    share_out(crew, Tournament::buckets + 1,
              [&](int i) { tournament.leaders[i] = i < Tournament::buckets ? 0 : weakest; });
  }
};

/// The empty places have the keys 0, 1, 2 and so on.
struct OpenTournament {
  Tournament tournament;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    if (i <= Tournament::buckets) tournament.leaders[i] = 0;
    if (i < tournament.places) tournament.peaks[i] = FoundPeak{static_cast<Key>(i), 0, 0, 0, 0};
  }
};

}  // namespace idem::detail::spectrum
