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
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(double a) { return abs(a) <= 0x1.fffffffffffffp1023; }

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
  memcpy(&to, &from, sizeof to);
  return to;
}

/// `value` if `keep` is 1 and zero if it is 0, in a form that a compiler will not turn into a branch around the load of
/// `value`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T kept_if(std::uint64_t keep, T value) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return bit_cast<T>(bit_cast<Bits>(value) & (Bits{0} - static_cast<Bits>(keep)));
}

/// The power of two that takes a positive, finite `magnitude` close to one. It and its inverse are normal numbers.
inline double normalising_scale(double magnitude) {
  return std::ldexp(1.0, -std::clamp(std::ilogb(magnitude), -1022, 1022));
}

}  // namespace idem::detail
