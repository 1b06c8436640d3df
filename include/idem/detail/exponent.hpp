// Exact scaling by powers of two.
#pragma once

#include <idem/detail/math.hpp>

#include <limits>

namespace idem::detail {

template <class Scalar>
struct Format {
  using Bits = std::conditional_t<sizeof(Scalar) == 8, std::int64_t, std::int32_t>;
  using Limits = std::numeric_limits<Scalar>;

  static constexpr int fraction_bits = Limits::digits - 1, bias = Limits::max_exponent - 1;
  /// Both 2^e and 2^-e are normal numbers up to this e.
  static constexpr int safe_exponent = bias - 1;
  static constexpr Scalar epsilon = Limits::epsilon(), least_normal = Limits::min();
  static constexpr Scalar infinity = Limits::infinity(), not_a_number = Limits::quiet_NaN();
};

/// floor(log2 `magnitude`). Zero and subnormal numbers count as half the least normal one.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION int exponent_of(Scalar magnitude) {
  using F = Format<Scalar>;
  return static_cast<int>(bit_cast<typename F::Bits>(magnitude) >> F::fraction_bits) - F::bias;
}

/// 2^`exponent`, or the nearest such that it and its inverse are normal numbers.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar power_of_two(int exponent) {
  using F = Format<Scalar>;
  const typename F::Bits biased = max(-F::safe_exponent, min(exponent, F::safe_exponent)) + F::bias;
  return bit_cast<Scalar>(biased << F::fraction_bits);
}

/// The power of two that takes a finite `magnitude` into [1, 2), or as near as it can.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar normalising_scale(Scalar magnitude) {
  return power_of_two<Scalar>(-exponent_of(magnitude));
}

}  // namespace idem::detail
