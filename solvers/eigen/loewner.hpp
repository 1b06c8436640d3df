// The eigenvectors of a merge. Following Gu and Eisenstat, z is recomputed so that the roots as found are exact for it,
// which makes the vectors orthogonal however close the roots lie.
#pragma once

#include "eigen/merge.hpp"
#include "eigen/owner.hpp"

namespace idem::detail::eigen {

template <class Real, class Scalar>
struct LoewnerProducts {
  WideProduct<Real, Scalar> to_roots, to_poles;

  KOKKOS_FORCEINLINE_FUNCTION void join(const LoewnerProducts& other) {
    to_roots.multiply(other.to_roots);
    to_poles.multiply(other.to_poles);
  }
};

/// z_j² = Π_k |d_j − λ_k| / Π_{k≠j} |d_j − d_k|.
template <class Scalar, class AnyOwner>
KOKKOS_FORCEINLINE_FUNCTION void recompute_z(const AnyOwner& owner, const Merge<Scalar>& merge, int kept) {
  using Real = typename AnyOwner::Real;
  using Products = LoewnerProducts<Real, Scalar>;
  // Four factors lie between ε⁸/64 and 2¹², so from here they stay in range. It cancels in the quotient.
  constexpr Scalar headroom = 0x1p110;
  const Pole<Scalar>* const poles = merge.poles();
  const Real position = owner.gather(kept, [&](int j) { return poles[j].position; });
  const auto products = owner.template fold<Products>(kept, [&](int first, int last) {
    Products part;
    in_fours(first, last, [&](int start, auto count) {
      Real to_roots = part.to_roots.mantissa * headroom, to_poles = part.to_poles.mantissa * headroom;
      IDEM_UNROLL
      for (int k = start; k < start + decltype(count)::value; ++k) {
        const Root<Scalar> root = merge.roots()[k];
        const Real gap = position - poles[k].position;
        to_roots *= (position - root.origin) - root.offset;
        to_poles = gap == 0 ? to_poles : to_poles * gap;
      }
      part.to_roots.absorb(to_roots);
      part.to_poles.absorb(to_poles);
    });
    return part;
  });
  const Real z = sqrt(products.to_roots.over(products.to_poles));
  owner.scatter(kept, [&](int j, int lane) {
    merge.poles()[j].weight = merge.sorted_z()[merge.place()[j]] < 0 ? -lane_of(z, lane) : lane_of(z, lane);
  });
}

/// An entry of a root's eigenvector, before it is normalised.
template <class Real, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Real vector_entry(const Pole<Scalar>& pole, const Root<Real>& root) {
  return pole.weight * reciprocal(root.distance_to(pole.position));
}

template <class Real>
struct VectorSums {
  Real squares = {}, first = {}, last = {};

  KOKKOS_FORCEINLINE_FUNCTION void join(const VectorSums& other) {
    squares += other.squares;
    first += other.first;
    last += other.last;
  }
};

struct Discard {
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int /*term*/, Real /*entry*/) const {}
};

/// Finds the norm of each root's vector, and gives its column the new value and ends. `keep(term, entry)` sees all.
/// The ends never come from the full columns, so eigenvalues have the same bits with and without those.
template <class Scalar, class AnyOwner, class Keep>
KOKKOS_FORCEINLINE_FUNCTION void form_vectors(const AnyOwner& owner, const Merge<Scalar>& merge,
                                              const Census<Scalar>& census, const Keep& keep) {
  using Real = typename AnyOwner::Real;
  const Root<Real> root{owner.gather(census.kept, [&](int j) { return merge.roots()[j].origin; }),
                        owner.gather(census.kept, [&](int j) { return merge.roots()[j].offset; })};
  const Pole<Scalar>* const poles = merge.poles();
  const Ends<Scalar>* const kept_ends = merge.kept_ends();
  const auto sums = owner.template fold<VectorSums<Real>>(census.kept, [&](int first, int last) {
    VectorSums<Real> part;
    in_fours(first, last, [&](int start, auto count) {
      // Stores come last, because no load may pass them.
      Real entries[decltype(count)::value];
      int terms[decltype(count)::value];
      IDEM_UNROLL
      for (int n = 0; n < decltype(count)::value; ++n) {
        const Ends<Scalar> ends = kept_ends[start + n];
        terms[n] = merge.term()[start + n];
        entries[n] = vector_entry(Pole<Scalar>(poles[start + n]), root);
        part.squares = fma(entries[n], entries[n], part.squares);
        part.first = fma(entries[n], broadcast<Real>(ends.first), part.first);
        part.last = fma(entries[n], broadcast<Real>(ends.last), part.last);
      }
      IDEM_UNROLL
      for (int n = 0; n < decltype(count)::value; ++n) keep(terms[n], entries[n]);
    });
    return part;
  });
  const Real inverse_norm = reciprocal(sqrt(sums.squares)), value = (root.origin + root.offset) * census.unit;
  const Real first = sums.first * inverse_norm, last = sums.last * inverse_norm;
  owner.scatter(census.kept, [&](int j, int lane) {
    const int column = merge.kept_column()[j];
    merge.inverse_norm()[j] = lane_of(inverse_norm, lane);
    merge.value()[column] = lane_of(value, lane);
    merge.ends()[column] = {lane_of(first, lane), lane_of(last, lane)};
  });
}

}  // namespace idem::detail::eigen
