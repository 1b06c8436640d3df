// The census's sums. They are integers, so they have no order.
#pragma once

#include <idem/census.hpp>
#include <idem/detail/math.hpp>

namespace idem::detail::kronecker {

/// An unsigned integer of 192 bits.
struct Wide {
  __extension__ using Half = unsigned __int128;
  Half low = 0;
  std::uint64_t high = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(const Wide& other) {
    low += other.low;
    high += other.high + static_cast<std::uint64_t>(low < other.low);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(Half a, Half b) {
    const auto bottom = [](Half x) { return static_cast<std::uint64_t>(x); };
    const Half middle = (a >> 64) * bottom(b) + bottom(a) * (b >> 64);
    add({Half{bottom(a)} * bottom(b), bottom(a >> 64) * bottom(b >> 64)});
    add({middle << 64, bottom(middle >> 64)});
  }
};

/// Three numbers of partitions, in ascending order, so that keys compare like triples.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t key_of(int i, int j, int k) {
  const std::int64_t least = min(i, min(j, k)), most = max(i, max(j, k));
  return least << 40 | (i + j + k - least - most) << 20 | most;
}

struct Tally {
  Int128 sum = 0, largest = 0;
  Wide squares;
  std::int64_t largest_at = 0;

  KOKKOS_FORCEINLINE_FUNCTION void meet(Int128 g, std::int64_t key) {
    if (g > largest || (g == largest && key < largest_at)) largest = g, largest_at = key;
  }

  KOKKOS_FORCEINLINE_FUNCTION void join(const Tally& other) {
    sum += other.sum;
    squares.add(other.squares);
    meet(other.largest, other.largest_at);
  }
};

struct TileTotals {
  Tally tally;
  std::int64_t histogram[Census::sizes] = {};
};

void add_to(Census& census, const TileTotals& totals);
TileTotals totals_of(const Census& census);
/// Where one of `parts` of equal cost begins, among the slabs from `first` to `last`.
int first_slab_of(const Census& census, int first, int last, int part, int parts);

}  // namespace idem::detail::kronecker
