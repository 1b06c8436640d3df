// The two vector passes of an iteration, and the scalars they share in device memory. An iteration is
//
//     [z = Mr, with r·z and q·z]      unless M is diagonal, which the passes below apply themselves
//     e += αp,  p = z + βp            DirectionStep; α is the previous iteration's
//     q = Ap, with p·q                the operator
//     r −= αq, with ‖r‖ [and r·Mr]    ResidualUpdateStep, which also decides whether to halt
//
// With Jacobi in double the two passes move 48 and 32 bytes a row.
#pragma once

#include <idem/cg_options.hpp>

#include "sparse/operator_kernels.hpp"

namespace idem::detail {

inline constexpr int most_iterations_per_look = 64;

enum Halt : int { running = 0, reached_target, reached_limit, negative_curvature, negative_preconditioner, not_finite };

struct CgScalars {
  double rz_qz[2] = {};
  double previous_rz = 0;
  double pq = 0;
  /// The step along p that e has not taken yet.
  double alpha = 0;
  double target = 0;
  std::int64_t iterations = 0;
  std::int64_t limit = 0;
  int halt = running;
  /// ‖r‖ after iteration k is at k mod the length.
  double norms[most_iterations_per_look] = {};
};

enum class Preconditioning {
  none,
  diagonal,
  /// Any operator, which may be inexact or vary.
  flexible,
  /// A fixed operator with a result of its own.
  own_float,
  own_double
};

KOKKOS_INLINE_FUNCTION constexpr bool is_separate(Preconditioning kind) { return kind > Preconditioning::diagonal; }

template <class Scalar>
struct CgVectors {
  Scalar *r, *p, *q, *e;
  /// The diagonal of M, or a flexible M's result.
  const Scalar* m;
  OwnResult own;
  CgScalars* scalars;

  template <Preconditioning Kind>
  KOKKOS_FORCEINLINE_FUNCTION Scalar z(std::int64_t i) const {
    if constexpr (Kind == Preconditioning::own_float)
      return own.as_float[i];
    else if constexpr (Kind == Preconditioning::own_double)
      return static_cast<Scalar>(own.as_double[i]);
    else if constexpr (Kind == Preconditioning::flexible)
      return m[i];
    else
      return Kind == Preconditioning::diagonal ? m[i] * r[i] : r[i];
  }
};

template <Preconditioning Kind, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar preconditioned(const Scalar* m, std::int64_t i, Scalar r) {
  return Kind == Preconditioning::diagonal ? m[i] * r : r;
}

/// Scales r, and forms the first r·Mr if M is not applied separately.
template <class Scalar, Preconditioning Kind>
struct StartStep {
  static constexpr int sums = 1;
  CgVectors<Scalar> v;
  double scale, target;
  std::int64_t limit;

  KOKKOS_FORCEINLINE_FUNCTION static bool load() { return true; }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      const auto r = static_cast<Scalar>(scale * v.r[i]);
      sum[0][lane] = add_product(sum[0][lane], r, preconditioned<Kind>(v.m, i, r));
      v.r[i] = r;
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const {
    CgScalars& s = *v.scalars;
    s.rz_qz[0] = totals[0];
    s.alpha = 0;
    s.target = target;
    s.iterations = 0;
    s.limit = limit;
    s.halt = running;
  }
};

template <class Scalar, Preconditioning Kind, bool First>
struct DirectionStep {
  static constexpr int sums = 0;
  CgVectors<Scalar> v;
  Scalar alpha = 0, beta = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool load() {
    const CgScalars& s = *v.scalars;
    if constexpr (!First) {
      alpha = static_cast<Scalar>(s.alpha);
      // Making p conjugate to the last direction outright stays right when M is inexact or varies.
      beta = static_cast<Scalar>(Kind == Preconditioning::flexible ? -s.rz_qz[1] / s.pq : s.rz_qz[0] / s.previous_rz);
    }
    return s.halt == running;
  }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      const Scalar z = v.template z<Kind>(i);
      if constexpr (First) {
        v.e[i] = 0;
        v.p[i] = z;
      } else {
        const Scalar p = v.p[i];
        v.e[i] = fma(alpha, p, v.e[i]);
        v.p[i] = fma(beta, p, z);
      }
    });
  }
};

template <class Scalar, Preconditioning Kind>
struct ResidualUpdateStep {
  static constexpr int sums = is_separate(Kind) ? 1 : 2;
  CgVectors<Scalar> v;
  Norm norm;
  Scalar alpha = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool load() {
    alpha = static_cast<Scalar>(v.scalars->rz_qz[0] / v.scalars->pq);
    return v.scalars->halt == running;
  }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      const Scalar r = fma(-alpha, v.q[i], v.r[i]);
      sum[0][lane] = add_product(sum[0][lane], abs(r), norm == Norm::two ? abs(r) : Scalar{1});
      if constexpr (sums > 1) sum[1][lane] = add_product(sum[1][lane], r, preconditioned<Kind>(v.m, i, r));
      v.r[i] = r;
    });
  }

  KOKKOS_INLINE_FUNCTION static Halt breakdown(double rz, double pq, double norm_sum) {
    if (!is_finite(rz)) return not_finite;
    if (rz <= 0) return negative_preconditioner;
    if (!is_finite(pq)) return not_finite;
    if (pq <= 0) return negative_curvature;
    return is_finite(norm_sum) ? running : not_finite;
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const {
    CgScalars& s = *v.scalars;
    s.halt = breakdown(s.rz_qz[0], s.pq, totals[0]);
    s.alpha = s.halt == running ? alpha : 0;
    if (s.halt != running) return;

    s.previous_rz = s.rz_qz[0];
    if constexpr (sums > 1) s.rz_qz[0] = totals[1];
    const double residual = norm == Norm::two ? sqrt(totals[0]) : totals[0];
    s.norms[++s.iterations % most_iterations_per_look] = residual;
    if (s.iterations == s.limit) s.halt = reached_limit;
    if (residual <= s.target) s.halt = reached_target;
  }
};

}  // namespace idem::detail
