// The direct route for a small symmetric matrix: Householder's reduction, then the QL iteration with Wilkinson's shift.
// Like the reduction, it leaves contraction nothing to change.
#pragma once

#include <idem/detail/householder.hpp>

namespace idem::detail::eigen {

template <class Scalar>
class ImplicitQl {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ImplicitQl(Scalar* memory, int n) : m_(memory, n), d_(m_.diagonal), e_(m_.off_diagonal) {}

  /// Reads `matrix(i, j)` for i ≥ j. It hands each result to `value(j, x)` or `vector(i, j, x)`.
  template <class AnyCrew, class Matrix, class Value, class Vector>
  KOKKOS_FORCEINLINE_FUNCTION EigenStatus solve(const AnyCrew& crew, const Matrix& matrix, bool has_vectors,
                                                const Value& value, const Vector& vector) const {
    m_.load(crew, true, matrix);
    const Scaling<Scalar> scaling = m_.normalise(crew);
    m_.reduce(crew);
    if (has_vectors) m_.form_transposed_q(crew);
    EigenStatus status = iterate(crew, has_vectors) ? scaling.status : EigenStatus::iteration_limit;
    const Scalar unit = 1 / scaling.factor;
    for (int i = 0; i < m_.n; ++i)
      status = abs(d_[i] * unit) < Format<Scalar>::infinity ? status : EigenStatus::overflow;
    share_out(crew, m_.n, [&](int own) {
      int place = 0;
      for (int i = 0; i < m_.n; ++i) place += (i < own ? d_[i] <= d_[own] : d_[i] < d_[own]) ? 1 : 0;
      value(place, status == EigenStatus::success ? fma(d_[own], unit, Scalar{0}) : Format<Scalar>::not_a_number);
      if (has_vectors) write_vector(own, status, [&](int i, Scalar entry) { vector(i, place, entry); });
    });
    crew.barrier();
    return status;
  }

 private:
  /// One thread chases each bulge and notes its rotations. Then all apply them, each to its own row of Q.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION bool iterate(const AnyCrew& crew, bool has_vectors) const {
    Scalar *const cosines = m_.u, *const sines = m_.w;
    for (int first = 0, sweeps = 0; first < m_.n;) {
      int last = first;
      while (last + 1 < m_.n && !is_negligible(last)) ++last;
      if (last == first) {
        ++first;
        continue;
      }
      if (++sweeps > 30 * m_.n) return false;
      crew.barrier();
      share_out(crew, 1, [&](int) { chase(first, last, cosines, sines); });
      crew.barrier();
      share_out(crew, has_vectors ? m_.n : 0, [&](int own) {
        Scalar* const row = m_.a[own];
        Scalar carried = row[last];
        for (int i = last - 1; i >= first; --i) {
          const Scalar entry = row[i];
          row[i + 1] = fma(sines[i], entry, cosines[i] * carried);
          carried = fma(cosines[i], entry, -sines[i] * carried);
        }
        row[first] = carried;
      });
    }
    crew.barrier();
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_negligible(int i) const {
    return abs(e_[i]) <= Format<Scalar>::epsilon / 4 * max(abs(d_[i]) + abs(d_[i + 1]), Scalar{1});
  }

  KOKKOS_FORCEINLINE_FUNCTION void chase(int first, int last, Scalar* cosines, Scalar* sines) const {
    const Scalar ratio = (d_[first + 1] - d_[first]) / (2 * e_[first]), radical = sqrt(fma(ratio, ratio, Scalar{1}));
    Scalar pivot = d_[last] - d_[first] + e_[first] / (ratio < 0 ? ratio - radical : ratio + radical);
    // The diagonal entry below still owes s·change.
    Scalar c = 1, s = 1, change = 0;
    for (int i = last - 1; i >= first; --i) {
      const Scalar bulge = s * e_[i], rest = c * e_[i], below = fma(-s, change, d_[i + 1]);
      const Scalar squares = fma(bulge, bulge, pivot * pivot), length = is_vanishing(squares) ? 0 : sqrt(squares);
      cosines[i] = c = length == 0 ? 1 : pivot / length;
      sines[i] = s = length == 0 ? 0 : bulge / length;
      e_[i + 1] = length;
      change = fma(d_[i] - below, s, 2 * c * rest);
      d_[i + 1] = fma(s, change, below);
      pivot = fma(c, change, -rest);
    }
    d_[first] = fma(-s, change, d_[first]);
    e_[first] = pivot;
    e_[last] = 0;
  }

  /// Rotations are a little off unit length, which would add up.
  template <class Write>
  KOKKOS_FORCEINLINE_FUNCTION void write_vector(int own, EigenStatus status, const Write& write) const {
    Scalar squares = 0;
    for (int i = 0; i < m_.n; ++i) squares = fma(m_.a[i][own], m_.a[i][own], squares);
    const Scalar norm = sqrt(squares);
    Peak<Scalar> peak;
    for (int i = 0; i < m_.n; ++i) peak.meet(m_.a[i][own] /= norm, i);
    for (int i = 0; i < m_.n; ++i) write(i, signed_as(m_.a[i][own], peak.sign(status)));
  }

  SmallSymmetric<Scalar> m_;
  Scalar *d_, *e_;
};

}  // namespace idem::detail::eigen
