// A level's largest eigenvalue, by a few Lanczos steps from a fixed vector. Their scalars stay on the device.
#pragma once

#include "amg/dense.hpp"
#include "amg/passes.hpp"
#include "core/hash.hpp"

#include <algorithm>

namespace idem::detail::amg {

struct LanczosScalars {
  static constexpr int steps = 16;
  /// The vectors are stored before they are divided by their norms.
  double quotients[steps], norms[steps];
};

template <class Real>
struct LanczosProductStep {
  static constexpr int sums = 2;
  SlicedView<Real> m;
  Blend<Real> blend;
  LanczosScalars* scalars;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION static bool load() { return true; }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    blend_strip<Terms::product>(m, blend, strip, [&](int lane, std::int64_t i, Real value) {
      sum[0][lane] = add_product(sum[0][lane], blend.in[i], value);
      sum[1][lane] = add_product(sum[1][lane], blend.in[i], blend.in[i]);
      blend.out[i] = value;
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const {
    scalars->quotients[step] = totals[1] > 0 ? totals[0] / totals[1] : 0;
    scalars->norms[step] = sqrt(totals[1]);
  }
};

/// Writes the next vector over the previous one.
template <class Real>
struct LanczosRecurrenceStep {
  static constexpr int sums = 0;
  const Real *current, *product;
  Real* previous;
  const LanczosScalars* scalars;
  int step;
  Real inverse_norm = 0, quotient = 0, previous_share = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool load() {
    const double norm = scalars->norms[step];
    inverse_norm = static_cast<Real>(norm > 0x1p-60 ? 1 / norm : 0);
    quotient = static_cast<Real>(scalars->quotients[step]);
    previous_share = static_cast<Real>(step > 0 && norm > 0x1p-60 ? norm / scalars->norms[step - 1] : 0);
    return true;
  }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      previous[i] = fma(-previous_share, previous[i], inverse_norm * fma(-quotient, current[i], product[i]));
    });
  }
};

template <class Real>
struct LanczosStart {
  Real *current, *previous;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    current[i] = static_cast<Real>(hashed_uniform(i));
    previous[i] = 0;
  }
};

/// Returns `bound` if that is close enough. It overwrites the level's vectors.
template <class Real, class Exec>
double estimate_largest_eigenvalue(Workspace<Exec>& work, const CycleLevel<Real, Exec>& level, double bound) {
  const char* const label = "idem::AlgebraicMultigrid::eigenvalue";
  const std::int64_t rows = level.a.view.csr.rows;
  work.passing.clear();
  auto* const scalars = work.template borrow<LanczosScalars>(1);
  Real *current = level.x, *previous = level.spare;
  sweep_elements(label, work.exec, rows, LanczosStart<Real>{current, previous});
  double estimate = 0;
  for (int step = 0; step < LanczosScalars::steps; ++step) {
    if (step > 0) {
      sweep(label, work.exec, rows, LanczosRecurrenceStep<Real>{current, level.b, previous, scalars, step - 1});
      std::swap(current, previous);
    }
    run_pass(label, work.exec, level.a,
             LanczosProductStep<Real>{level.a.view, {nullptr, current, level.b, 0, 0, 1}, scalars, step}, {},
             work.sums.partial_sums());
    if (step != 3 && step + 1 != LanczosScalars::steps) continue;
    LanczosScalars found{};
    copy_to_host(work.exec, &found, scalars, 1);
    estimate = largest_eigenvalue(found.quotients, found.norms, step + 1, min(bound, 1e9));
    if (step == 3 && bound <= 1.15 * estimate) return bound;
  }
  // The smoother converges up to 1.2 times the estimate. These steps magnify an eigenvector beyond that 100,000 times,
  // so it would have shown.
  return std::clamp(1.05 * estimate, 1.0, bound);
}

}  // namespace idem::detail::amg
