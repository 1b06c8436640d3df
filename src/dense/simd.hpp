// A CPU's widest vector with a fused multiply-add.
#pragma once

#include "core/math.hpp"

#if defined(__FMA__) && !defined(__CUDA_ARCH__)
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

/// The portable form, which a compiler vectorises where it can.
template <class Scalar>
struct Simd {
  static constexpr int width = simd_bytes / sizeof(Scalar);
  Scalar lanes[width];

  static Simd broadcast(Scalar value) {
    Simd all;
    for (Scalar& lane : all.lanes) lane = value;
    return all;
  }
  static Simd load(const Scalar* from) {
    Simd loaded;
    std::memcpy(loaded.lanes, from, sizeof loaded.lanes);
    return loaded;
  }
  void store(Scalar* to) const { std::memcpy(to, lanes, sizeof lanes); }
  void add_product(const Simd& a, const Simd& b) {
    for (int lane = 0; lane < width; ++lane) lanes[lane] = fma(a.lanes[lane], b.lanes[lane], lanes[lane]);
  }
};

#if defined(__FMA__) && !defined(__CUDA_ARCH__)
#define IDEM_DEFINE_SIMD(Scalar, Register, family, type)                                         \
  template <>                                                                                    \
  struct Simd<Scalar> {                                                                          \
    static constexpr int width = simd_bytes / sizeof(Scalar);                                    \
    Register lanes;                                                                              \
                                                                                                 \
    static Simd broadcast(Scalar value) { return {family##_set1_##type(value)}; }                \
    static Simd load(const Scalar* from) { return {family##_loadu_##type(from)}; }               \
    void store(Scalar* to) const { family##_storeu_##type(to, lanes); }                          \
    void add_product(Simd a, Simd b) { lanes = family##_fmadd_##type(a.lanes, b.lanes, lanes); } \
  };
#ifdef __AVX512F__
IDEM_DEFINE_SIMD(double, __m512d, _mm512, pd)
IDEM_DEFINE_SIMD(float, __m512, _mm512, ps)
#else
IDEM_DEFINE_SIMD(double, __m256d, _mm256, pd)
IDEM_DEFINE_SIMD(float, __m256, _mm256, ps)
#endif
#undef IDEM_DEFINE_SIMD
#endif

}  // namespace idem::detail
