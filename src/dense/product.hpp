// The tile product: matrix products whose every output is one chain of fma, with the same bits on every chip.
#pragma once

#include "dense/device_product.hpp"
#include "dense/host_product.hpp"

namespace idem::detail {

/// A whole product inside a GPU team of `Shape::warps` warps. It overwrites two or three buffers of the team's scratch,
/// and a barrier must follow before they are used again.
template <class Shape, bool Plain = false, class Member, class Product>
KOKKOS_FORCEINLINE_FUNCTION void multiply_in(const WarpTeam<Member>& team, int buffers, const Product& product) {
  for (int j = 0; j * Shape::columns < product.columns; ++j) {
    for (int i = 0; i * Shape::rows < product.rows; ++i) {
      DeviceProduct<typename Product::value_type, Shape, Plain>::run(
          team, buffers, product, piece(product.rows, Shape::rows, i), piece(product.columns, Shape::columns, j));
    }
  }
}

/// The same inside a CPU's task, whose scratch holds `HostProduct::scratch_bytes`.
template <class Product>
void multiply_in(const Worker& worker, const Product& product) {
  using Host = HostProduct<typename Product::value_type>;
  for (int j = 0; j * Host::most_columns < product.columns; ++j) {
    for (int i = 0; i * Host::most_rows < product.rows; ++i)
      Host(worker, piece(product.rows, Host::most_rows, i), piece(product.columns, Host::most_columns, j)).run(product);
  }
}

/// A batch of outputs of up to some size, cut into tiles.
struct OutputTiles {
  int height, width, down, across;

  OutputTiles(int rows, int columns, int tile_rows, int tile_columns)
      : height(tile_rows), width(tile_columns), down(divide_up(rows, height)), across(divide_up(columns, width)) {}

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t count() const { return std::int64_t{down} * across; }

  struct Tile {
    Interval rows, columns;
    KOKKOS_FORCEINLINE_FUNCTION bool is_empty() const { return rows.count <= 0 || columns.count <= 0; }
  };

  /// Consecutive tiles of an item form a compact patch, so that those in flight share their operands in the cache.
  KOKKOS_FORCEINLINE_FUNCTION Tile tile(std::int64_t index, int rows, int columns) const {
    constexpr int band = 8;
    const auto number = static_cast<int>(index % count());
    const int first_row = number / (band * across) * band, in_band = number - first_row * across;
    const int band_height = min(band, down - first_row);
    return {piece(rows, height, first_row + in_band % band_height), piece(columns, width, in_band / band_height)};
  }
};

template <class Scalar, class Shape, class Describe>
struct ProductKernel {
  static constexpr int most_warps = Shape::warps, resident_teams = Shape::resident_teams;
  OutputTiles tiles;
  int buffers;
  Describe describe;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const auto product = describe(team.index / tiles.count());
    const auto tile = tiles.tile(team.index, product.rows, product.columns);
    if (!tile.is_empty()) DeviceProduct<Scalar, Shape>::run(team, buffers, product, tile.rows, tile.columns);
  }
};

template <class Product>
struct OneProduct {
  Product product;
  KOKKOS_FORCEINLINE_FUNCTION const Product& operator()(std::int64_t /*item*/) const { return product; }
};

/// Products across the whole device. It owns a CPU's packing buffers, so that a product allocates nothing.
template <class Scalar, class Exec>
class Multiplier {
  using Host = HostProduct<Scalar>;

 public:
  Multiplier(const Exec& exec, int most_rows, int most_columns)
      : exec_(exec), workers_(exec, "idem::Multiplier::scratch", Host::scratch_bytes(most_rows, most_columns)) {}

  template <class Product>
  void multiply(const char* label, const Product& product) const {
    multiply_batch(label, 1, product.rows, product.columns, OneProduct<Product>{product});
  }

  /// `describe(item)` gives each Product, of up to `rows` by `columns`. It runs on the device.
  template <class Describe>
  void multiply_batch(const char* label, std::int64_t items, int rows, int columns, const Describe& describe) const {
    if (items == 0 || rows == 0 || columns == 0) return;
    if constexpr (runs_on_host<Exec>) {
      const OutputTiles tiles = host_tiles(items, rows, columns);
      workers_.for_each_task(label, exec_, items * tiles.count(), [&](const Worker& worker) {
        const auto product = describe(worker.index / tiles.count());
        const auto tile = tiles.tile(worker.index, product.rows, product.columns);
        if (!tile.is_empty()) Host(worker, tile.rows, tile.columns).run(product);
      });
    } else if (min(rows, columns) >= 512 && suits<LargeTeam>(items, rows, columns)) {
      launch<LargeTeam>(label, items, rows, columns, describe);
    } else if (suits<MediumTeam>(items, rows, columns)) {
      launch<MediumTeam>(label, items, rows, columns, describe);
    } else {
      launch<SmallTeam>(label, items, rows, columns, describe);
    }
  }

 private:
  /// The largest tiles that keep every thread busy to the end.
  OutputTiles host_tiles(std::int64_t items, int rows, int columns) const {
    int down = divide_up(rows, Host::most_rows), across = divide_up(columns, Host::most_columns);
    const auto is_even = [&] {
      const std::int64_t tasks = items * down * across, threads = workers_.count();
      return 8 * tasks >= 7 * divide_up(tasks, threads) * threads;
    };
    while (!is_even() && max(rows / down, columns / across) > 96) ++(rows / down > columns / across ? down : across);
    return {rows, columns, divide_up(rows, down * Host::row_step) * Host::row_step, divide_up(columns, across * 8) * 8};
  }

  /// Whether these tiles are mostly full, and enough to fill a GPU.
  template <class Shape>
  bool suits(std::int64_t items, int rows, int columns) const {
    if (2 * DeviceProduct<Scalar, Shape>::buffer_bytes > scratch_limit(exec_)) return false;
    const std::int64_t tiles = OutputTiles(rows, columns, Shape::rows, Shape::columns).count();
    return items * tiles >= 128 * Shape::resident_teams &&
           10 * std::int64_t{rows} * columns >= 7 * tiles * Shape::rows * Shape::columns;
  }

  template <class Shape, class Describe>
  void launch(const char* label, std::int64_t items, int rows, int columns, const Describe& describe) const {
    constexpr std::size_t bytes = DeviceProduct<Scalar, Shape>::buffer_bytes;
    const OutputTiles tiles(rows, columns, Shape::rows, Shape::columns);
    const int buffers = max(2, buffers_within(scratch_limit(exec_) / Shape::resident_teams, bytes));
    for_each_warp_team(label, exec_, {items * tiles.count(), Shape::warps, buffers * bytes},
                       ProductKernel<Scalar, Shape, Describe>{tiles, buffers, describe});
  }

  Exec exec_;
  Workers<Exec> workers_;
};

}  // namespace idem::detail
