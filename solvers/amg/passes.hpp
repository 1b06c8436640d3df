// The kernels of the cycle. All but the first and the bottom's are out = base_share·base + own_share·in +
// product_share·M·in.
//
// In float, a smoothing pass moves 4 bytes an entry on a banded level and 8 on another, and 12 bytes a row.
#pragma once

#include "amg/cycle.hpp"
#include "sparse/sliced_product.hpp"

namespace idem::detail::amg {

template <class Real>
struct Blend {
  const Real *base, *in;
  Real* out;
  Real base_share, own_share, product_share;
};

enum class Terms { product, with_base, all };

/// Calls `done(lane, row, value)` with each row of the blend. Long rows have left their products in `out`.
template <Terms Kind, class Real, class Strip, class Done>
KOKKOS_FORCEINLINE_FUNCTION void blend_strip(const SlicedView<Real>& m, const Blend<Real>& blend, const Strip& strip,
                                             const Done& done) {
  PerLane<Strip, Real> rest{};
  if constexpr (Kind != Terms::product) {
    strip.each([&](int lane) {
      rest[lane] = blend.base_share * blend.base[strip.first + lane];
      if constexpr (Kind == Terms::all) rest[lane] = fma(blend.own_share, blend.in[strip.first + lane], rest[lane]);
    });
  }
  ChainSums<Strip, Real> rows;
  multiply_strip(m, strip, blend.in, rows, [&](int lane, bool is_long) {
    const std::int64_t i = strip.first + lane;
    done(lane, i, fma(blend.product_share, is_long ? blend.out[i] : rows.sum[lane], rest[lane]));
  });
}

template <class Real, Terms Kind>
struct BlendStep {
  static constexpr int sums = 0;
  SlicedView<Real> m;
  Blend<Real> blend;
  Gate gate;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return gate.is_open(); }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    blend_strip<Kind>(m, blend, strip, [&](int, std::int64_t i, Real value) { blend.out[i] = value; });
  }
};

/// The last smoothing pass, which also undoes the scaling and forms r·z.
template <class Real>
struct LeaveStep {
  static constexpr int sums = 1;
  SlicedView<Real> m;
  Blend<Real> blend;
  const Real* scales;
  ProductSink sink;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return sink.gate.is_open(); }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    PerLane<Strip, Real> scale;
    strip.each([&](int lane) { scale[lane] = scales[strip.first + lane]; });
    blend_strip<Terms::all>(m, blend, strip, [&](int lane, std::int64_t i, Real value) {
      sum[0][lane] = add_product(sum[0][lane], blend.base[i], value);
      blend.out[i] = scale[lane] * value;
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const { *sink.products = totals[0]; }
};

template <class Real>
struct EnterStep {
  static constexpr int sums = 0;
  const double* r;
  const Real* scales;
  double scale;
  Real* b;
  Gate gate;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return gate.is_open(); }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      b[i] = static_cast<Real>(scale * r[i] * scales[i]);
    });
  }
};

template <class Real>
struct BottomStep {
  static constexpr int sums = 0;
  const double* inverse;
  const Real* b;
  Real* x;
  int rows;
  Gate gate;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return gate.is_open(); }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    PerLane<Strip, double> sum{};
    IDEM_DEVICE_UNROLL(16)
    for (int j = 0; j < rows; ++j)
      strip.each([&](int lane) { sum[lane] = add_product(sum[lane], inverse[j * rows + strip.first + lane], b[j]); });
    strip.each([&](int lane) { x[strip.first + lane] = static_cast<Real>(sum[lane]); });
  }
};

/// Runs a step that multiplies `step.blend.in` by `m`.
template <class Real, class Exec, class Step>
void run_pass(const char* label, const Exec& exec, const CycleMatrix<Real, Exec>& m, const Step& step, Gate gate,
              PartialSums partials = {}) {
  const Csr<Real>& csr = m.view.csr;
  for_each_team(label, exec, m.sliced.long_row_count(), csr.entries,
                LongRowProducts<Real>{m.view, step.blend.in, step.blend.out, gate});
  sweep(label, exec, csr.rows, step, partials, csr.entries);
}

}  // namespace idem::detail::amg
