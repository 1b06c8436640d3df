// Rounds a slab's sums to coefficients, and counts each as often as conjugation and permutation repeat it.
#pragma once

#include <idem/detail/crew.hpp>

#include "kronecker/slab.hpp"
#include "kronecker/tally.hpp"

#include <Kokkos_Core.hpp>

#include <set>

namespace idem::detail::kronecker {

/// How many unordered and ordered triples of partitions have each of the two coefficients of rows a ≤ b ≤ c.
struct Repeats {
  std::uint8_t unordered[2], ordered[2];

  /// The kind has bits for a = b, b = c, and for each of the three being its own conjugate.
  static std::vector<Repeats> by_kind() {
    std::vector<Repeats> all(32);
    for (unsigned kind = 0; kind < 32; ++kind) {
      const int b = (kind & 1) != 0 ? 0 : 2, rows[3] = {0, b, (kind & 2) != 0 ? b : 4};
      std::set<std::multiset<int>> seen;
      for (unsigned flips = 0; flips < 8; ++flips) {
        std::multiset<int> triple;
        for (int k = 0; k < 3; ++k) triple.insert(rows[k] + static_cast<int>((flips & ~(kind >> 2)) >> k & 1));
        if (!seen.insert(triple).second) continue;
        const std::size_t distinct = std::set<int>(triple.begin(), triple.end()).size();
        all[kind].unordered[std::popcount(flips) % 2] += 1;
        all[kind].ordered[std::popcount(flips) % 2] += distinct * (distinct + 1) / 2;
      }
    }
    return all;
  }
};

KOKKOS_FORCEINLINE_FUNCTION int binary_digits(Int128 g) {
  const auto digits = [](std::uint64_t word) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll(static_cast<long long>(word));
#else
    return word == 0 ? 0 : 64 - __builtin_clzll(word);
#endif
  };
  const auto high = static_cast<std::uint64_t>(g >> 64);
  return high != 0 ? 64 + digits(high) : digits(static_cast<std::uint64_t>(g));
}

/// Each crew adds its tile to totals of its own, which the host collects when it likes.
struct TallyTiles {
  static constexpr int threads = 128, tile_wide = threads, tile_narrow = 64;

  struct Scratch {
    Tally tallies[threads];
    unsigned histogram[Census::sizes];
  };

  Slabs slabs;
  int tiles_wide, tiles_narrow;
  const Repeats* repeats;
  TileTotals* totals;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, Scratch& scratch) const {
    const Slabs::Slab slab = slabs[index / tiles_wide / tiles_narrow];
    const Interval wide = piece(slab.wide.count, tile_wide, static_cast<int>(index % tiles_wide));
    const Interval narrow = piece(slab.narrow.count, tile_narrow, static_cast<int>(index / tiles_wide % tiles_narrow));
    if (wide.count <= 0 || narrow.count <= 0) return;
    share_out(crew, Census::sizes, [&](int size) { scratch.histogram[size] = 0; });
    crew.barrier();
    Tally tally;
    for (int j = narrow.first; j < narrow.end(); ++j) {
      share_out(crew, wide.count, [&](int i) {
        count(slab, j, wide.first + i, tally, [&](int size, unsigned times) {
          if constexpr (std::is_same_v<AnyCrew, Solo>) {
            scratch.histogram[size] += times;
          } else {
            Kokkos::atomic_add(&scratch.histogram[size], times);
          }
        });
      });
    }
    scratch.tallies[crew.rank] = tally;
    crew.barrier();
    share_out(crew, Census::sizes, [&](int size) { totals[index].histogram[size] += scratch.histogram[size]; });
    if (crew.rank != 0) return;
    for (int rank = 1; rank < crew.size; ++rank) tally.join(scratch.tallies[rank]);
    totals[index].tally.join(tally);
  }

 private:
  template <class Note>
  KOKKOS_FORCEINLINE_FUNCTION void count(const Slabs::Slab& slab, int j, int i, Tally& tally, const Note& note) const {
    const int one = slab.narrow.first + j, other = slab.wide.first + i, a = min(one, other), b = slab.b,
              c = max(one, other);
    const int* const numbers = slabs.table.numbers;
    const auto bit = [](bool condition, int place) { return static_cast<int>(condition) << place; };
    const auto is_own_conjugate = [&](int row) { return numbers[2 * row] == numbers[2 * row + 1]; };
    const Repeats times = repeats[bit(a == b, 0) | bit(b == c, 1) | bit(is_own_conjugate(a), 2) |
                                  bit(is_own_conjugate(b), 3) | bit(is_own_conjugate(c), 4)];
    Int128 g[2];
    slabs.coefficients(slab, j, i, g);
    IDEM_UNROLL
    for (int odd = 0; odd < 2; ++odd) {
      note(min(binary_digits(g[odd]), Census::sizes - 1), times.unordered[odd]);
      tally.sum += g[odd] * times.unordered[odd];
      tally.squares.add_product(g[odd] * times.ordered[odd], g[odd]);
      if (g[odd] < tally.largest || g[odd] == 0) continue;
      for (int flips = 0; flips < 4; ++flips) {
        const int x = flips & 1, y = flips >> 1;
        tally.meet(g[odd], key_of(numbers[2 * a + x], numbers[2 * b + y], numbers[2 * c + (x ^ y ^ odd)]));
      }
    }
  }
};

}  // namespace idem::detail::kronecker
