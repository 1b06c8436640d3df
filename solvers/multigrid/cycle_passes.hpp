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
  const auto first = static_cast<int>(strip.first);
  const auto stencil = [&](int node) {
    for (int axis = 0; axis < 3; ++axis) prefetch_next(level.weights[axis] + node);
    prefetch_next(v + (node + level.stride[2]));
    prefetch_next(level.u + node);
    prefetch_next(level.inverse_diagonal + node);
    Real sum = 0;
    IDEM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      sum = fma(Real(level.weights[axis][node - level.stride[axis]]), v[node - level.stride[axis]], sum);
      sum = fma(Real(level.weights[axis][node]), v[node + level.stride[axis]], sum);
    }
    return sum;
  };
  // Deciding first leaves the common case free of branches, so that all its loads are issued together.
  if (!level.links.touch_strip(first))
    return strip.each([&](int lane) { use(lane, first + lane, stencil(first + lane)); });
  PerLane<Strip, Real> sum{};
  strip.each([&](int lane) { sum[lane] = stencil(first + lane); });
  strip.each([&](int lane) {
    level.links.for_each(first + lane, [&](int other, Real weight) { sum[lane] = fma(weight, v[other], sum[lane]); });
  });
  strip.each([&](int lane) { use(lane, first + lane, sum[lane]); });
}

/// One damped step from `factor` · from. Calls `use(lane, node, value)`.
template <class Real, class Strip, class Use>
KOKKOS_FORCEINLINE_FUNCTION void relax(const Level<Real>& level, const Real* from, double factor, double damping,
                                       const Strip& strip, const Use& use) {
  const auto own = static_cast<Real>(factor * (1 - damping)), others = static_cast<Real>(factor * damping);
  gather(level, from, strip, [&](int lane, int node, Real sum) {
    use(lane, node,
        fma(others, level.inverse_diagonal[node] * sum,
            fma(own, from[node], static_cast<Real>(damping) * level.u[node])));
  });
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real times_diagonal(const Level<Real>& level, int node, Real value) {
  const Real inverse = level.inverse_diagonal[node];
  const Real quotient = value / (inverse == 0 ? 1 : inverse);
  return inverse == 0 ? 0 : quotient;
}

/// The vector whose neighbours a pass reads, and so its ghosts.
enum class Reads { none, u, x, t };

template <Reads Vector>
struct FinePass {
  static constexpr bool on_coarse = false;
  static constexpr Reads reads = Vector;
};

struct SmoothFromZero : FinePass<Reads::u> {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    relax(fine, fine.u, first_damping, second_damping, strip, [&](int, int node, Real value) { fine.x[node] = value; });
  }
};

struct FormResidual : FinePass<Reads::x> {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    gather(fine, fine.x, strip, [&](int, int node, Real sum) {
      fine.t[node] = times_diagonal(fine, node, fine.u[node] - fine.x[node]) + sum;
    });
  }
};

struct Restrict {
  static constexpr bool on_coarse = true;
  static constexpr Reads reads = Reads::none;

  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& coarse, const Strip& strip) {
    // A thread that runs many lanes finds most of their cells without dividing.
    const auto first = static_cast<int>(strip.first);
    const Cell start = Strip::lanes_per_thread > 1 ? coarse.box.cell(first) : Cell{};
    const int lanes_in_line =
        Strip::lanes_per_thread > 1 && first < coarse.cells ? coarse.box.extent[0] - start.at[0] : 0;
    strip.each([&](int lane) {
      const int node = first + lane;
      const Block block(
          coarse, lane < lanes_in_line ? Cell{{start.at[0] + lane, start.at[1], start.at[2]}} : coarse.cell_of(node));
      const int corner = fine.box.index(block.first);
      int step[3];
      for (int d = 0; d < 3; ++d) step[d] = block.is_two_wide(d) ? fine.stride[d] : 0;
      // A fixed eight corners, so that their loads are all in flight together.
      const auto part = [&](int child, bool exists) {
        const Real residual = fine.t[child];
        const bool is_mine = fine.parent[child] == node;
        return exists && is_mine ? residual : 0;
      };
      const auto line = [&](int child, bool exists) {
        return part(child, exists) + part(child + step[0], exists && step[0] != 0);
      };
      const auto plane = [&](int child, bool exists) {
        return line(child, exists) + line(child + step[1], exists && step[1] != 0);
      };
      Real sum = plane(corner, true) + plane(corner + step[2], step[2] != 0);
      block.for_each_extra_node(fine, [&](int child) { sum += fine.parent[child] == node ? fine.t[child] : 0; });
      coarse.u[node] = coarse.inverse_diagonal[node] * sum;
    });
  }
};

struct Prolong : FinePass<Reads::none> {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& coarse, const Strip& strip) {
    // A node without a parent reads the zero in the margin.
    strip.each([&](int lane) { fine.x[strip.first + lane] += coarse.x[fine.parent[strip.first + lane]]; });
  }
};

struct SmoothOnce : FinePass<Reads::x> {
  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    relax(fine, fine.x, 1, second_damping, strip, [&](int, int node, Real value) { fine.t[node] = value; });
  }
};

struct SmoothAgain : FinePass<Reads::t> {
  template <class Real, class Strip, class Observe>
  KOKKOS_FORCEINLINE_FUNCTION static void observed(const Level<Real>& fine, const Strip& strip,
                                                   const Observe& observe) {
    relax(fine, fine.t, 1, first_damping, strip, [&](int lane, int node, Real value) {
      observe(lane, node, value);
      fine.x[node] = value;
    });
  }

  template <class Real, class Strip>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Level<Real>& fine, const Level<Real>& /*coarse*/,
                                              const Strip& strip) {
    observed(fine, strip, [](int, int, Real) {});
  }
};

template <class... Each>
struct Passes {};

using WayDown = Passes<SmoothFromZero, FormResidual, Restrict>;
using WayUp = Passes<Prolong, SmoothOnce, SmoothAgain>;

}  // namespace idem::detail
