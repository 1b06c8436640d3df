// The O(n) state of a merge: the problem D + ρzzᵀ, whose columns are the eigenvectors of two solved halves.
//
// Columns never move. Poles are the columns' eigenvalues, in ascending order of *place*. Those that deflation leaves
// are *kept*, and root k of the secular equation takes over the column of kept pole k.
#pragma once

#include <idem/detail/panel.hpp>

#include "core/wide_product.hpp"
#include "dense/operand.hpp"

namespace idem::detail::eigen {

/// f(λ) = 1 + Σ weight / (position − λ). Once the roots are known, the weight becomes Löwner's z.
template <class Scalar>
struct alignas(2 * sizeof(Scalar)) Pole {
  Scalar position, weight;
};

/// λ = origin + offset, where the origin is the nearer pole. So every distance to a pole keeps its relative accuracy.
template <class Real>
struct alignas(2 * sizeof(Real)) Root {
  Real origin, offset;

  template <class Position>
  KOKKOS_FORCEINLINE_FUNCTION Real distance_to(Position position) const {
    return (position - origin) - offset;
  }
};

/// A column's first and last entries, which are all that later merges need of it.
template <class Real>
struct alignas(2 * sizeof(Real)) Ends {
  Real first, last;
};

/// The halves in whose rows a column is not known to be zero.
enum Halves : int { deflated = 0, upper = 1, lower = 2, both = 3 };

/// What deflation found.
template <class Scalar>
struct Census {
  /// What undoes the scaling of poles and roots, and the sum of the weights.
  Scalar unit, reach;
  int kept, in_upper, in_lower;

  KOKKOS_FORCEINLINE_FUNCTION Interval terms(bool of_lower) const {
    return of_lower ? Interval{kept - in_lower, in_lower} : Interval{0, in_upper};
  }
};

template <class Scalar>
class Merge {
  static constexpr int reals = 16, integers = 7;

 public:
  /// The columns, and how many of them belong to the upper half.
  int size, cut;

  /// Memory for `capacity` columns, a multiple of 4. Merges in one such block use disjoint `columns` of it.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t bytes(std::int64_t capacity) {
    return capacity * static_cast<int>(reals * sizeof(Scalar) + integers * sizeof(int));
  }
  KOKKOS_FORCEINLINE_FUNCTION Merge(char* memory, int capacity, Interval columns, int upper_size)
      : size(columns.count), cut(upper_size), memory_(memory), capacity_(capacity), first_(columns.first) {}

  // By column.
  KOKKOS_FORCEINLINE_FUNCTION Scalar* value() const { return real<Scalar>(0); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* z() const { return real<Scalar>(1); }
  KOKKOS_FORCEINLINE_FUNCTION Ends<Scalar>* ends() const { return real<Ends<Scalar>>(2); }

  // By place. A pole whose z is negligible has an infinite key. A sine that is not zero turns this column into the
  // last.
  KOKKOS_FORCEINLINE_FUNCTION Scalar* key() const { return real<Scalar>(4); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* sorted_z() const { return real<Scalar>(5); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* cosine() const { return real<Scalar>(6); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* sine() const { return real<Scalar>(7); }
  KOKKOS_FORCEINLINE_FUNCTION int* column() const { return integer(0); }
  KOKKOS_FORCEINLINE_FUNCTION int* halves() const { return integer(1); }

  // By kept pole, or root.
  KOKKOS_FORCEINLINE_FUNCTION Pole<Scalar>* poles() const { return real<Pole<Scalar>>(8); }
  KOKKOS_FORCEINLINE_FUNCTION Root<Scalar>* roots() const { return real<Root<Scalar>>(10); }
  KOKKOS_FORCEINLINE_FUNCTION Ends<Scalar>* kept_ends() const { return real<Ends<Scalar>>(12); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* inverse_norm() const { return real<Scalar>(14); }
  KOKKOS_FORCEINLINE_FUNCTION int* place() const { return integer(2); }
  KOKKOS_FORCEINLINE_FUNCTION int* kept_column() const { return integer(3); }
  /// Its position in the sums that make new columns: first the upper half's alone, then the shared, then the lower's.
  KOKKOS_FORCEINLINE_FUNCTION int* term() const { return integer(4); }

  /// By term: the kept pole.
  KOKKOS_FORCEINLINE_FUNCTION int* term_pole() const { return integer(5); }

  // For the use of any one step.
  KOKKOS_FORCEINLINE_FUNCTION Scalar* spare_reals() const { return real<Scalar>(15); }
  KOKKOS_FORCEINLINE_FUNCTION int* spare_integers() const { return integer(6); }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* real(int number) const {
    return reinterpret_cast<T*>(memory_ + number * static_cast<int>(sizeof(Scalar)) * capacity_) + first_;
  }
  KOKKOS_FORCEINLINE_FUNCTION int* integer(int number) const { return real<int>(reals) + number * capacity_; }

  char* memory_;
  int capacity_, first_;
};

/// Turns one row of two columns whose poles are close, so that the first has no share in z.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void rotate(Scalar cosine, Scalar sine, Scalar& dropped, Scalar& kept) {
  const Scalar a = dropped, b = kept;
  dropped = fma(cosine, a, -sine * b);
  kept = fma(sine, a, cosine * b);
}

}  // namespace idem::detail::eigen
