// Roots of unity. Their phases are reduced in integers, so no argument is ever large.
#pragma once

#include <idem/detail/loops.hpp>
#include <idem/detail/math.hpp>

#include <Kokkos_Core.hpp>

namespace idem::detail::spectrum {

template <class Scalar>
using Complex = Kokkos::complex<Scalar>;

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Complex<Scalar> times(Complex<Scalar> a, Complex<Scalar> b) {
  return {fma(a.real(), b.real(), -(a.imag() * b.imag())), fma(a.real(), b.imag(), a.imag() * b.real())};
}

/// index · frequency modulo n < 2^31, by Shoup's precomputed quotient.
class Phase {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Phase(std::uint32_t frequency, std::uint32_t n)
      : n_(n),
        frequency_(frequency % n),
        quotient_(static_cast<std::uint32_t>((std::uint64_t{frequency_} << 32) / n)) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator()(std::uint32_t index) const {
    const std::uint32_t rest =
        index * frequency_ - static_cast<std::uint32_t>(std::uint64_t{index} * quotient_ >> 32) * n_;
    return min(rest, rest - n_);
  }

 private:
  std::uint32_t n_, frequency_, quotient_;
};

template <int Power>
inline constexpr double taylor_coefficient = -taylor_coefficient<Power - 2> / (Power * (Power - 1));
template <>
inline constexpr double taylor_coefficient<0> = 1;
template <>
inline constexpr double taylor_coefficient<1> = 1;

/// The series of the cosine or sine from x^Power on, divided by that power, for |x| up to π/4.
template <int Power, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar taylor_tail(Scalar square) {
  constexpr auto coefficient = static_cast<Scalar>(taylor_coefficient<Power>);
  if constexpr (Power >= (sizeof(Scalar) == 4 ? 9 : 16)) {
    return coefficient;
  } else {
    return fma(taylor_tail<Power + 2>(square), square, coefficient);
  }
}

/// exp(−2πi·k/n) for k < n < 2^31. It is exact on the axes.
template <class Scalar>
class UnitRoots {
 public:
  explicit UnitRoots(std::int64_t n)
      : n_(n), inverse_((std::uint64_t{1} << 62) / n), angle_(static_cast<Scalar>(M_PI / 2 / static_cast<double>(n))) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t order() const { return n_; }

  KOKKOS_FORCEINLINE_FUNCTION Complex<Scalar> operator()(std::uint32_t k) const {
    const auto quarters = static_cast<std::uint32_t>((k * inverse_ + (std::uint64_t{1} << 59)) >> 60);
    const Scalar x = static_cast<Scalar>(static_cast<std::int32_t>(quarters * n_ - 4 * k)) * angle_, square = x * x;
    const Scalar cosine = taylor_tail<0>(square), sine = fma(taylor_tail<3>(square), square * x, x);
    const bool is_odd = (quarters & 1) != 0;
    const Scalar real = is_odd ? sine : cosine, imaginary = is_odd ? -cosine : sine;
    return (quarters & 2) != 0 ? Complex<Scalar>(-real, -imaginary) : Complex<Scalar>(real, imaginary);
  }

 private:
  std::uint32_t n_;
  std::uint64_t inverse_;
  Scalar angle_;
};

}  // namespace idem::detail::spectrum
