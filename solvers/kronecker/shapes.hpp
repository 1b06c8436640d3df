// Partitions as beads on an abacus, where removing a rim hook of length r moves one bead down by r.
#pragma once

#include <idem/kronecker.hpp>

#include <bit>
#include <cstdint>
#include <unordered_map>

namespace idem::detail::kronecker {

/// Part i of l, counted from 1, is a bead at bit λ_i + l − i.
using Beads = std::uint64_t;

Beads beads_of(const Partition& partition);
Partition partition_of(Beads beads);
Beads conjugate(Beads beads);
inline int largest_part(Beads beads) { return static_cast<int>(std::bit_width(beads)) - std::popcount(beads); }
inline Beads without_largest_part(Beads beads) { return beads ^ std::bit_floor(beads); }

/// In reverse lexicographic order.
std::vector<Beads> shapes_of(int n);
/// Numbers whose product is z, the order of the class's centraliser.
std::vector<int> centraliser_factors(Beads rho);
/// How many partitions of `n` have no part above `largest`.
double count_partitions(int n, int largest);

/// Throws unless 1 ≤ n ≤ `limit`.
void check_order(const char* what, std::int64_t n, int limit);

/// Calls `visit(shape, is_negative)` for each bead among `movable` that goes from bit b + r to b, or from b to b + r.
template <class Visit>
void each_move(Beads beads, Beads movable, int r, const Visit& visit) {
  for (; movable != 0; movable &= movable - 1) {
    const Beads low = movable & -movable, high = low << r, moved = beads ^ low ^ high;
    visit(moved >> std::countr_one(moved), (std::popcount(beads & (high - 2 * low)) & 1) != 0);
  }
}

template <class Visit>
void each_hook_removed(Beads beads, int r, const Visit& visit) {
  each_move(beads, beads >> r & ~beads, r, visit);
}

template <class Visit>
void each_hook_added(Beads beads, int r, const Visit& visit) {
  each_move(beads, beads & ~(beads >> r), r, visit);
  // Each empty row is one more bead below the others.
  for (int rows = 1; rows <= r; ++rows) {
    const Beads padded = ((beads + 1) << rows) - 1;
    each_move(padded, 1 & ~(padded >> r), r, visit);
  }
}

/// The shapes of every size up to n.
class Shapes {
 public:
  explicit Shapes(int n);

  const std::vector<Beads>& operator[](int size) const { return by_size_[size]; }
  /// Among those of its size.
  int number(Beads shape) const { return numbers_.find(shape)->second; }

 private:
  std::vector<std::vector<Beads>> by_size_;
  std::unordered_map<Beads, int> numbers_;
};

}  // namespace idem::detail::kronecker
