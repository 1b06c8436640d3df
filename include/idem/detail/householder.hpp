// Householder's reduction of a small symmetric matrix to tridiagonal form, by a crew.
//
// Users compile this with their own flags. No product is added to anything except through fma, so contraction finds
// nothing to change.
#pragma once

#include <idem/detail/eigen_conventions.hpp>
#include <idem/detail/panel.hpp>

namespace idem::detail::eigen {

/// Below this, a sum of squares in a matrix scaled to one is negligible, and about to lose digits.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_vanishing(Scalar squares) {
  return squares < (sizeof(Scalar) == 8 ? static_cast<Scalar>(0x1p-900) : static_cast<Scalar>(0x1p-90));
}

/// I − τvvᵀ takes (α, x) to (β, 0), with v = (1, scale·x).
template <class Scalar>
struct Reflector {
  Scalar beta, tau = 0, scale = 0;

  KOKKOS_FORCEINLINE_FUNCTION Reflector(Scalar alpha, Scalar squares) : beta(alpha) {
    if (is_vanishing(squares)) return;
    const Scalar norm = sqrt(fma(alpha, alpha, squares));
    beta = alpha < 0 ? norm : -norm;
    tau = (beta - alpha) / beta;
    scale = 1 / (alpha - beta);
  }
};

/// The factor takes the largest entry to [1, 2). `largest` is NaN if any entry is.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scaling<Scalar> dense_scaling(Scalar largest) {
  return {normalising_scale(largest),
          largest < Format<Scalar>::infinity ? EigenStatus::success : EigenStatus::non_finite};
}

/// A matrix with both triangles, and its vectors, in memory that the whole crew sees. Each call ends with a barrier.
///
/// Loops take whole groups of `Lanes` rows, so that a CPU has no loose ends. The extra rows are padding, or finished
/// rows above the diagonal. Further reflections keep them bounded, and no result depends on them.
template <class Scalar, int Lanes = 1>
struct SmallSymmetric {
  static constexpr int vectors = 6;

  int n;
  Panel<Scalar> a;
  Scalar *diagonal, *off_diagonal, *tau, *u, *w, *y;

  /// An odd number of groups, so that neither rows nor columns meet in a bank.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int pitch(int order) { return (divide_up(order, Lanes) | 1) * Lanes; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int elements(int order) { return (order + vectors) * pitch(order); }

  KOKKOS_FORCEINLINE_FUNCTION SmallSymmetric(Scalar* memory, int order)
      : n(order),
        a{memory, pitch(order)},
        diagonal(a[n]),
        off_diagonal(a[n + 1]),
        tau(a[n + 2]),
        u(a[n + 3]),
        w(a[n + 4]),
        y(a[n + 5]) {}

  /// Reads `entry(i, j)` for i ≥ j, with j or else i running fastest.
  template <class AnyCrew, class Entry>
  KOKKOS_FORCEINLINE_FUNCTION void load(const AnyCrew& crew, bool by_rows, const Entry& entry) const {
    if constexpr (Lanes > 1) {
      for (int j = 0; j < n + vectors; ++j) each_from(crew, n - 1, [&](int i) { a[j][i] = 0; });
    }
    each_entry(crew, n, [&](int fast, int slow) {
      const int i = by_rows ? slow : fast, j = by_rows ? fast : slow;
      if (i >= j) a[j][i] = a[i][j] = entry(i, j);
    });
    crew.barrier();
  }

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION Scaling<Scalar> normalise(const AnyCrew& crew) const {
    sweep<adds_up>(crew, 0, [](int /*i*/) {
      return [](int /*j*/, Scalar entry, Scalar& largest) { largest = larger_magnitude(largest, entry); };
    });
    crew.barrier();
    Scalar largest = 0;
    for (int i = 0; i < n; ++i) largest = larger_magnitude(largest, y[i]);
    const Scaling<Scalar> scaling = dense_scaling(largest);
    sweep<rewrites>(
        crew, 0, [&](int /*i*/) { return [&](int /*j*/, Scalar& entry, Scalar& /*sum*/) { entry = scaling(entry); }; });
    crew.barrier();
    return scaling;
  }

  /// Leaves reflector k in column k, from row k + 1 on. One pass applies a reflector and multiplies by the next.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(const AnyCrew& crew) const {
    each_from(crew, 0, [&](int i) { w[i] = 0; });
    crew.barrier();
    for (int k = 0; k < n; ++k) {
      Scalar* const x = a[k];
      const Scalar* const v = k == 0 ? w : a[k - 1];
      each_from(crew, k, [&](int i) { x[i] = fma(-v[i], w[k], fma(-w[i], v[k], x[i])); });
      crew.barrier();
      const Reflector<Scalar> reflector(k + 1 < n ? x[k + 1] : 0, short_dot<Scalar>(x, x, k + 2, n));
      each_from(crew, k + 1, [&](int i) { u[i] = i == k + 1 ? 1 : Lanes > 1 && i <= k ? 0 : reflector.scale * x[i]; });
      share_out(crew, 1, [&](int) { diagonal[k] = x[k], off_diagonal[k] = reflector.beta, tau[k] = reflector.tau; });
      crew.barrier();
      sweep<adds_up | rewrites>(crew, k + 1, [&](int i) {
        return [&, own_v = v[i], own_w = w[i]](int j, Scalar& entry, Scalar& sum) {
          entry = fma(-own_v, w[j], fma(-own_w, v[j], entry));
          sum = fma(entry, u[j], sum);
        };
      });
      crew.barrier();
      const Scalar gamma = reflector.tau * reflector.tau / 2 * short_dot<Scalar>(y, u, k + 1, n);
      each_from(crew, k + 1, [&](int i) { w[i] = fma(reflector.tau, y[i], -gamma * u[i]), x[i] = u[i]; });
      crew.barrier();
    }
  }

  /// Replaces the reflectors by Qᵀ, where the matrix was Q·T·Qᵀ.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void form_transposed_q(const AnyCrew& crew) const {
    for (int first = n - 1; first >= 0; --first) {
      share_out(crew, n - first, [&](int i) { a[first][first + i] = a[first + i][first] = i == 0 ? 1 : 0; });
      crew.barrier();
      if (first == 0) break;
      const Scalar *const v = a[first - 1], factor = -tau[first - 1];
      sweep<adds_up>(crew, first,
                     [&](int /*i*/) { return [&](int j, Scalar entry, Scalar& sum) { sum = fma(entry, v[j], sum); }; });
      crew.barrier();
      sweep<rewrites>(crew, first, [&](int i) {
        return [&, own = factor * y[i]](int j, Scalar& entry, Scalar& /*sum*/) { entry = fma(own, v[j], entry); };
      });
      crew.barrier();
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION RowRange rows_from(int first) const { return {first & -Lanes, (n + Lanes - 1) & -Lanes}; }

  template <class AnyCrew, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_from(const AnyCrew& crew, int first, const Visit& visit) const {
    const RowRange rows = rows_from(first);
    share_out(crew, rows.last - rows.first, [&](int i) { visit(rows.first + i); });
  }

  /// The rows and columns from `first` on, with any sums in `y`.
  template <int What, class AnyCrew, class Row>
  KOKKOS_FORCEINLINE_FUNCTION void sweep(const AnyCrew& crew, int first, const Row& row) const {
    sweep_rows<What>(crew, a, rows_from(first), first, n, y, row);
  }
};

}  // namespace idem::detail::eigen
