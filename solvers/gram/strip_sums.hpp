// The chains of one warp: a strip of cells that share their right group. H·X exists only in its registers.
#pragma once

#include "dense/staging.hpp"
#include "gram/pass.hpp"

namespace idem::detail::gram {

static_assert(group_columns == cell_edge && quad_rows == cell_depth);

/// It holds the kinds whose bits are in `Kinds`.
template <class Scalar, int Channels, int MostCells, unsigned Kinds>
class StripSums {
  using Cell = WarpCell<double>;
  using Rights = Cell::Right[kinds];
  static constexpr int step_rows = step_slots * quad_rows / Channels, slab = group_columns * step_rows;
  static constexpr int sums_in_lane = cell_sums / warp_lanes, group_bytes = Channels * slab * sizeof(Scalar);
  /// The slots whose right factors are made at once: at least four, of whole quads.
  static constexpr int run_slots = max(Channels, 4), runs = step_slots / run_slots;

 public:
  /// `heads` is scratch memory for the strip's cells.
  KOKKOS_FORCEINLINE_FUNCTION StripSums(const Pass<Scalar>& pass, const Tile& tile, const Strip& strip, int lane,
                                        Head* heads)
      : pass_(pass),
        lane_(lane),
        count_(uniform(strip.cells)),
        first_cell_(strip.first_cell),
        right_(uniform(strip.right * group_bytes)),
        right_channels_(uniform<unsigned>(tile.channels[strip.right])),
        heads_(heads + lane) {
    IDEM_UNROLL
    for (int m = 0; m < MostCells; ++m) {
      left_[m] = uniform(strip.left[m] * group_bytes);
      IDEM_UNROLL
      for (int kind = 0; kind < kinds; ++kind) {
        if (m >= count_ || !holds(kind)) continue;
        const unsigned channels = uniform(pass.channels_of(kind, tile.channels[strip.left[m]], right_channels_));
        channels_[kind] |= channels << 8 * m;
        if ((channels & right_channels_) != (1U << Channels) - 1) dense_cells_ = 0;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void open(int start) {
    const bool is_new = pass_.panel(start).opens_lane;
    const Head* const heads = pass_.heads + offset(start);
    const double* const tails = pass_.tails + offset(start);
    each_sum([&](int place, Head& head, double& tail) {
      head = is_new ? Head{} : heads[place];
      if (!is_new) tail = tails[place];
    });
  }

  template <bool IsFull>
  KOKKOS_FORCEINLINE_FUNCTION void carry() {
    each_sum<IsFull>([](int /*place*/, Head& head, double& tail) { head.absorb(tail); });
  }

  KOKKOS_FORCEINLINE_FUNCTION void close(int start) {
    Head* const heads = pass_.heads + offset(start);
    double* const tails = pass_.tails + offset(start);
    each_sum([&](int place, const Head& head, double tail) {
      if (pass_.may_continue) heads[place] = head;
      tails[place] = pass_.may_continue ? tail : head.value() + tail;
    });
  }

  /// One step's rows in scratch memory.
  struct Slabs {
    SlabOrder<Scalar> order;
    const Scalar *design, *weights;
  };

  KOKKOS_FORCEINLINE_FUNCTION void add_rows(const Slabs& slabs) {
    const auto nothing = [](int /*slot*/) {};
    IDEM_NO_UNROLL
    for (int run = 0; run < runs && count_ > 0; ++run) {
      if (dense_cells_ == 0) {
        add_some(slabs, run);
      } else if (dense_cells_ == 1) {
        add_all<1>(slabs, run, nothing);
      } else if (dense_cells_ == 2) {
        add_all<2>(slabs, run, nothing);
      } else if (dense_cells_ == 3 || MostCells == 3) {
        add_all<3>(slabs, run, nothing);
      } else if constexpr (MostCells > 3) {
        add_all<MostCells>(slabs, run, nothing);
      }
    }
  }

  /// The same in a full tile. It calls `between(slot)` for each slot on the way.
  template <class Between>
  KOKKOS_FORCEINLINE_FUNCTION void add_full_rows(const Slabs& slabs, const Between& between) {
    IDEM_UNROLL
    for (int run = 0; run < runs; ++run) add_all<tile_groups>(slabs, run, between);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool holds(int kind) { return (Kinds >> kind & 1) != 0; }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset(int start) const {
    return pass_.lane_offset(start) + std::int64_t{first_cell_} * cell_sums +
           Cell::first_column(lane_) * group_columns + Cell::first_row(lane_);
  }

  template <bool IsFull = false, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_sum(const Visit& visit) {
    IDEM_UNROLL
    for (int m = 0; m < MostCells; ++m) {
      if (!IsFull && m >= count_) continue;
      int held = m * sums_in_lane;
      IDEM_UNROLL
      for (int kind = 0; kind < kinds; ++kind) {
        if (!holds(kind)) continue;
        cells_[m][kind].each([&](int i, int j, double& tail) {
          visit(m * cell_sums + kind * kind_sums + j * group_columns + i, heads_[held++ * warp_lanes], tail);
        });
      }
    }
  }

  /// Reads slot `slot` of run `run` of the group that starts at `start` bytes, or of a later one.
  KOKKOS_FORCEINLINE_FUNCTION static auto reader(const Slabs& from, int run, int slot, int start,
                                                 int later_groups = 0) {
    return [=, &from](int j, int k) {
      const Scalar* const place = moved(from.design, start + from.order.place(j, quad_of(run, slot), k));
      return double{place[(later_groups * Channels + slot % Channels) * slab]};
    };
  }
  KOKKOS_FORCEINLINE_FUNCTION static int quad_of(int run, int slot) {
    return run * (run_slots / Channels) + slot / Channels;
  }

  /// X and, if `weighs`, H·X in each slot of a run.
  KOKKOS_FORCEINLINE_FUNCTION void load_rights(const Slabs& from, int run, unsigned present, bool weighs,
                                               Rights* rights) const {
    IDEM_UNROLL
    for (int slot = 0; slot < run_slots; ++slot)
      rights[slot][structural] = Cell::right(lane_, reader(from, run, slot, right_));
    if constexpr (holds(weighted)) {
      if (weighs) weigh_rights(from, run, present, rights);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void weigh_rights(const Slabs& from, int run, unsigned present, Rights* rights) const {
    IDEM_UNROLL
    for (int slot = 0; slot < run_slots; ++slot) rights[slot][weighted] = {};
    IDEM_UNROLL
    for (int d = 0; d < Channels; ++d) {
      if ((present >> d & 1) == 0) continue;
      IDEM_UNROLL
      for (int slot = 0; slot < run_slots; ++slot) {
        const int c = slot % Channels;
        const Scalar* const weight =
            from.weights + packed_place(Channels, c, d) * step_rows + quad_of(run, slot) * quad_rows;
        rights[slot][weighted].add_multiple(lane_, rights[slot - c + d][structural],
                                            [&](int k) { return double{weight[k]}; });
      }
    }
  }

  /// Every channel of every kind held, in exactly `Cells` cells.
  template <int Cells, class Between>
  KOKKOS_FORCEINLINE_FUNCTION void add_all(const Slabs& from, int run, const Between& between) {
    Rights rights[run_slots];
    // Each switch between plain and tensor arithmetic drains the unit that they share. A branch, though always taken,
    // keeps the plain part together. A narrow model has enough warps to hide that.
    load_rights(from, run, ~0U, MostCells < tile_groups || pass_.wants[weighted], rights);
    IDEM_UNROLL
    for (int slot = 0; slot < run_slots; slot += 2) {
      between(run * run_slots + slot);
      between(run * run_slots + slot + 1);
      IDEM_UNROLL
      for (int m = 0; m < Cells; ++m) {
        // Only a tile off the diagonal has four cells in a strip, and its left groups are consecutive.
        const int start = left_[Cells == tile_groups ? 0 : m], later = Cells == tile_groups ? m : 0;
        const Cell::Left left[2] = {Cell::left(lane_, reader(from, run, slot, start, later)),
                                    Cell::left(lane_, reader(from, run, slot + 1, start, later))};
        IDEM_UNROLL
        for (int kind = kinds - 1; kind >= 0; --kind) {
          if (holds(kind)) cells_[m][kind].add(left, {rights[slot][kind], rights[slot + 1][kind]});
        }
      }
    }
  }

  /// Only the channels that each cell needs.
  KOKKOS_FORCEINLINE_FUNCTION void add_some(const Slabs& from, int run) {
    constexpr unsigned in_any_cell = 0x01010101;
    Rights rights[run_slots];
    load_rights(from, run, right_channels_, channels_[weighted] != 0, rights);
    IDEM_UNROLL
    for (int slot = 0; slot < run_slots; ++slot) {
      const unsigned wanted[kinds] = {channels_[weighted] >> slot % Channels, channels_[structural] >> slot % Channels};
      if (((wanted[weighted] | wanted[structural]) & in_any_cell) == 0) continue;
      Cell::Left left[MostCells];
      IDEM_UNROLL
      for (int m = 0; m < MostCells; ++m) left[m] = Cell::left(lane_, reader(from, run, slot, left_[m]));
      if (holds(structural) && (wanted[structural] & in_any_cell) != 0)
        add_where(structural, wanted[structural], left, rights[slot]);
      if (holds(weighted) && (wanted[weighted] & in_any_cell) != 0)
        add_where(weighted, wanted[weighted], left, rights[slot]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_where(Kind kind, unsigned wanted, const Cell::Left* left, const Rights& right) {
    IDEM_UNROLL
    for (int m = 0; m < MostCells; ++m) {
      if ((wanted >> 8 * m & 1) != 0) cells_[m][kind].add(left[m], right[kind]);
    }
  }

  const Pass<Scalar>& pass_;
  int lane_, count_, first_cell_, right_, left_[MostCells];
  /// `channels_` has a byte for each cell.
  unsigned right_channels_, channels_[kinds] = {};
  /// All of them, or none if one lacks something.
  int dense_cells_ = count_;
  Head* heads_;
  Cell cells_[MostCells][kinds];
};

}  // namespace idem::detail::gram
