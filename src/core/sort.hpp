// A crew's stable sort. Each key finds its own place: by counting within a short run, then by bisection as runs merge.
#pragma once

#include <idem/detail/crew.hpp>
#include <idem/detail/exponent.hpp>

#include "core/simd.hpp"

namespace idem::detail {

/// Up to this many keys, the number of barriers does not depend on how many there are.
inline constexpr int most_counted_keys = 128;

template <class Key>
struct Ranking {
  Key* keys;
  /// Where each key was at first.
  int* origins;
};

/// How many of the ascending `keys` are below `key`, or with `or_equal` not above it.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION int count_below(const Key* keys, int count, Key key, bool or_equal) {
  int below = 0;
  for (; count > 0; count /= 2) {
    const Key probe = keys[below + count / 2];
    below += static_cast<int>((probe < key) | (or_equal & (probe == key))) * ((count + 1) / 2);
  }
  return below;
}

/// Places the keys from `own` on, one for each lane of `Keys`, within the run [first, last).
template <class Keys, class Key>
KOKKOS_FORCEINLINE_FUNCTION void place_in_run(const Key* keys, int first, int last, int own, Ranking<Key> sorted) {
  using Integer = typename Format<Key>::Bits;
  using Counts = std::conditional_t<std::is_same_v<Keys, Key>, int, Simd<Integer>>;
  const Keys key = generate<Keys>([&](int lane) { return keys[min(own + lane, last - 1)]; });
  const auto index = generate<Counts>([&](int lane) -> Integer { return own + lane; });
  Counts place = Counts{} + first;
  for (int j = first; j < last; ++j) place = (j < index ? keys[j] <= key : keys[j] < key) ? place + 1 : place;
  for (int lane = 0; lane < width_of<Keys, Key> && own + lane < last; ++lane) {
    sorted.keys[lane_of(place, lane)] = keys[own + lane];
    sorted.origins[lane_of(place, lane)] = own + lane;
  }
}

/// Sorts `keys`, none of them NaN, into `sorted`. It begins and ends with a barrier.
template <class AnyCrew, class Key>
KOKKOS_FORCEINLINE_FUNCTION void sort(const AnyCrew& crew, int count, const Key* keys, Ranking<Key> sorted,
                                      Ranking<Key> spare) {
  const int first_run = count <= most_counted_keys ? most_counted_keys : 32;
  const auto trade = [&] {
    const Ranking<Key> other = spare;
    spare = sorted;
    sorted = other;
  };
  for (int run = first_run; run < count; run *= 2) trade();
  crew.barrier();
  using Keys = std::conditional_t<std::is_same_v<AnyCrew, Solo>, Simd<Key>, Key>;
  share_out(crew, divide_up(count, width_of<Keys, Key>), [&](int number) {
    const int i = number * width_of<Keys, Key>, first = i & -first_run;
    place_in_run<Keys>(keys, first, min(count, first + first_run), i, sorted);
  });
  crew.barrier();
  for (int run = first_run; run < count; run *= 2) {
    trade();
    share_out(crew, count, [&](int i) {
      const int other = min(count, (i & -run) ^ run);
      const Key key = spare.keys[i];
      const int place = (i & ~run) + count_below(spare.keys + other, min(run, count - other), key, other < i);
      sorted.keys[place] = key;
      sorted.origins[place] = spare.origins[i];
    });
    crew.barrier();
  }
}

}  // namespace idem::detail
