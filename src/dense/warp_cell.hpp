// The GPU forms of the tile product: 16 × 16 outputs held by one warp, advanced by four k at a time.
#pragma once

#include <idem/detail/math.hpp>
#include "core/strip.hpp"

namespace idem::detail {

inline constexpr int cell_edge = 16, cell_depth = 4;

/// Their f64 instruction gives the bits of a chain of fma in ascending k.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
inline constexpr bool has_tensor_cores = true;
#else
inline constexpr bool has_tensor_cores = false;
#endif

/// A lane holds the outputs in rows lane / 4 + {0, 8} and columns 2 · (lane % 4) + {0, 1, 8, 9}. In the plain form it
/// loads every factor that those need; on tensor cores it loads a share, and the whole warp must call `add`.
template <class Scalar, bool Plain = false>
class WarpCell {
 public:
  static constexpr bool tensor = has_tensor_cores && std::is_same_v<Scalar, double> && !Plain;

 private:
  /// How many of the four k a lane loads, and which.
  static constexpr int held_depth = tensor ? 1 : cell_depth;
  KOKKOS_FORCEINLINE_FUNCTION static int depth_of(int lane, int held) { return tensor ? lane & 3 : held; }

 public:
  template <int Indices>
  struct Factors {
    static constexpr int indices = Indices;
    Scalar values[Indices][held_depth];

    /// value(index, k) = fma(`scale(k)`, other(index, k), value(index, k))
    template <class Scale>
    KOKKOS_FORCEINLINE_FUNCTION void add_multiple(int lane, const Factors& other, const Scale& scale) {
      IDEM_UNROLL
      for (int held = 0; held < held_depth; ++held) {
        const Scalar factor = scale(depth_of(lane, held));
        IDEM_UNROLL
        for (int n = 0; n < Indices; ++n) values[n][held] = fma(factor, other.values[n][held], values[n][held]);
      }
    }
  };
  using Left = Factors<2>;
  using Right = Factors<tensor ? 2 : 4>;

  /// These call `value(index, k)` with an index below 16 and k below 4.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Left left(int lane, const Value& value) {
    return load<Left>(lane, value);
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Right right(int lane, const Value& value) {
    return load<Right>(lane, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Left& left, const Right& right) {
    if constexpr (tensor) {
#ifdef __CUDA_ARCH__
      IDEM_UNROLL
      for (int half = 0; half < 2; ++half) {
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                     : "+d"(sums_[0][2 * half]), "+d"(sums_[0][2 * half + 1]), "+d"(sums_[1][2 * half]),
                       "+d"(sums_[1][2 * half + 1])
                     : "d"(left.values[0][0]), "d"(left.values[1][0]), "d"(right.values[half][0]));
      }
#endif
    } else {
      IDEM_UNROLL
      for (int k = 0; k < cell_depth; ++k) {
        IDEM_UNROLL
        for (int n = 0; n < 8; ++n)
          sums_[n / 4][n % 4] = fma(left.values[n / 4][k], right.values[n % 4][k], sums_[n / 4][n % 4]);
      }
    }
  }

  /// Two of the above. A lone warp issues the deeper instruction at a higher rate.
  KOKKOS_FORCEINLINE_FUNCTION void add(const Left (&left)[2], const Right (&right)[2]) {
#ifdef __CUDA_ARCH__
    if constexpr (tensor) {
      IDEM_UNROLL
      for (int half = 0; half < 2; ++half) {
        asm volatile(
            "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+d"(sums_[0][2 * half]), "+d"(sums_[0][2 * half + 1]), "+d"(sums_[1][2 * half]),
              "+d"(sums_[1][2 * half + 1])
            : "d"(left[0].values[0][0]), "d"(left[0].values[1][0]), "d"(left[1].values[0][0]),
              "d"(left[1].values[1][0]), "d"(right[0].values[half][0]), "d"(right[1].values[half][0]));
      }
      return;
    }
#endif
    add(left[0], right[0]);
    add(left[1], right[1]);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int first_row(int lane) { return lane >> 2; }
  KOKKOS_FORCEINLINE_FUNCTION static int first_column(int lane) { return 2 * (lane & 3); }

  /// Calls `visit(i, j, sum)` on this lane's outputs, counted from its first. So i and j are constants, and addresses
  /// made from them need no registers.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Visit& visit) {
    IDEM_UNROLL
    for (int n = 0; n < 8; ++n) visit(8 * (n / 4), column_of(n % 4), sums_[n / 4][n % 4]);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int column_of(int held) { return held % 2 + 8 * (held / 2); }

  template <class Loaded, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static Loaded load(int lane, const Value& value) {
    Loaded loaded;
    IDEM_UNROLL
    for (int n = 0; n < Loaded::indices; ++n) {
      const int index = Loaded::indices == 2 ? first_row(lane) + 8 * n : first_column(lane) + column_of(n);
      IDEM_UNROLL
      for (int held = 0; held < held_depth; ++held) loaded.values[n][held] = value(index, depth_of(lane, held));
    }
    return loaded;
  }

  Scalar sums_[2][4] = {};
};

}  // namespace idem::detail
