// The factors of the row transform, with w = exp(−2πi/columns): w^k for any k, and for a column c the powers w^c to
// w^8c.
#pragma once

#include "spectrum/plan.hpp"
#include "spectrum/roots.hpp"

namespace idem::detail::spectrum {

/// Real and imaginary parts in turn.
template <class Scalar>
struct Powers {
  Scalar parts[group_lines];
};

/// Faster on a GPU than scattered loads would be.
template <class Scalar>
struct ComputedTwiddles {
  UnitRoots<Scalar> root;

  KOKKOS_FORCEINLINE_FUNCTION Powers<Scalar> powers(std::uint32_t column) const {
    const Complex<Scalar> step = root(column);
    Complex<Scalar> power = step;
    Powers<Scalar> all;
    IDEM_UNROLL
    for (int j = 0; j < group_lines; j += 2) {
      all.parts[j] = power.real();
      all.parts[j + 1] = power.imag();
      power = times(power, step);
    }
    return all;
  }
};

template <class Scalar>
struct TabulatedTwiddles {
  Complex<Scalar>* roots;
  Powers<Scalar>* all_powers;

  KOKKOS_FORCEINLINE_FUNCTION Complex<Scalar> root(std::uint32_t k) const { return roots[k]; }
  KOKKOS_FORCEINLINE_FUNCTION const Powers<Scalar>& powers(std::uint32_t column) const { return all_powers[column]; }
};

template <class Scalar>
struct TabulateTwiddles {
  TabulatedTwiddles<Scalar> tables;
  UnitRoots<double> root;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t column) const {
    Scalar* const parts = tables.all_powers[column].parts;
    for (int j = 0; j < group_lines / 2; ++j) {
      const Complex<double> power = root(static_cast<std::uint32_t>(column * (j + 1) % root.order()));
      parts[2 * j] = static_cast<Scalar>(power.real());
      parts[2 * j + 1] = static_cast<Scalar>(power.imag());
    }
    tables.roots[column] = Complex<Scalar>(parts[0], parts[1]);
  }
};

}  // namespace idem::detail::spectrum
