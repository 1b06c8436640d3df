// One row of a sparse product, gathered in a hash table: by a CPU thread, or by some lanes of a warp.
//
// The left factor's entries are taken one at a time, and the columns in a row of the right factor differ. So each sum
// takes its products in the left row's order, whoever forms it and wherever its column lands.
#pragma once

#include "core/workers.hpp"

#include <algorithm>

namespace idem::detail::amg {

/// A table of this many bits fits the scratch memory of any GPU. A product with a longer row is refused, on every back
/// end alike.
inline constexpr int most_table_bits = 11;
inline constexpr int vacant = -1;

KOKKOS_FORCEINLINE_FUNCTION constexpr int table_capacity(int bits) { return 3 << (bits - 2); }
KOKKOS_FORCEINLINE_FUNCTION int home_slot(int column, int bits) {
  return static_cast<int>(static_cast<std::uint32_t>(column) * 0x9E3779B1U >> (32 - bits));
}

/// An entry of the left factor: row `row` of the right one enters `factor` times, if it counts.
struct Term {
  int row;
  double factor;
  bool counts = true;
};

struct Extent {
  std::int64_t first;
  int count;
};

/// A CPU reads this many entries past a row of the right factor, which the arrays must allow.
inline constexpr int most_entries_at_once = 16;

/// Short rows of uneven length defeat a CPU's branch prediction. So it first lists the products, in runs of one length
/// that the next overwrites, and then adds them up in one long loop.
class HostRowTable {
  static constexpr int bits = most_table_bits, slots = 1 << bits, list_length = table_capacity(bits) / 4;

 public:
  HostRowTable() { std::fill_n(keys_, slots, 0); }

  int count() const { return count_; }
  bool has_overflowed() const { return count_ > table_capacity(bits); }

  template <bool HasValues, class Left, class Right>
  void gather(const Left& left, const Right& right, int row, Extent terms) {
    tag_ += std::uint64_t{1} << 32;
    count_ = 0;
    int listed = 0;
    for (int step = 0; step < terms.count; ++step) {
      const Term term = left.term(row, terms, step);
      const Extent entries = right.extent(term.row);
      const int count = entries.count & -static_cast<int>(term.counts);
      const auto list = [&](int done) {
        IDEM_SIMD_LOOP
        for (int i = 0; i < Right::entries_at_once; ++i) {
          listed_columns_[listed + i] = right.column(entries, done + i);
          if (HasValues) products_[listed + i] = term.factor * right.value(term.row, entries, done + i);
        }
        listed += min(count - done, int{Right::entries_at_once});
        if (listed > list_length) [[unlikely]]
          add_listed<HasValues>(std::exchange(listed, 0));
      };
      list(0);
      if (count > Right::entries_at_once) [[unlikely]] {
        for (int done = Right::entries_at_once; done < count; done += Right::entries_at_once) list(done);
      }
    }
    add_listed<HasValues>(listed);
  }

  void write(bool sorted, int* columns, double* values) {
    constexpr int group = 8;
    if (sorted) {
      for (int i = 0; i < count_; ++i) found_[i] = static_cast<int>(keys_[used_[i]]);
      std::fill_n(found_ + count_, group, INT32_MAX);
      for (int first = 0; first < count_; first += group) {
        int places[group] = {};
        for (int other = 0; other < count_; ++other) {
          IDEM_SIMD_LOOP
          for (int i = 0; i < group; ++i) places[i] += found_[other] < found_[first + i] ? 1 : 0;
        }
        std::copy_n(places, group, places_ + first);
      }
    }
    for (int i = 0; i < count_; ++i) {
      const int place = sorted ? places_[i] : i;
      columns[place] = static_cast<int>(keys_[used_[i]]);
      values[place] = std::exchange(values_[used_[i]], 0);
    }
  }

 private:
  template <bool HasValues>
  [[gnu::noinline]] void add_listed(int listed) {
    if (has_overflowed()) return;
    const std::uint64_t tag = tag_;
    int count = count_;
    for (int i = 0; i < listed; ++i) {
      const std::uint64_t key = tag | static_cast<std::uint32_t>(listed_columns_[i]);
      std::uint32_t slot = home_slot(listed_columns_[i], bits);
      // Whether a column is new cannot be predicted either, so only a collision branches.
      while ((keys_[slot] ^ key) - 1 < UINT32_MAX) [[unlikely]]
        slot = (slot + 1) % slots;
      if constexpr (HasValues) {
        used_[count] = static_cast<std::uint16_t>(slot);
        values_[slot] += products_[i];
      }
      count += keys_[slot] == key ? 0 : 1;
      keys_[slot] = key;
    }
    count_ = count;
  }

  /// A slot is taken if the high half of its key is this row's.
  std::uint64_t keys_[slots], tag_ = 0;
  double values_[slots] = {}, products_[list_length + most_entries_at_once];
  int listed_columns_[list_length + most_entries_at_once];
  /// For each column, as they were found: its slot, itself, and its place in the sorted row.
  std::uint16_t used_[slots];
  int found_[slots], places_[slots];
  int count_ = 0;
};

/// All crews of a warp keep in step; where lanes cannot shuffle, all of a team do.
template <class Member>
struct LaneCrew {
  Member member;
  int rank, size;

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    if constexpr (can_shuffle<Member>) {
      member.warp_barrier();
    } else {
      member.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int most_in_warp(int value) const {
    if constexpr (can_shuffle<Member>) {
      for (int gap = size; gap < warp_lanes; gap *= 2)
        value =
            max(value, static_cast<int>(member.word_from(value, (member.team_rank() ^ gap) % warp_lanes, warp_lanes)));
    } else {
      member.team_reduce(Kokkos::Max<int>(value));
    }
    return value;
  }
};

KOKKOS_FORCEINLINE_FUNCTION constexpr int lane_table_bytes(int bits, bool has_values) {
  return ((has_values ? 14 : 4) << bits) + 8;
}

/// It needs eight slots for each lane, so that there is room for the step in which it overflows.
template <class Member, bool HasValues>
class LaneRowTable {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LaneRowTable(const LaneCrew<Member>& crew, char* scratch, int bits)
      : crew_(crew),
        bits_(bits),
        values_(reinterpret_cast<double*>(scratch)),
        columns_(reinterpret_cast<int*>(values_ + (HasValues ? 1 << bits : 0))),
        count_(columns_ + (1 << bits)),
        used_(reinterpret_cast<std::uint16_t*>(count_ + 2)) {
    share_out(crew, 1 << bits, [&](int slot) {
      columns_[slot] = vacant;
      if constexpr (HasValues) values_[slot] = 0;
    });
    if (crew.rank == 0) *count_ = 0;
    crew.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION int count() const { return *count_; }
  KOKKOS_FORCEINLINE_FUNCTION bool has_overflowed() const { return *count_ > table_capacity(bits_); }

  /// With values, the row must be known to fit.
  template <bool, class Left, class Right>
  KOKKOS_FORCEINLINE_FUNCTION void gather(const Left& left, const Right& right, int row, Extent terms) {
    const int steps = crew_.most_in_warp(terms.count);
    // Each step fetches what the next will need first.
    const auto fetch = [&](int step, Term& term) {
      term = step < terms.count ? left.term(row, terms, step) : Term{0, 0, false};
      return term.counts ? right.extent(term.row) : Extent{0, 0};
    };
    Term term{}, next_term{};
    Extent next = fetch(0, next_term);
    bool is_full = false;
    for (int step = 0; step < steps; ++step) {
      const Extent entries = next;
      term = next_term;
      next = fetch(step + 1, next_term);
      IDEM_NO_UNROLL
      for (int i = crew_.rank; i < entries.count && !is_full; i += crew_.size) {
        const double product = HasValues ? term.factor * right.value(term.row, entries, i) : 0;
        const int slot = claim(right.column(entries, i), is_full);
        if constexpr (HasValues) values_[slot] += product;
      }
      if (HasValues || step == steps - 1) crew_.barrier();
    }
  }

  /// Unless `sorted`, the order may differ from run to run.
  KOKKOS_FORCEINLINE_FUNCTION void write(bool sorted, int* columns, double* values) const {
    const int total = count();
    share_out(crew_, total, [&](int i) {
      const int slot = used_[i], column = columns_[slot];
      int place = sorted ? 0 : i;
      for (int other = 0; sorted && other < total; ++other) place += columns_[used_[other]] < column ? 1 : 0;
      columns[place] = column;
      values[place] = values_[slot];
    });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int claim(int column, bool& is_full) {
    int slot = home_slot(column, bits_), found = swap_in_scratch(columns_ + slot, vacant, column);
    while (found != vacant && found != column) {
      slot = (slot + 1) & ((1 << bits_) - 1);
      found = swap_in_scratch(columns_ + slot, vacant, column);
    }
    if (found == vacant) {
      const int number = count_in_scratch(count_);
      if constexpr (HasValues) used_[number] = static_cast<std::uint16_t>(slot);
      is_full = !HasValues && number >= table_capacity(bits_);
    }
    return slot;
  }

  const LaneCrew<Member>& crew_;
  int bits_;
  double* values_;
  int *columns_, *count_;
  /// The slots in use, as they were claimed.
  std::uint16_t* used_;
};

}  // namespace idem::detail::amg
