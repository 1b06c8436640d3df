// The passes of the V-cycle over a level and the next coarser one. The smoother is two damped Jacobi steps whose
// product is a Chebyshev polynomial, so it needs no colouring and treats links and odd sizes like anything else. With
// the right-hand side kept over the diagonal, the first step from zero is a multiple of it and costs nothing. In float
// a fine cell moves about 120 bytes a cycle: 16 in, 18 + 22 + 9 down, 12 + 22 + 22 up.
#pragma once

#include "multigrid/level.hpp"
#include "reduce/sweep.hpp"

namespace idem::detail {

/// The reciprocal Chebyshev nodes of [0.35, 2]. Diagonal dominance puts every eigenvalue of D⁻¹A at or below 2.
inline constexpr double first_damping = 0.5687, second_damping = 1.6902;

/// Calls `use(lane, node, sum)` with the sum of weight · v[neighbour].
template <class Real, class Strip, class Use>
KOKKOS_FORCEINLINE_FUNCTION void gather(const Level<Real>& level, const Real* v, const Strip& strip, const Use& use) {
  PerLane<Strip, Real> sum{};
  strip.each([&](int lane) {
    const std::int64_t node = strip.first + lane;
    Real total = 0;
    IDEM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      total = fma(Real(level.weights[axis][node - level.stride[axis]]), v[node - level.stride[axis]], total);
      total = fma(Real(level.weights[axis][node]), v[node + level.stride[axis]], total);
    }
    sum[lane] = total;
  });
  if (level.links.touch_strip(strip.first)) {
    strip.each([&](int lane) {
      level.links.for_each(strip.first + lane,
                           [&](int other, Real weight) { sum[lane] = fma(weight, v[other], sum[lane]); });
    });
  }
  strip.each([&](int lane) { use(lane, strip.first + lane, sum[lane]); });
}

/// One damped step from `factor` · from. Calls `use(lane, node, value)`.
template <class Real, class Strip, class Use>
KOKKOS_FORCEINLINE_FUNCTION void relax(const Level<Real>& level, const Real* from, double factor, double damping,
                                       const Strip& strip, const Use& use) {
  const auto own = static_cast<Real>(factor * (1 - damping)), others = static_cast<Real>(factor * damping);
  gather(level, from, strip, [&](int lane, std::int64_t node, Real sum) {
    use(lane, node,
        fma(others, level.inverse_diagonal[node] * sum,
            fma(own, from[node], static_cast<Real>(damping) * level.u[node])));
  });
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real times_diagonal(const Level<Real>& level, std::int64_t node, Real value) {
  const Real inverse = level.inverse_diagonal[node];
  return inverse == 0 ? 0 : value / inverse;
}

struct FinePass {
  static constexpr bool on_coarse = false;
};

struct SmoothFromZero : FinePass {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    relax(fine, fine.u, first_damping, second_damping, strip,
          [&](int, std::int64_t node, Real value) { fine.x[node] = value; });
  }
};

struct FormResidual : FinePass {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    gather(fine, fine.x, strip, [&](int, std::int64_t node, Real sum) {
      fine.t[node] = times_diagonal(fine, node, fine.u[node] - fine.x[node]) + sum;
    });
  }
};

struct Restrict {
  static constexpr bool on_coarse = true;

  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& coarse, const Strip& strip) {
    strip.each([&](int lane) {
      const auto node = static_cast<int>(strip.first + lane);
      const Block block(coarse, coarse.cell_of(node));
      const int corner = fine.box.index(block.first);
      Real sum = 0;
      // A fixed eight corners, so that their loads are all in flight together.
      IDEM_UNROLL
      for (int c = 0; c < 8; ++c) {
        int child = corner;
        bool exists = true;
        for (int d = 0; d < 3; ++d) {
          const bool two_wide = block.last.at[d] - block.first.at[d] == 2;
          child += (c >> d & 1) != 0 && two_wide ? fine.stride[d] : 0;
          exists = exists && ((c >> d & 1) == 0 || two_wide);
        }
        const Real residual = fine.t[child];
        const bool is_mine = fine.parent[child] == node;
        sum += exists && is_mine ? residual : 0;
      }
      block.for_each_extra_node(fine, [&](int child) { sum += fine.parent[child] == node ? fine.t[child] : 0; });
      coarse.u[node] = coarse.inverse_diagonal[node] * sum;
    });
  }
};

struct Prolong : FinePass {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& coarse, const Strip& strip) {
    // A node without a parent reads the zero in the margin.
    strip.each([&](int lane) { fine.x[strip.first + lane] += coarse.x[fine.parent[strip.first + lane]]; });
  }
};

struct SmoothOnce : FinePass {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    relax(fine, fine.x, 1, second_damping, strip, [&](int, std::int64_t node, Real value) { fine.t[node] = value; });
  }
};

struct SmoothAgain : FinePass {
  template <class Real, class Strip, class Observe>
  KOKKOS_FORCEINLINE_FUNCTION static void observed(const Level<Real>& fine, const Strip& strip,
                                                   const Observe& observe) {
    relax(fine, fine.t, 1, first_damping, strip, [&](int lane, std::int64_t node, Real value) {
      observe(lane, node, value);
      fine.x[node] = value;
    });
  }

  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    observed(fine, strip, [](int, std::int64_t, Real) {});
  }
};

template <class... Each>
struct Passes {};

using WayDown = Passes<SmoothFromZero, FormResidual, Restrict>;
using WayUp = Passes<Prolong, SmoothOnce, SmoothAgain>;

}  // namespace idem::detail
