// What a merge does to the halves' eigenvectors, which lie on the diagonal of a panel Q.
//
// Each half's rows are one product of its kept columns and their entries in the new vectors. Deflated columns and the
// zeros outside the halves take no part.
#pragma once

#include "eigen/loewner.hpp"

namespace idem::detail::eigen {

/// A thread keeps the same rows in every call, so it needs no barrier. The number of threads is a power of two.
template <class Threads, class Function>
KOKKOS_FORCEINLINE_FUNCTION void each_row(const Threads& threads, int first, int last, const Function& function) {
  IDEM_SIMD_LOOP
  for (int row = first + ((threads.rank - first) & (threads.size - 1)); row < last; row += threads.size) function(row);
}

/// Finishes the column at place `i` if its z was negligible, and applies the rotations that end in kept pole `i`.
template <class Scalar, class Threads>
KOKKOS_FORCEINLINE_FUNCTION void deflate_columns(const Threads& threads, const Merge<Scalar>& merge, int kept,
                                                 Panel<Scalar> q, int i) {
  const auto widened = [&](int place) {
    const int column = merge.column()[place];
    const bool is_upper = column < merge.cut;
    Scalar* const entries = q[column];
    each_row(threads, is_upper ? merge.cut : 0, is_upper ? merge.size : merge.cut, [&](int row) { entries[row] = 0; });
    return entries;
  };
  if (merge.key()[i] == Format<Scalar>::infinity) widened(i);
  if (i >= kept) return;
  const int last = merge.place()[i];
  int place = last;
  while (merge.sine()[place] != 0) --place;
  for (Scalar* dropped = place < last ? widened(place) : nullptr; place++ < last;) {
    Scalar* const next = widened(place);
    const Scalar cosine = merge.cosine()[place], sine = merge.sine()[place];
    each_row(threads, 0, merge.size, [&](int row) { rotate(cosine, sine, dropped[row], next[row]); });
    dropped = next;
  }
}

/// Whole vectors and cache lines, and no multiple of the page size.
KOKKOS_FORCEINLINE_FUNCTION constexpr int pitch_for(int rows) {
  const int pitch = (rows + 15) & -16;
  return pitch % 512 == 0 ? pitch + 16 : pitch;
}

template <class Scalar>
struct StoreNormalised {
  Panel<Scalar> q;
  const int* columns;
  const Scalar* inverse_norms;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int row, int root, Scalar sum) const {
    q[columns[root]][row] = sum * inverse_norms[root];
  }
};

/// The products' operands, with a column for each term. A half has no more terms than rows.
template <class Scalar>
class Factors {
 public:
  KOKKOS_FORCEINLINE_FUNCTION static constexpr std::int64_t elements_per_term(int size) {
    return pitch_for((size + 1) / 2) + pitch_for(size);
  }

  KOKKOS_FORCEINLINE_FUNCTION Factors(Scalar* memory, const Merge<Scalar>& merge, const Census<Scalar>& census)
      : merge_(merge),
        census_(census),
        old_{memory, pitch_for((merge.size + 1) / 2)},
        new_{old_[merge.size], pitch_for(census.kept)} {}

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void copy_column(const Threads& threads, Panel<Scalar> q, int k) const {
    const Scalar* const from = q[merge_.kept_column()[k]];
    const int term = merge_.term()[k], lower_term = term - census_.terms(true).first;
    const auto copy = [&](Scalar* to, int first, int last) {
      each_row(threads, first, last, [&](int row) { to[row - first] = from[row]; });
    };
    if (term < census_.in_upper) copy(old_[term], 0, merge_.cut);
    if (lower_term >= 0) copy(old_[merge_.cut + lower_term], merge_.cut, merge_.size);
  }

  template <class AnyOwner>
  KOKKOS_FORCEINLINE_FUNCTION void form_vectors(const AnyOwner& owner) const {
    const Panel<Scalar> to{new_.data + owner.first, new_.pitch};
    eigen::form_vectors(owner, merge_, census_,
                        [&](int term, typename AnyOwner::Real entry) { store(to[term], entry); });
  }

  KOKKOS_FORCEINLINE_FUNCTION Product<Scalar, StoreNormalised<Scalar>> product(Panel<Scalar> q, bool is_lower) const {
    const int first = is_lower ? merge_.cut : 0;
    return {is_lower ? merge_.size - merge_.cut : merge_.cut,
            census_.kept,
            census_.terms(is_lower).count,
            {old_[first], 1, old_.pitch},
            {new_[census_.terms(is_lower).first], 1, new_.pitch},
            {{q.data + first, q.pitch}, merge_.kept_column(), merge_.inverse_norm()}};
  }

 private:
  Merge<Scalar> merge_;
  Census<Scalar> census_;
  Panel<Scalar> old_, new_;
};

}  // namespace idem::detail::eigen
