// Of each pair of conjugate partitions, only one has a row here. Slab b is the triples of rows a ≤ b ≤ c: one product
// over the even classes and one over the odd. Their sum is g(a, b, c), and their difference is g with one of the three
// conjugated. That is P⁴/24 flops in all.
#pragma once

#include <idem/kronecker.hpp>

#include "core/extended.hpp"
#include "dense/operand.hpp"

namespace idem::detail::kronecker {

/// Exact below 2¹⁰⁵.
KOKKOS_FORCEINLINE_FUNCTION Extended<> extended_from(Int128 value) {
  const auto low = static_cast<std::int64_t>(value & ((std::int64_t{1} << 52) - 1));
  return Extended<>{static_cast<double>(static_cast<std::int64_t>(value >> 52)) * 0x1p52, static_cast<double>(low)}
      .balanced();
}

KOKKOS_FORCEINLINE_FUNCTION Int128 nearest_integer(const Extended<>& value) {
  const Extended<> sum = value.balanced();
  const auto top = static_cast<std::int64_t>(sum.high * 0x1p-40);
  const double rest = sum.high - static_cast<double>(top) * 0x1p40;
  return Int128{top} * (std::int64_t{1} << 40) + static_cast<std::int64_t>(::rint(rest + sum.low));
}

/// The characters of the rows, with the classes in their ClassOrder.
struct RowTable {
  int rows;
  /// Where the light odd, the heavy even and the heavy odd classes start, and where they end.
  int light_odd, heavy_even, heavy_odd, classes;
  /// Each row's light characters, rounded.
  double* light;
  /// Each heavy class's characters, exactly.
  Extended<>* heavy;
  const Extended<>* weights;
  /// For each row, the numbers of its partition and of the conjugate.
  const int* numbers;

  KOKKOS_FORCEINLINE_FUNCTION int heavy_count() const { return classes - heavy_even; }
  KOKKOS_FORCEINLINE_FUNCTION double* light_row(std::int64_t row) const { return light + row * heavy_even; }
};

/// Consecutive slabs and their buffers. The narrow side of a slab's rectangle is the one that is multiplied by row b.
struct Slabs {
  RowTable table;
  int first;
  /// If not zero, a and c both take so many rows from the first, and only a ≤ c is summed.
  int square;
  std::int64_t most_narrow, most_outputs;
  double *scaled, *sums;
  Extended<>* heavy_scaled;

  struct Slab {
    int b;
    Interval narrow, wide;
    double *scaled, *sums[2];
    Extended<>* heavy_scaled;
  };

  KOKKOS_FORCEINLINE_FUNCTION Slab operator[](std::int64_t k) const {
    const int b = first + static_cast<int>(k);
    const Interval before{0, square > 0 ? square : b + 1}, after = square > 0 ? before : Interval{b, table.rows - b};
    const bool is_early = before.count <= after.count;
    return {b,
            is_early ? before : after,
            is_early ? after : before,
            scaled + k * most_narrow * table.heavy_even,
            {sums + 2 * k * most_outputs, sums + (2 * k + 1) * most_outputs},
            heavy_scaled + k * most_narrow * table.heavy_count()};
  }

  /// For narrow row j and wide row i, counted within the slab: g, and g with one partition conjugated.
  KOKKOS_FORCEINLINE_FUNCTION void coefficients(const Slab& slab, int j, int i, Int128 (&g)[2]) const {
    const Extended<>* const narrow = slab.heavy_scaled + std::int64_t{j} * table.heavy_count();
    const auto total = [&](int parity, int first_class, int last_class) {
      Extended<> sum{slab.sums[parity][std::int64_t{j} * slab.wide.count + i], 0};
      IDEM_DEVICE_UNROLL(4)
      for (int h = first_class - table.heavy_even; h < last_class - table.heavy_even; ++h)
        add_product(sum, narrow[h], table.heavy[std::int64_t{h} * table.rows + slab.wide.first + i]);
      return sum;
    };
    const Extended<> even = total(0, table.heavy_even, table.heavy_odd), odd = total(1, table.heavy_odd, table.classes);
    Extended<> plus = even, minus = even;
    plus.add(odd.high, odd.low);
    minus.add(-odd.high, -odd.low);
    g[0] = nearest_integer(plus);
    g[1] = nearest_integer(minus);
  }
};

/// A crew multiplies one narrow row by row b and the weights.
struct ScaleRows {
  static constexpr int threads = 256;
  struct Scratch {};
  Slabs slabs;
  int most_rows;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, Scratch& /*scratch*/) const {
    const RowTable& table = slabs.table;
    const Slabs::Slab slab = slabs[index / most_rows];
    const auto j = static_cast<int>(index % most_rows);
    if (j >= slab.narrow.count) return;
    const double *const own = table.light_row(slab.narrow.first + j), *const middle = table.light_row(slab.b);
    double* __restrict const to = slab.scaled + std::int64_t{j} * table.heavy_even;
    IDEM_DEVICE_UNROLL(4)
    for (int k = crew.rank; k < table.heavy_even; k += crew.size) to[k] = middle[k] * table.weights[k].high * own[k];
    for (int h = crew.rank; h < table.heavy_count(); h += crew.size) {
      const Extended<>* const column = table.heavy + std::int64_t{h} * table.rows;
      slab.heavy_scaled[std::int64_t{j} * table.heavy_count() + h] =
          product(product(column[slab.b], table.weights[table.heavy_even + h]), column[slab.narrow.first + j]);
    }
  }
};

/// Two for each slab, or for each band of narrow rows in a square.
struct SlabProducts {
  static constexpr int band_rows = 64;
  Slabs slabs;

  KOKKOS_FORCEINLINE_FUNCTION Product<double, StoreTo<double>> operator()(std::int64_t index) const {
    const RowTable& table = slabs.table;
    const bool is_odd = (index & 1) != 0, is_band = slabs.square > 0;
    const Slabs::Slab slab = slabs[is_band ? 0 : index >> 1];
    const int start = is_band ? static_cast<int>(index >> 1) * band_rows : 0;
    const int first = is_odd ? table.light_odd : 0, depth = (is_odd ? table.heavy_even : table.light_odd) - first;
    return {slab.wide.count - start,
            is_band ? min(slab.narrow.count - start, int{band_rows}) : slab.narrow.count,
            depth,
            {table.light_row(slab.wide.first + start) + first, table.heavy_even, 1},
            {slab.scaled + std::int64_t{start} * table.heavy_even + first, table.heavy_even, 1},
            {(is_odd ? slab.sums[1] : slab.sums[0]) + std::int64_t{start} * (slab.wide.count + 1), 1, slab.wide.count}};
  }
};

}  // namespace idem::detail::kronecker
