// The first launch for a column of the blocked reduction: each tile's share of the products with x.
#pragma once

#include "eigen/dense_workspace.hpp"

namespace idem::detail::eigen {

template <class AnyCrew, class Scalar>
using RowsOf = std::conditional_t<std::is_same_v<AnyCrew, Solo>, Simd<Scalar>, Scalar>;

/// The tiles that column k's product takes, with one more in each row of them for the panel.
template <class Scalar>
struct ColumnStep {
  DenseWorkspace<Scalar> dense;
  std::int64_t first_slot, items;
  int k;

  KOKKOS_FORCEINLINE_FUNCTION int next() const { return k + 1; }
  KOKKOS_FORCEINLINE_FUNCTION int pending() const { return k % panel_width; }
  KOKKOS_FORCEINLINE_FUNCTION int top() const { return next() / tile_height; }
  KOKKOS_FORCEINLINE_FUNCTION int left() const { return next() / tile_width; }
  KOKKOS_FORCEINLINE_FUNCTION int down() const { return dense.tiles_down() - top(); }
  KOKKOS_FORCEINLINE_FUNCTION int across() const { return dense.tiles_across() + 1 - left(); }
};

/// It reads each entry of the triangle once, for both its uses: n³/6 numbers over the whole reduction.
template <class Scalar>
struct MultiplyTile : ColumnStep<Scalar> {
  using ColumnStep<Scalar>::dense;
  static constexpr int most_warps = 4, resident_teams = sizeof(Scalar) == 8 ? 8 : 10, threads = tile_height;
  static constexpr int lanes = 32, blocks = tile_height / lanes, strips = tile_width / strip_width;

  /// A GPU pads its rows against bank conflicts, and so needs the most.
  template <class Real = Scalar>
  struct Scratch {
    Scalar by_lane[tile_width][lanes + (std::is_same_v<Real, Scalar> ? 1 : 0)];
    Scalar by_strip[strips][tile_height], by_column[tile_width];
  };

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, char* memory) const {
    using Real = RowsOf<AnyCrew, Scalar>;
    constexpr int width = width_of<Real, Scalar>;
    const unsigned count = this->down() * this->across();
    // A GPU goes backwards every other time, and so starts with what is still in its cache.
    if (!std::is_same_v<AnyCrew, Solo> && this->k % 2 == 1) index = this->items * count - 1 - index;
    const unsigned item = static_cast<unsigned>(index) / count;
    const std::int64_t slot = this->first_slot + item;
    const int number = static_cast<int>(index - item * count), down = this->top() + number % this->down();
    const int across = this->left() + number / this->down(), top = down * tile_height, left = across * tile_width;
    const bool is_panel = across == dense.tiles_across();
    if (!is_panel && left >= top + tile_height) {
      if (crew.rank == 0) dense.tile_sums(slot)[number] = 0;
      return;
    }

    auto& scratch = *reinterpret_cast<Scratch<Real>*>(memory);
    const Scalar* const x = dense.x(slot);
    share_out(crew, strips * lanes / width, [&](int job) {
      const int strip = job * width / lanes, lane = job * width % lanes,
                first = is_panel ? 0 : left + strip * strip_width;
      IDEM_UNROLL
      for (int b = 0; b < blocks; ++b) store(&scratch.by_strip[strip][b * lanes + lane], Real{});
      const int first_block = max(max(first, this->next()) - top, 0) / lanes, row = top + first_block * lanes + lane;
      const int columns = live_columns(is_panel, left, strip);
      if (columns == 0) return;
      const Scalar* const from = is_panel ? dense.panel(slot)[strip * strip_width] : dense.a(slot)[first];
      with_count(min(divide_up(dense.n - top, lanes), blocks) - first_block, [&](auto live_blocks) {
        multiply_strip<Real, decltype(live_blocks)::value>(from + row, columns, x + first, x + row,
                                                           &scratch.by_lane[strip * strip_width], lane,
                                                           &scratch.by_strip[strip][row - top]);
      });
    });
    crew.barrier();
    share_out(crew, is_panel ? 0 : min(tile_height, dense.pitch - top) / width, [&](int job) {
      const auto part = [&](int strip) { return load<Real>(&scratch.by_strip[strip][job * width]); };
      store(dense.row_sums(slot)[across] + top + job * width, (part(0) + part(1)) + (part(2) + part(3)));
    });
    share_out(crew, tile_width / width, [&](int job) {
      const int j = job * width, live = live_columns(is_panel, left, j / strip_width) - j % strip_width;
      const Real sums = live > 0 ? totals_of_columns<Real, width>(&scratch.by_lane[j], 0, live) : Real{};
      store(dense.column_sums(slot)[down] + left + j, sums);
      store(scratch.by_column + j, live > 0 && !is_panel ? sums * load<Real>(x + left + j) : Real{});
    });
    crew.barrier();
    if (crew.rank == 0)
      dense.tile_sums(slot)[number] =
          by_halves<Scalar>(scratch.by_column) + by_halves<Scalar>(scratch.by_column + lanes);
  }

 private:
  /// The others are zero, or their sums are never used.
  KOKKOS_FORCEINLINE_FUNCTION int live_columns(bool is_panel, int left, int strip) const {
    if (is_panel) return strip < 2 ? this->pending() : strip - 2;
    const int first = left + strip * strip_width;
    return first + strip_width > this->next() && first < dense.n ? strip_width : 0;
  }

  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION static void with_count(int count, const Function& function) {
    if (count == 4) return function(std::integral_constant<int, 4>{});
    if (count == 3) return function(std::integral_constant<int, 3>{});
    return count == 2 ? function(std::integral_constant<int, 2>{}) : function(std::integral_constant<int, 1>{});
  }

  /// Adds the upper half of the lanes to the lower, until one Real is left.
  template <class Real, int Step = width_of<Real, Scalar>>
  KOKKOS_FORCEINLINE_FUNCTION static Real by_halves(const Scalar* values) {
    if constexpr (Step == lanes) {
      return load<Real>(values);
    } else {
      return by_halves<Real, 2 * Step>(values) + by_halves<Real, 2 * Step>(values + Step);
    }
  }

  /// The halving goes on within vectors, which `Count` columns from `first` on share. Those from `live` on are zero.
  template <class Real, int Count, class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION static Real totals_of_columns(const Lanes* columns, int first, int live) {
    if constexpr (Count == 1) {
      return first < live ? by_halves<Real>(columns[first]) : Real{};
    } else {
      const Real a = totals_of_columns<Real, Count / 2>(columns, first, live),
                 b = totals_of_columns<Real, Count / 2>(columns, first + Count / 2, live);
      return add_runs<width_of<Real, Scalar> / Count>(a, b);
    }
  }

  /// One lane's row in each of `Blocks` blocks. A GPU keeps many loads in flight, and may take a few columns too many.
  template <class Real, int Blocks, class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void multiply_strip(const Scalar* from, int columns, const Scalar* column_x,
                                                  const Scalar* row_x, Lanes* column_sums, int lane,
                                                  Scalar* row_sums) const {
    constexpr int at_once = std::is_same_v<Real, Scalar> ? 4 : 1;
    const int pitch = dense.pitch;
    Real own_x[Blocks], sums[Blocks] = {};
    IDEM_UNROLL
    for (int b = 0; b < Blocks; ++b) own_x[b] = load<Real>(row_x + b * lanes);
    IDEM_NO_UNROLL
    for (int done = 0; done < columns; done += at_once, from += at_once * pitch) {
      Real entries[at_once][Blocks], factors[at_once];
      IDEM_UNROLL
      for (int j = 0; j < at_once; ++j) {
        factors[j] = broadcast<Real>(column_x[done + j]);
        IDEM_UNROLL
        for (int b = 0; b < Blocks; ++b) entries[j][b] = load<Real>(from + j * pitch + b * lanes);
        // Between them, the lanes ask for this column's part of the tile below.
        constexpr std::size_t per_line = 64 / sizeof(Scalar);
        for (int line = 0; line < static_cast<int>(sizeof(Real)) / 16; ++line)
          prefetch_on_host(from + tile_height + 3 * lane + line * per_line);
      }
      IDEM_UNROLL
      for (int j = 0; j < at_once; ++j) {
        Real column_sum = {};
        IDEM_UNROLL
        for (int b = 0; b < Blocks; ++b) {
          sums[b] = fma(entries[j][b], factors[j], sums[b]);
          column_sum = fma(entries[j][b], own_x[b], column_sum);
        }
        store(&column_sums[done + j][lane], column_sum);
      }
    }
    IDEM_UNROLL
    for (int b = 0; b < Blocks; ++b) store(row_sums + b * lanes, sums[b]);
  }
};

}  // namespace idem::detail::eigen
