// Copies part of an operand into the order in which a CPU's register tiles read it.
#pragma once

#include "core/simd.hpp"
#include "dense/operand.hpp"

namespace idem::detail {

/// Slabs of `Width` indices, `stride` elements apart. Within one, k runs slowest.
template <class Scalar, int Width>
struct PackedSlabs {
  Scalar* data;
  std::int64_t stride;

  Scalar* at(int place, int k) const { return data + place / Width * stride + k * Width + place % Width; }

  /// Puts `indices` × `depths` of `operand` at places from `first_place` on, and k from 0 on.
  template <class Source>
  void pack(int first_place, const Source& operand, Interval indices, Interval depths) const {
    // A few k at a time, so that either order of the source is read in whole cache lines.
    const int band = operand.runs_along_depth() ? depths.count : 8;
    for (int first_k = 0; first_k < depths.count; first_k += band) {
      const Interval part{depths.first + first_k, min(band, depths.count - first_k)};
      for (int done = 0, count = 0; done < indices.count; done += count) {
        count = min(indices.count - done, Width - (first_place + done) % Width);
        pack_slab(at(first_place + done, first_k), operand, {indices.first + done, count}, part);
      }
    }
  }

 private:
  template <class Source>
  static void pack_slab(Scalar* __restrict to, const Source& operand, Interval indices, Interval depths) {
    using Whole = std::integral_constant<int, Width>;
    using Unit = std::integral_constant<int, 1>;
    const auto copy = [&](auto count, auto index_stride) {
      for (int k = 0; k < depths.count; ++k) {
        const auto* const from = operand.address(indices.first, depths.first + k);
        // A wide operand is read in runs too short for the hardware to fetch ahead.
        if constexpr (std::is_same_v<decltype(index_stride), Unit>) prefetch_on_host(from + 16 * operand.depth_stride);
        const int end = count;
        IDEM_SIMD_LOOP
        for (int i = 0; i < end; ++i)
          to[k * Width + i] = operand.hooked(indices.first + i, depths.first + k, from[i * index_stride]);
      }
    };
    if (operand.index_stride == 1) return indices.count == Width ? copy(Whole{}, Unit{}) : copy(indices.count, Unit{});
    return indices.count == Width ? copy(Whole{}, operand.index_stride) : copy(indices.count, operand.index_stride);
  }
};

}  // namespace idem::detail
