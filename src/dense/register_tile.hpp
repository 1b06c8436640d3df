// The CPU form of the tile product: a block of outputs that stays in SIMD registers.
#pragma once

#include "core/simd.hpp"

namespace idem::detail {

/// In memory a tile's columns are `pitch` elements apart. Within a column or an operand, each vector's worth of
/// elements starts `gap` after the last.
template <class Scalar, int Vectors, int Columns>
class RegisterTile {
  using Vector = Simd<Scalar>;

 public:
  static constexpr int rows = Vectors * simd_width<Scalar>, columns = Columns;

  /// Zero, if `from` is null.
  [[gnu::always_inline]] RegisterTile(const Scalar* from, std::int64_t pitch) {
    IDEM_UNROLL
    for (int j = 0; j < Columns; ++j) {
      IDEM_UNROLL
      for (int v = 0; v < Vectors; ++v)
        sums_[j][v] = from == nullptr ? Vector{} : load<Vector>(from + j * pitch + v * simd_width<Scalar>);
    }
  }

  /// One link of every chain: sum(i, j) = fma(left[i], right[j], sum(i, j)).
  [[gnu::always_inline]] void add(const Scalar* left, const Scalar* right, int gap = simd_width<Scalar>) {
    Vector column[Vectors];
    IDEM_UNROLL
    for (int v = 0; v < Vectors; ++v) column[v] = in_register(load<Vector>(left + v * gap));
    IDEM_UNROLL
    for (int j = 0; j < Columns; ++j) {
      const auto factor = broadcast<Vector>(right[j / simd_width<Scalar> * gap + j % simd_width<Scalar>]);
      IDEM_UNROLL
      for (int v = 0; v < Vectors; ++v) sums_[j][v] = fma(column[v], factor, sums_[j][v]);
    }
  }

  [[gnu::always_inline]] void store(Scalar* to, std::int64_t pitch, int gap = simd_width<Scalar>) const {
    IDEM_UNROLL
    for (int j = 0; j < Columns; ++j) {
      IDEM_UNROLL
      for (int v = 0; v < Vectors; ++v) detail::store(to + j * pitch + v * gap, sums_[j][v]);
    }
  }

 private:
  /// g++ would otherwise load the vector again for every fma.
  [[gnu::always_inline]] static Vector in_register(Vector value) {
#if defined(__FMA__) && !defined(__AVX512F__) && !IDEM_FOR_DEVICE
    if constexpr (Columns > 1) asm("" : "+x"(value));
#endif
    return value;
  }

  Vector sums_[Columns][Vectors];
};

}  // namespace idem::detail
