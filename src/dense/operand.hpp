// What the tile product is asked to compute.
#pragma once

#include <idem/detail/math.hpp>

namespace idem::detail {

struct Unchanged {};

/// A factor, addressed by the output's row (or column) and the summed index k. `hook(index, k, value)` replaces each
/// value as it is loaded, and is called only within the product's extents.
template <class Scalar, class Hook = Unchanged>
struct Operand {
  static constexpr bool has_hook = !std::is_same_v<Hook, Unchanged>;

  const Scalar* data;
  std::int64_t index_stride, depth_stride;
  Hook hook = {};

  KOKKOS_FORCEINLINE_FUNCTION const Scalar* address(std::int64_t index, std::int64_t k) const {
    return data + index * index_stride + k * depth_stride;
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar hooked([[maybe_unused]] std::int64_t index, [[maybe_unused]] std::int64_t k,
                                            Scalar value) const {
    if constexpr (has_hook) return hook(index, k, value);
    return value;
  }
  /// Whether neighbours in k are closer in memory than neighbours in the index.
  KOKKOS_FORCEINLINE_FUNCTION bool runs_along_depth() const { return depth_stride < index_stride; }
};

/// Each output is the chain sum = fma(left(i, k), right(j, k), sum) in ascending k, from zero. It is handed once to
/// `consume(i, j, sum)`, by any thread. Outputs with consecutive i are consumed together.
template <class Scalar, class Consume, class LeftHook = Unchanged, class RightHook = Unchanged>
struct Product {
  using value_type = Scalar;

  int rows, columns, depth;
  Operand<Scalar, LeftHook> left;
  Operand<Scalar, RightHook> right;
  Consume consume;
};

template <class Scalar>
struct StoreTo {
  Scalar* data;
  std::int64_t row_stride, column_stride;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, Scalar sum) const {
    data[i * row_stride + j * column_stride] = sum;
  }
};

/// A consumer that reads memory does so in `adjust(i, j, sum)`, whose result it is then handed. A GPU makes all those
/// calls first, so that no load waits for a store.
template <class Consume, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar adjusted([[maybe_unused]] const Consume& consume, [[maybe_unused]] int i,
                                            [[maybe_unused]] int j, Scalar sum) {
  if constexpr (requires { &Consume::adjust; }) sum = consume.adjust(i, j, sum);
  return sum;
}

struct Interval {
  int first, count;
  KOKKOS_FORCEINLINE_FUNCTION int end() const { return first + count; }
};

/// Piece number `index` of [0, extent), cut every `length`.
KOKKOS_FORCEINLINE_FUNCTION Interval piece(int extent, int length, int index) {
  return {index * length, min(length, extent - index * length)};
}

}  // namespace idem::detail
