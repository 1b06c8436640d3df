// How a GPU team brings a step's rows into scratch memory. A warp copies its own right group, and one of the left ones.
#pragma once

#include "dense/staging.hpp"
#include "gram/pass.hpp"
namespace idem::detail::gram {

/// A Column cut down to one pass, so that an address costs one instruction.
struct alignas(16) StagedColumn {
  const char* first;
  unsigned stride, rows;
};

template <class Scalar, int Channels, bool Narrow>
class RowCopier {
  static constexpr int step_rows = step_slots * quad_rows / Channels, slab = group_columns * step_rows;
  static constexpr int entries = packed_size(Channels), group_size = Channels * group_columns, sides = Narrow ? 1 : 2;

 public:
  /// One step's rows, counted from the first of the pass, and the buffer that they go to.
  struct Rows {
    Scalar* buffer;
    unsigned first;
    bool exist;

    KOKKOS_FORCEINLINE_FUNCTION CopySource<Scalar> at(const StagedColumn& column, unsigned k) const {
      const unsigned row = first + k;
      return {reinterpret_cast<const Scalar*>(column.first + std::uint64_t{row} * column.stride), row < column.rows};
    }
  };

  /// Fills `table`, which like a buffer has room for `groups` groups and then the weights. A barrier must follow.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION RowCopier(const Team& team, const Pass<Scalar>& pass, const Tile& tile,
                                        StagedColumn* table, int groups)
      : pass_(pass),
        share_(pass.runs_along_rows, pass.comes_in_pairs, team.lane()),
        table_(table),
        first_weight_(groups * group_size),
        halving_(pass.comes_in_pairs && !pass.runs_along_rows ? 1 : 0),
        groups_{team.warp(), uniform(team.warp() < tile.lefts ? tile.rights + team.warp() : 0)},
        channels_{uniform(team.warp() < tile.rights ? tile.channels[groups_[0]] : 0U),
                  uniform(team.warp() < tile.lefts ? tile.channels[groups_[1]] : 0U)} {
    for (int n = team.rank(); n < (tile.rights + tile.lefts) * group_size; n += team.size()) {
      const int shift = n < tile.rights * group_size ? tile.first_right : tile.first_left - tile.rights;
      // A pair of columns needs only its first, and leaving no gaps avoids bank conflicts.
      if ((n & halving_) == 0)
        table[n - n % group_columns + (n % group_columns >> halving_)] = staged(n + shift * group_size);
    }
    for (int n = team.rank(); n < entries; n += team.size())
      table[first_weight_ + n] = staged(pass.groups * group_size + n);
  }

  KOKKOS_FORCEINLINE_FUNCTION const SlabOrder<Scalar>& order() const { return share_.order; }

  template <class Team, class Pattern>
  KOKKOS_FORCEINLINE_FUNCTION void start_all(const Team& team, Pattern pattern, const Rows& rows) const {
    start_weights<1>(team, rows);
    if (channels_[0] == 0 && channels_[1] == 0) return;
    IDEM_NO_UNROLL
    for (int slot = 0; slot < step_slots; slot += 4 / sides) start_slots<4 / sides, false>(pattern, slot, rows);
  }

  /// The copies that go with one slot of the arithmetic of a full tile.
  template <class Team, class Pattern>
  KOKKOS_FORCEINLINE_FUNCTION void start_share(const Team& team, Pattern pattern, unsigned slot,
                                               const Rows& rows) const {
    if (slot == 2) start_weights<tile_groups>(team, rows);
    if (slot % 2 == 0) start_slots<2, true>(pattern, slot, rows);
  }

 private:
  template <int LeastWarps, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void start_weights(const Team& team, const Rows& rows) const {
    constexpr unsigned count = entries * step_rows, least_threads = LeastWarps * warp_lanes;
    const auto start = [&](bool condition, unsigned n) {
      start_copy_if<1>(condition && rows.exist && pass_.wants[weighted], rows.buffer + first_weight_ * step_rows + n,
                       rows.at(table_[first_weight_ + n / step_rows], n % step_rows));
    };
    const unsigned rank = team.rank();
    start(rank < count, min(rank, count - 1));
    IDEM_NO_UNROLL
    for (unsigned n = rank + team.size(); count > least_threads && n < count; n += team.size()) start(true, n);
  }

  KOKKOS_FORCEINLINE_FUNCTION StagedColumn staged(int place) const {
    const Column<Scalar> column = pass_.table[place];
    if (column.data == nullptr) return {reinterpret_cast<const char*>(pass_.table), 0, 0};
    return {reinterpret_cast<const char*>(column.data + pass_.first_row * column.stride),
            static_cast<unsigned>(column.stride * sizeof(Scalar)), static_cast<unsigned>(pass_.rows)};
  }

  template <int Slots, bool Dense>
  KOKKOS_FORCEINLINE_FUNCTION void start_slots(AnyPattern /*pattern*/, unsigned first, const Rows& rows) const {
    with_pattern<step_rows>(pass_.runs_along_rows, pass_.comes_in_pairs,
                            [&](auto pattern) { this->template start_slots<Slots, Dense>(pattern, first, rows); });
  }

  template <int Slots, bool Dense, class Pattern>
  KOKKOS_FORCEINLINE_FUNCTION void start_slots(Pattern /*pattern*/, unsigned first, const Rows& rows) const {
    constexpr int each = 2 / Pattern::width, copies = Slots * sides * each;
    const auto channel_of = [&](int n) { return (first + n / (sides * each)) % Channels; };
    const auto piece_of = [&](int n) { return (first + n / (sides * each)) / Channels * each + n % each; };
    // A load from scratch memory cannot pass a copy into it, so the loads come first.
    StagedColumn columns[copies];
    IDEM_UNROLL
    for (int n = 0; n < copies; ++n) {
      const StagedColumn* const own = table_ + groups_[n / each % sides] * group_size + (share_.index >> halving_);
      columns[n] = own[channel_of(n) * group_columns + Pattern::index(piece_of(n))];
    }
    IDEM_UNROLL
    for (int n = 0; n < copies; ++n) {
      const int side = n / each % sides;
      const bool is_present = Dense || (channels_[side] >> channel_of(n) & 1) != 0;
      Scalar* const to = share_.template in_piece<Pattern>(rows.buffer + groups_[side] * Channels * slab, piece_of(n));
      start_copy_if<Pattern::width>(rows.exist && is_present, to + channel_of(n) * slab,
                                    rows.at(columns[n], share_.k + Pattern::k(piece_of(n))));
    }
  }

  const Pass<Scalar>& pass_;
  SlabShare<Scalar, step_rows> share_;
  const StagedColumn* table_;
  int first_weight_, halving_, groups_[2];
  unsigned channels_[2];
};

}  // namespace idem::detail::gram
