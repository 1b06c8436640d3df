// The kernels of y = Ax and r = b − Ax on a SlicedMatrix. Long rows go first, in kernels of their own, and the sweep
// over all rows leaves their results in place.
#pragma once

#include <idem/order_free_sum.hpp>

#include "sparse/operator_kernels.hpp"
#include "sparse/row_sums.hpp"
#include "sparse/sliced_matrix.hpp"

namespace idem::detail {

/// Adds `width` strips of values times x[column(k, lane)]. A GPU issues a batch of loads before it waits for one.
template <class Strip, class Scalar, class Column, class RowSums>
KOKKOS_FORCEINLINE_FUNCTION void add_strips(const Strip& strip, int width, const Scalar* values, const Column& column,
                                            const Scalar* x, RowSums& rows) {
  constexpr int batch = Strip::load_batch;
  for (int k = 0; k < width; k += batch) {
    strip.each([&](int lane) {
      Scalar entry[batch] = {}, factor[batch] = {};
      for (int j = 0; j < batch; ++j) {
        if (j > 0 && k + j >= width) continue;
        entry[j] = values[(k + j) * strip_lanes + lane];
        factor[j] = x[column(k + j, lane)];
      }
      for (int j = 0; j < batch; ++j) {
        if (j == 0 || k + j < width) rows.add(lane, entry[j], factor[j]);
      }
    });
  }
}

/// Accumulates the rows of a strip, then calls `done(lane, is_long)` for each.
template <class Scalar, class Strip, class RowSums, class Done>
KOKKOS_FORCEINLINE_FUNCTION void multiply_strip(const SlicedView<Scalar>& a, const Strip& strip, const Scalar* x,
                                                RowSums& rows, const Done& done) {
  const Slice slice = a.slices[strip.first / strip_lanes];
  if (slice.kind == SliceKind::ragged) {
    strip.each([&](int lane) {
      const std::int64_t first = a.csr.offsets[strip.first + lane];
      const std::int64_t last = a.csr.offsets[strip.first + lane + 1];
      const bool is_long = last - first > longest_chained_row;
      for (std::int64_t k = is_long ? last : first; k < last; ++k) rows.add(lane, a.csr.values[k], x[a.csr.columns[k]]);
      done(lane, is_long);
    });
    return;
  }
  const Scalar* const values = a.values + std::int64_t{slice.first_value} * strip_lanes;
  if (slice.kind == SliceKind::banded) {
    const std::int32_t* const bands = a.bands + slice.first_value;
    add_strips(
        strip, slice.width, values, [&](int k, int lane) { return std::int64_t{bands[k]} + lane; }, x + strip.first,
        rows);
  } else {
    const std::int32_t* const columns = a.columns + std::int64_t{slice.first_column} * strip_lanes;
    add_strips(strip, slice.width, values, [&](int k, int lane) { return columns[k * strip_lanes + lane]; }, x, rows);
  }
  strip.each([&](int lane) { done(lane, false); });
}

/// y = Ax, with x·y if `Count` is 1. A row of w entries moves 8w + 16 bytes in a banded slice and 12w + 16 in another.
template <class Scalar, int Count>
struct ProductStep {
  static constexpr int sums = Count;
  SlicedView<Scalar> a;
  const Scalar* x;
  Scalar* y;
  ProductSink sink;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return sink.gate.is_open(); }

  template <class Strip, class LaneSums = int>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, [[maybe_unused]] LaneSums&& sum = 0) const {
    ChainSums<Strip, Scalar> rows;
    multiply_strip(a, strip, x, rows, [&](int lane, bool is_long) {
      const std::int64_t i = strip.first + lane;
      const Scalar product = is_long ? y[i] : rows.sum[lane];
      if constexpr (Count > 0) sum[0][lane] = add_product(sum[0][lane], x[i], product);
      y[i] = product;
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<1>& totals) const { *sink.products = totals[0]; }
};

template <class Scalar>
struct ResidualStep {
  static constexpr int sums = 0;
  SlicedView<Scalar> a;
  const Scalar* b;
  const Scalar* x;
  Scalar* r;

  KOKKOS_FORCEINLINE_FUNCTION static bool load() { return true; }

  template <class Strip>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip) const {
    CompensatedSums<Strip> rows;
    multiply_strip(a, strip, x, rows, [&](int lane, bool is_long) {
      if (!is_long) r[strip.first + lane] = static_cast<Scalar>(rows.subtracted_from(lane, b[strip.first + lane]));
    });
  }
};

template <class Scalar>
struct LongRowProducts {
  static constexpr int scratch_doubles = tile_sum_scratch(1);
  SlicedView<Scalar> a;
  const Scalar* x;
  Scalar* y;
  Gate gate;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    if (!gate.is_open()) return;
    const std::int64_t row = a.long_rows[team.index];
    const auto total = tile_sum<1>(team, a.csr.offsets[row], a.csr.offsets[row + 1], [&](const auto& strip, auto& sum) {
      strip.each([&](int lane) {
        const std::int64_t k = strip.first + lane;
        sum[0][lane] = add_product(sum[0][lane], a.csr.values[k], x[a.csr.columns[k]]);
      });
    });
    if (team.is_leader()) y[row] = static_cast<Scalar>(total[0]);
  }
};

/// Each product enters an order-free sum together with its rounding error.
template <class Scalar>
struct LongRowResiduals {
  SlicedView<Scalar> a;
  const Scalar* b;
  const Scalar* x;
  Scalar* r;

  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member) const {
    const std::int64_t row = a.long_rows[member.league_rank()];
    const std::int64_t first = a.csr.offsets[row];
    OrderFreeAccumulator<double> total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(member, a.csr.offsets[row + 1] - first),
        [&](std::int64_t k, OrderFreeAccumulator<double>& sum) {
          const double entry = -a.csr.values[first + k];
          const double factor = x[a.csr.columns[first + k]];
          sum += entry * factor;
          sum += fma(entry, factor, -(entry * factor));
        },
        OrderFreeSum<double>(total));
    if (member.team_rank() == 0) r[row] = static_cast<Scalar>((total += b[row]).value());
  }
};

}  // namespace idem::detail
