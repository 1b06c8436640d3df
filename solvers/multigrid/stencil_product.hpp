// The kernel of y = Ax and r = b − Ax for a cut-cell operator.
#pragma once

#include "multigrid/cut_cell_stencil.hpp"
#include "sparse/operator_kernels.hpp"

namespace idem::detail {

enum class StencilOutput { product, product_and_dot, residual };

/// A cell moves 41 bytes: x, three weights, its flags and y.
template <StencilOutput Output>
struct StencilStep {
  static constexpr int sums = Output == StencilOutput::product_and_dot ? 1 : 0;
  StencilView a;
  int stride[3]{a.box.stride(0), a.box.stride(1), a.box.stride(2)};
  int reach, cells;
  const double* b;
  const double* x;
  double* y;
  ProductSink sink;

  StencilStep(const StencilView& view, const double* rhs, const double* in, double* out, const ProductSink& to)
      : a(view), reach(a.box.widest_stride()), cells(a.box.cells()), b(rhs), x(in), y(out), sink(to) {}

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return sink.gate.is_open(); }

  /// Away from the ends of the vector it loads first and selects afterwards: loads that wait for flags are slow, and
  /// what lies behind a closed face may be NaN.
  template <bool NearEnd>
  KOKKOS_FORCEINLINE_FUNCTION double faces(int g, std::uint64_t flags) const {
    for (const double* weights : a.faces) prefetch_next(weights + g);
    prefetch_next(a.flags + g);
    if constexpr (!NearEnd) prefetch_next(x + (g + stride[2]));
    const double centre = x[g];
    double sum = 0;
    IDEM_UNROLL
    for (int side = 0; side < 6; ++side) {
      const std::uint64_t open = flags >> side & 1;
      const int step = NearEnd && open == 0 ? 0 : stride[side / 2];
      const double weight = a.faces[side / 2][side % 2 == 1 ? g : g - step];
      sum = fma(kept_if(open, weight), kept_if(open, centre - x[side % 2 == 1 ? g + step : g - step]), sum);
    }

    return sum;
  }

  template <class Strip, class LaneSums = int>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, [[maybe_unused]] LaneSums&& sum = 0) const {
    const auto first = static_cast<int>(strip.first);
    const bool linked = a.links.touch_strip(first);
    PerLane<Strip, double> product{};
    // As wide as the values, or the loop over faces would not vectorise. The flags are padded to whole strips.
    PerLane<Strip, std::uint64_t> flags;
    unsigned any_flags = 0;
    strip.each_or_more([&](int lane) {
      flags[lane] = a.flags[strip.first + lane];
      any_flags |= a.flags[strip.first + lane];
    });
    if (first < reach || cells - first - strip_lanes < reach) {
      strip.each([&](int lane) { product[lane] = faces<true>(first + lane, flags[lane]); });
    } else {
      strip.each_or_more([&](int lane) { product[lane] = faces<false>(first + lane, flags[lane]); });
    }
    if (linked || (any_flags & has_excess_flag) != 0) {
      strip.each([&](int lane) {
        const int g = first + lane;
        if ((flags[lane] & has_excess_flag) != 0) product[lane] = fma(a.excess[g], x[g], product[lane]);
        a.links.for_each(
            g, [&](int other, double weight) { product[lane] = fma(weight, x[g] - x[other], product[lane]); });
      });
    }
    strip.each([&, out = y + first, rhs = b](int lane) {
      if constexpr (sums > 0) sum[0][lane] = fma(x[first + lane], product[lane], sum[0][lane]);
      out[lane] = Output == StencilOutput::residual ? rhs[first + lane] - product[lane] : product[lane];
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<1>& totals) const { *sink.products = totals[0]; }
};

}  // namespace idem::detail
