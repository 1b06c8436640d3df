// A CPU's widest vector. It takes the operators of a scalar, `?:` included, so one formula serves both.
#pragma once

#include <idem/detail/math.hpp>
#include "core/strip.hpp"

#include <utility>

#if defined(__AVX__) && !defined(__CUDA_ARCH__)
#include <immintrin.h>
#endif

namespace idem::detail {

#if defined(__AVX512F__)
inline constexpr int simd_bytes = 64, simd_registers = 32;
#elif defined(__FMA__)
inline constexpr int simd_bytes = 32, simd_registers = 16;
#else
inline constexpr int simd_bytes = 16, simd_registers = 16;
#endif

template <class Scalar>
struct SimdType {
#if IDEM_FOR_DEVICE
  // A GPU's compiler also reads host code, and knows no vectors.
  using type = Scalar;
#else
  typedef Scalar type __attribute__((vector_size(simd_bytes)));  // NOLINT(modernize-use-using): g++ would drop it
#endif
};
template <class Scalar>
using Simd = typename SimdType<Scalar>::type;

/// A `Real` is a scalar or a Simd of them.
template <class Real, class Scalar>
inline constexpr int width_of = sizeof(Real) * 8 / (sizeof(Scalar) * 8);
template <class Scalar>
inline constexpr int simd_width = width_of<Simd<Scalar>, Scalar>;

template <class Real, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Real broadcast(Scalar value) {
  return value - Real{};
}

template <class Real, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Real load(const Scalar* from) {
  if constexpr (std::is_same_v<Real, Scalar>) {
    return *from;
  } else {
    Real loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
  }
}

template <class Real, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to, Real value) {
  if constexpr (std::is_same_v<Real, Scalar>) {
    *to = value;
  } else {
    memcpy(to, &value, sizeof value);
  }
}

/// The address need not be valid.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_host([[maybe_unused]] const void* address) {
#if !IDEM_FOR_DEVICE
  __builtin_prefetch(address, 0, 2);
#endif
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION auto lane_of(Real value, [[maybe_unused]] int lane) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return value;
  } else {
    return value[lane];
  }
}

template <class Vector, class Value, int... Lane>
KOKKOS_FORCEINLINE_FUNCTION Vector from_lanes(const Value& value, std::integer_sequence<int, Lane...> /*lanes*/) {
  return Vector{value(Lane)...};
}

/// Lane l holds `value(l)`.
template <class Real, class Value>
KOKKOS_FORCEINLINE_FUNCTION Real generate(const Value& value) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return value(0);
  } else {
    return from_lanes<Real>(value, std::make_integer_sequence<int, width_of<Real, decltype(value(0))>>());
  }
}

template <int Run, int Odd, class Vector>
KOKKOS_FORCEINLINE_FUNCTION Vector alternate_runs(Vector a, Vector b) {
  constexpr int width = sizeof(Vector) / sizeof(a[0]);
  return generate<Vector>(
      [&](int lane) { return (2 * lane < width ? a : b)[((lane / Run * 2 + Odd) * Run + lane % Run) % width]; });
}

/// Adds each run of `Run` lanes to the next: the sums of `a` fill the lower half, and those of `b` the upper.
template <int Run, class Vector>
KOKKOS_FORCEINLINE_FUNCTION Vector add_runs(Vector a, Vector b) {
  return alternate_runs<Run, 0>(a, b) + alternate_runs<Run, 1>(a, b);
}

/// Whether a comparison holds in every lane.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION bool all_of(Mask mask) {
  auto all = lane_of(mask, 0);
  if constexpr (!std::is_arithmetic_v<Mask>) {
    for (int lane = 1; lane < width_of<Mask, decltype(all)>; ++lane) all &= mask[lane];
  }
  return static_cast<bool>(all);
}

#if !IDEM_FOR_DEVICE
#if defined(__AVX512F__)
#define IDEM_SIMD_FMA(type) _mm512_fmadd_##type(a, b, c)
#define IDEM_SIMD_SQRT(type) _mm512_maskz_sqrt_##type((1U << sizeof(a) / sizeof(a[0])) - 1, a)
#elif defined(__FMA__)
#define IDEM_SIMD_FMA(type) _mm256_fmadd_##type(a, b, c)
#define IDEM_SIMD_SQRT(type) _mm256_sqrt_##type(a)
#else
#define IDEM_SIMD_FMA(type) generate<decltype(a)>([&](int lane) { return fma(a[lane], b[lane], c[lane]); })
#define IDEM_SIMD_SQRT(type) generate<decltype(a)>([&](int lane) { return sqrt(a[lane]); })
#endif

#define IDEM_DEFINE_SIMD_MATH(Real, Bits, type)                                                \
  KOKKOS_FORCEINLINE_FUNCTION Real fma(Real a, Real b, Real c) { return IDEM_SIMD_FMA(type); } \
  KOKKOS_FORCEINLINE_FUNCTION Real sqrt(Real a) { return IDEM_SIMD_SQRT(type); }               \
  KOKKOS_FORCEINLINE_FUNCTION Real reciprocal(Real a) { return 1 / a; }                        \
  KOKKOS_FORCEINLINE_FUNCTION Real abs(Real a) { return bit_cast<Real>(bit_cast<Bits>(a) & ~bit_cast<Bits>(-Real{})); }
IDEM_DEFINE_SIMD_MATH(Simd<double>, Simd<std::int64_t>, pd)
IDEM_DEFINE_SIMD_MATH(Simd<float>, Simd<std::int32_t>, ps)
#undef IDEM_DEFINE_SIMD_MATH
#undef IDEM_SIMD_FMA
#undef IDEM_SIMD_SQRT
#endif

}  // namespace idem::detail
