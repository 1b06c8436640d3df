// A GPU's traversal. A team takes one tile of one lane, and each warp one strip.
//
// For each row and channel, a tile off the diagonal reads 128 numbers and does 2 · 64 · 64 fma.
#pragma once

#include "gram/row_copier.hpp"
#include "gram/strip_sums.hpp"

namespace idem::detail::gram {

/// The loops are fastest if the pass wants exactly the kinds whose bits are in `Kinds`. It may want fewer.
template <class Scalar, int Channels, bool Narrow, unsigned Kinds>
struct DevicePass {
  static constexpr int most_warps = Narrow ? narrow_strips : tile_groups, resident_teams = Narrow ? 1 : 2;
  static constexpr int step_rows = step_slots * quad_rows / Channels;
  static constexpr int entries = packed_size(Channels), group_size = Channels * group_columns;

  Pass<Scalar> pass;
  const Tile* tiles;
  int tile_count, tile_cells;
  /// Where scratch memory is short, several teams share a tile, each with `tile_groups` of its strips.
  int parts = 1;

  int buffers = 2;

  KOKKOS_FORCEINLINE_FUNCTION int groups() const { return Narrow ? pass.groups : 2 * tile_groups; }
  KOKKOS_FORCEINLINE_FUNCTION int cells() const { return Narrow ? tile_cells : tile_groups * tile_groups; }
  KOKKOS_FORCEINLINE_FUNCTION int table_size() const { return groups() * group_size + entries; }
  KOKKOS_FORCEINLINE_FUNCTION int buffer_elements() const { return table_size() * step_rows; }
  int fixed_bytes() const { return table_size() * sizeof(StagedColumn) + cells() * cell_sums * sizeof(Head); }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const int tile_number = static_cast<int>(team.index) / parts, part = static_cast<int>(team.index) % parts;
    const Tile& tile = tiles[tile_number % tile_count];
    const int start = uniform(tile_number / tile_count);
    auto* const heads = reinterpret_cast<Head*>(team.scratch);
    auto* const table = reinterpret_cast<StagedColumn*>(heads + cells() * cell_sums);
    auto* const scratch = reinterpret_cast<Scalar*>(table + table_size());
    using Copier = RowCopier<Scalar, Channels, Narrow>;
    const Copier copier(team, pass, tile, table, groups());
    using Sums = StripSums<Scalar, Channels, Narrow ? narrow_strip_cells : tile_groups, Kinds>;
    const Strip own = parts == 1 || team.warp() / tile_groups == part ? tile.strips[team.warp()] : Strip{};
    const int earlier_cells = own.cells == 0 ? 0 : own.first_cell - tile.strips[part * tile_groups].first_cell;
    Sums strip(pass, tile, own, team.lane(), heads + earlier_cells * cell_sums);
    strip.open(start);

    const int panels = uniform(divide_up(pass.panels() - start, pass.lanes));
    const int last_rows = pass.panel(start + (panels - 1) * pass.lanes).rows,
              earlier_steps = (panels - 1) * steps_in_panel;
    const int first_carry = pass.panel(start).opens_lane ? steps_in_panel : 0;
    const auto row_of = [&](unsigned step) {
      return ((start + step / steps_in_panel * pass.lanes) * steps_in_panel + step % steps_in_panel) * step_rows;
    };
    const auto buffer_of = [&](const Stage& stage) { return scratch + stage.buffer * buffer_elements(); };
    const int steps = uniform(earlier_steps + divide_up(last_rows, step_rows));
    const auto rows_of = [&](const Stage& stage) {
      return typename Copier::Rows{buffer_of(stage), row_of(stage.step), stage.step < steps};
    };
    const auto ends_panel_before = [&](const Stage& now) {
      return (now.step & (steps_in_panel - 1)) == 0 && now.step >= first_carry;
    };
    const auto slabs_of = [&](const Stage& now) {
      return typename Sums::Slabs{copier.order(), buffer_of(now), buffer_of(now) + groups() * group_size * step_rows};
    };

    // Full tiles are most of a wide matrix. They get loops of their own, with nothing in them that is not needed.
    if (Narrow || uniform(int{tile.is_full}) == 0 || pass.wanted() != Kinds || buffers < 2) {
      const auto fetch = [&](const Stage& stage) { copier.start_all(team, AnyPattern{}, rows_of(stage)); };
      pipeline(team, steps, buffers, fetch, [&](const Stage& now) {
        if (ends_panel_before(now)) strip.template carry<false>();
        strip.add_rows(slabs_of(now));
      });
    } else if constexpr (!Narrow) {
      with_pattern<step_rows>(pass.runs_along_rows, pass.comes_in_pairs, [&](auto pattern) {
        const auto fetch = [&](const Stage& stage) { copier.start_all(team, pattern, rows_of(stage)); };
        interleaved_pipeline(team, steps, 2, fetch, [&](const Stage& now, const Stage& next) {
          if (ends_panel_before(now)) strip.template carry<true>();
          strip.add_full_rows(slabs_of(now), [&](int slot) { copier.start_share(team, pattern, slot, rows_of(next)); });
        });
      });
    }
    strip.close(start);
  }
};

/// `launch(league, kernel)` runs a kernel on a chip that gives a team up to `scratch` bytes.
template <int Channels, class Scalar, class Launch>
void run_device_pass(const Plan& plan, const Tile* tiles, const Pass<Scalar>& pass, std::int64_t scratch,
                     const Launch& launch) {
  const auto count = static_cast<int>(plan.tiles.size());
  const auto run = [&](auto kernel) {
    const std::int64_t buffer = kernel.buffer_elements() * sizeof(Scalar);
    if (plan.is_narrow && kernel.fixed_bytes() + buffer > scratch) {
      kernel.parts = divide_up(plan.warps, tile_groups);
      kernel.tile_cells = tile_groups * narrow_strip_cells;
    }
    // A third buffer would take the cache that copies of single elements pass through.
    kernel.buffers = min(2, buffers_within(scratch - kernel.fixed_bytes(), buffer));
    const auto bytes = static_cast<std::size_t>(kernel.fixed_bytes() + kernel.buffers * buffer);
    launch(League{std::int64_t{pass.starts()} * count * kernel.parts, plan.warps, bytes}, kernel);
  };
  const auto run_for = [&]<unsigned Kinds>() {
    if (plan.is_narrow) return run(DevicePass<Scalar, Channels, true, Kinds>{pass, tiles, count, plan.tile_cells});
    run(DevicePass<Scalar, Channels, false, Kinds>{pass, tiles, count, plan.tile_cells});
  };
  // One Gram alone has kernels of its own in the common cases.
  if constexpr (Channels == 1 || (Channels <= 4 && std::is_same_v<Scalar, double>)) {
    if (!pass.wants[structural]) return run_for.template operator()<1U << weighted>();
  }
  if constexpr (Channels == 1) {
    if (!pass.wants[weighted]) return run_for.template operator()<1U << structural>();
  }
  run_for.template operator()<both_kinds>();
}

}  // namespace idem::detail::gram
