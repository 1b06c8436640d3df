// The arithmetic that kernels may use beyond + - * /. All of it is exact or correctly rounded on every chip.
#pragma once

#include <Kokkos_Macros.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace idem::detail {

KOKKOS_FORCEINLINE_FUNCTION double fma(double a, double b, double c) { return ::fma(a, b, c); }
KOKKOS_FORCEINLINE_FUNCTION float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
KOKKOS_FORCEINLINE_FUNCTION double abs(double a) { return ::fabs(a); }
KOKKOS_FORCEINLINE_FUNCTION float abs(float a) { return ::fabsf(a); }
KOKKOS_FORCEINLINE_FUNCTION double sqrt(double a) { return ::sqrt(a); }
KOKKOS_FORCEINLINE_FUNCTION float sqrt(float a) { return ::sqrtf(a); }
KOKKOS_FORCEINLINE_FUNCTION double ldexp(double a, int exponent) { return ::ldexp(a, exponent); }
KOKKOS_FORCEINLINE_FUNCTION float ldexp(float a, int exponent) { return ::ldexpf(a, exponent); }
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(double a) { return abs(a) <= 0x1.fffffffffffffp1023; }

/// 1 / a, for 2^-120 < |a| < 2^120 in float and 2^-1000 < |a| < 2^1000 in double. On Hopper these are the steps of the
/// division without its branch for other arguments, which keeps the compiler from overlapping several.
KOKKOS_FORCEINLINE_FUNCTION double reciprocal(double a) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(a));
  estimate = __hiloint2double(__double2hiint(estimate), __double2hiint(a) + 0x300402);
  const double error = fma(-a, estimate, 1.0);
  estimate = fma(estimate, fma(error, error, error), estimate);
  return fma(estimate, fma(-a, estimate, 1.0), estimate);
#else
  return 1 / a;
#endif
}
KOKKOS_FORCEINLINE_FUNCTION float reciprocal(float a) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(a));
  return fma(estimate, fma(-a, estimate, 1.0F), estimate);
#else
  return 1 / a;
#endif
}

/// sum + a·b in double, whatever the precision of a and b.
KOKKOS_FORCEINLINE_FUNCTION double add_product(double sum, double a, double b) { return fma(a, b, sum); }

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T divide_up(T count, std::type_identity_t<T> group) {
  return (count + group - 1) / group;
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

template <class Scalar>
using BitsOf = std::conditional_t<sizeof(Scalar) == 8, std::uint64_t, std::uint32_t>;

/// The larger of `so_far` and |`entry`|, where NaN is the largest of all. Comparing bits survives -ffast-math.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar larger_magnitude(Scalar so_far, Scalar entry) {
  return bit_cast<Scalar>(max(bit_cast<BitsOf<Scalar>>(so_far), bit_cast<BitsOf<Scalar>>(abs(entry))));
}

/// `value` if `keep` is 1 and zero if it is 0, in a form that a compiler will not turn into a branch around the load of
/// `value`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T kept_if(std::uint64_t keep, T value) {
  using Bits = BitsOf<T>;
  return bit_cast<T>(bit_cast<Bits>(value) & (Bits{0} - static_cast<Bits>(keep)));
}

}  // namespace idem::detail
