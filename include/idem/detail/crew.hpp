// A crew is the threads that share one small job: one CPU thread, a GPU team, or some lanes of one.
//
// Crews in one team share its barrier, so all must make the same calls, if need be with nothing to do.
#pragma once

#include <idem/detail/math.hpp>

namespace idem::detail {

struct Solo {
  static constexpr int rank = 0, size = 1;
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {}
};

/// The rank of a thread that only attends a crew's barriers.
inline constexpr int idle_rank = 1 << 30;

template <class Team>
struct Crew {
  const Team& team;
  int rank, size;
  /// Scratch memory with a word for each thread.
  std::uint64_t* board;

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team.barrier(); }
};

template <class AnyCrew, class Function>
KOKKOS_FORCEINLINE_FUNCTION void share_out(const AnyCrew& crew, int count, const Function& function) {
  for (int i = crew.rank; i < count; i += crew.size) function(i);
}

/// Calls `visit(rank, word)` with each thread's `word`. It is also a barrier.
template <class AnyCrew, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void poll([[maybe_unused]] const AnyCrew& crew, std::uint64_t word, const Visit& visit) {
  if constexpr (std::is_same_v<AnyCrew, Solo>) {
    visit(0, word);
  } else {
    if (crew.rank != idle_rank) crew.board[crew.rank] = word;
    crew.barrier();
    for (int rank = 0; rank < crew.size; ++rank) visit(rank, crew.board[rank]);
    crew.barrier();
  }
}

/// The largest |`value(i)`|, or a NaN if there is one.
template <class AnyCrew, class Value>
KOKKOS_FORCEINLINE_FUNCTION auto largest_magnitude(const AnyCrew& crew, int count, const Value& value) {
  using Scalar = decltype(value(0));
  using Bits = BitsOf<Scalar>;
  // Magnitudes order like their bits, with NaNs last, and a loop over integers vectorises.
  Bits own = 0;
  share_out(crew, count, [&](int i) { own = max(own, bit_cast<Bits>(abs(value(i)))); });
  Scalar largest = 0;
  poll(crew, own, [&](int /*rank*/, std::uint64_t word) {
    largest = larger_magnitude(largest, bit_cast<Scalar>(static_cast<Bits>(word)));
  });
  return largest;
}

/// Calls `place(i, sum, total)` with the sum of `amount` over all before i, and returns the total.
template <class AnyCrew, class Amount, class Place>
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t running_sums(const AnyCrew& crew, int count, const Amount& amount,
                                                       const Place& place) {
  const int each = count <= crew.size ? 1 : divide_up(count, crew.size);
  const int first = crew.rank * each, last = min(count, first + each);
  std::uint64_t own = 0, before = 0, total = 0;
  for (int i = first; i < last; ++i) own += amount(i);
  poll(crew, own, [&](int rank, std::uint64_t word) {
    if (rank == crew.rank) before = total;
    total += word;
  });
  for (int i = first; i < last; ++i) {
    place(i, before, total);
    before += amount(i);
  }
  return total;
}

}  // namespace idem::detail
