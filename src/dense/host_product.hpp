// One CPU thread's share of a product, blocked for the caches.
#pragma once

#include "core/workers.hpp"
#include "dense/pack.hpp"
#include "dense/register_tile.hpp"

#include <algorithm>

namespace idem::detail {

template <class Product>
[[gnu::always_inline]] inline void hand_out(const Product& product, int i, int j, typename Product::value_type sum) {
  product.consume(i, j, adjusted(product.consume, i, j, sum));
}

/// A slab of the right operand stays in the first cache while a band of the left streams from the second. Between
/// blocks of k the chains rest in `sums`, unrounded, so the blocking does not touch a bit.
template <class Scalar>
class HostProduct {
  using Tile = RegisterTile<Scalar, 3, simd_registers / 4>;
  static constexpr int block_depth = 256, band_rows = 192;

 public:
  static constexpr int most_rows = 6 * band_rows, most_columns = 1024, row_step = Tile::rows;

  /// For a product of up to `rows` by `columns`.
  static constexpr std::size_t scratch_bytes(int rows = most_rows, int columns = most_columns) {
    const std::size_t height = padded(min(rows, most_rows), Tile::rows), width = padded(min(columns, most_columns), 16);
    return sizeof(Scalar) * ((band_rows + width) * block_depth + height * width);
  }

  HostProduct(const Worker& worker, Interval rows, Interval columns)
      : rows_(rows),
        columns_(columns),
        left_(reinterpret_cast<Scalar*>(worker.scratch)),
        right_(left_ + band_rows * block_depth),
        sums_(right_ + padded(columns.count, 16) * block_depth) {}

  template <class Product>
  void run(const Product& product) const {
    const int blocks = max(1, divide_up(product.depth, block_depth));
    for (int block = 0; block < blocks; ++block) {
      const Interval depths = piece(product.depth, block_depth, block);
      pack<Tile::columns>(right_, product.right, columns_, depths);
      Scalar* sums = sums_;
      for (int first = rows_.first; first < rows_.end(); first += band_rows) {
        const Interval band{first, min(band_rows, rows_.end() - first)};
        pack<Tile::rows>(left_, product.left, band, depths);
        multiply_band(product, band, depths, sums);
      }
    }
  }

 private:
  static constexpr int padded(int count, int step) { return divide_up(count, step) * step; }

  template <int Width, class Source>
  static void pack(Scalar* to, const Source& operand, Interval indices, Interval depths) {
    const PackedSlabs<Scalar, Width> slabs{to, std::int64_t{Width} * depths.count};
    // Stale numbers in the padding could be subnormal, which is slow.
    if (indices.count % Width != 0) std::fill_n(to + indices.count / Width * slabs.stride, slabs.stride, Scalar{0});
    slabs.pack(0, operand, indices, depths);
  }

  template <class Product>
  void multiply_band(const Product& product, Interval band, Interval depths, Scalar*& sums) const {
    const bool is_last = depths.end() == product.depth;
    alignas(64) Scalar finished[Tile::rows * Tile::columns];
    for (int j = 0; j < columns_.count; j += Tile::columns) {
      for (int i = 0; i < band.count; i += Tile::rows, sums += std::size(finished)) {
        multiply_tile(left_ + i * depths.count, right_ + j * depths.count, depths.count,
                      depths.first == 0 ? nullptr : sums, is_last ? finished : sums);
        if (!is_last) continue;
        const int height = min(Tile::rows, band.count - i), width = min(Tile::columns, columns_.count - j);
        for (int column = 0; column < width; ++column) {
          IDEM_SIMD_LOOP
          for (int row = 0; row < height; ++row)
            hand_out(product, band.first + i + row, columns_.first + j + column, finished[column * Tile::rows + row]);
        }
      }
    }
  }

  [[gnu::noinline]] static void multiply_tile(const Scalar* left, const Scalar* right, int depth, const Scalar* from,
                                              Scalar* to) {
    Tile tile(from, Tile::rows);
    if (from != nullptr) {
      for (int offset = 0; offset < Tile::rows * Tile::columns; offset += 64 / sizeof(Scalar))
        __builtin_prefetch(from + Tile::rows * Tile::columns + offset);
    }
    IDEM_UNROLL
    for (int k = 0; k < depth; ++k) tile.add(left + k * Tile::rows, right + k * Tile::columns);
    tile.store(to, Tile::rows);
  }

  Interval rows_, columns_;
  Scalar *left_, *right_, *sums_;
};

template <int Vectors, class Product>
void multiply_padded_rows(const Product& product, int first) {
  using Scalar = typename Product::value_type;
  using Tile = RegisterTile<Scalar, Vectors, 4>;
  const int height = min(Tile::rows, product.rows - first);
  alignas(64) Scalar sums[Tile::rows * Tile::columns];
  for (int j = 0; j < product.columns; j += Tile::columns) {
    Tile tile(nullptr, 0);
    for (int k = 0; k < product.depth; ++k) tile.add(product.left.address(first, k), product.right.address(j, k));
    tile.store(sums, Tile::rows);
    for (int column = 0; column < min(Tile::columns, product.columns - j); ++column) {
      const auto consume = [&](int count) {
        IDEM_SIMD_LOOP
        for (int row = 0; row < count; ++row)
          hand_out(product, first + row, j + column, sums[column * Tile::rows + row]);
      };
      height == Tile::rows ? consume(Tile::rows) : consume(height);
    }
  }
}

/// A product that fits the first cache, without packing. The operands have no hooks, and their indices are contiguous
/// and readable up to a whole vector.
template <class Product>
void multiply_padded(const Product& product) {
  constexpr int width = simd_width<typename Product::value_type>;
  int first = 0;
  for (; product.rows - first > width; first += 2 * width) multiply_padded_rows<2>(product, first);
  if (first < product.rows) multiply_padded_rows<1>(product, first);
}

}  // namespace idem::detail
