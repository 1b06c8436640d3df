#pragma once

#include <idem/detail/exponent.hpp>

#include "core/simd.hpp"

namespace idem::detail {

/// The integers that hold the bits of a scalar, or of a Simd of them.
template <class Real, class Scalar>
using LaneBits = std::conditional_t<std::is_same_v<Real, Scalar>, typename Format<Scalar>::Bits,
                                    Simd<typename Format<Scalar>::Bits>>;

/// A positive product that cannot leave the range: a mantissa in [1, 2), and an exponent.
template <class Real, class Scalar>
struct WideProduct {
  using F = Format<Scalar>;
  using Bits = LaneBits<Real, Scalar>;

  Real mantissa = broadcast<Real>(Scalar{1});
  Bits exponent = {};

  /// Takes `product`, a normal number of either sign, in place of the mantissa.
  KOKKOS_FORCEINLINE_FUNCTION void absorb(Real product) {
    constexpr typename F::Bits unit = typename F::Bits{1} << F::fraction_bits;
    const auto bits = bit_cast<Bits>(product);
    exponent += (bits >> F::fraction_bits & (2 * F::bias + 1)) - F::bias;
    mantissa = bit_cast<Real>((bits & (unit - 1)) | F::bias * unit);
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const WideProduct& other) {
    exponent += other.exponent;
    absorb(mantissa * other.mantissa);
  }

  /// A quotient that must not overflow. It stops short of the subnormal numbers.
  KOKKOS_FORCEINLINE_FUNCTION Real over(const WideProduct& other) const {
    const Bits biased = max(exponent - other.exponent + F::bias, Bits{} + 2);
    return mantissa / other.mantissa * bit_cast<Real>(biased << F::fraction_bits);
  }
};

}  // namespace idem::detail
