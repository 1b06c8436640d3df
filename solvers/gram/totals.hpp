// Adds up the lanes, in bundles and then the bundles, and writes the user's matrices.
#pragma once

#include <idem/order_free_sum.hpp>

#include "gram/pass.hpp"

namespace idem::detail::gram {

inline constexpr int bundle_lanes = 32;

/// Sums that are `size` apart. Each is its tail, plus its head if there are heads.
struct Lanes {
  const Head* heads;
  const double* tails;
  std::int64_t size;
  int count;

  /// Kahan's sums over `terms` lanes from `first`, for `Width` places from `place`.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void add_up(int first, int terms, std::int64_t place, double* totals) const {
    // A GPU thread would otherwise wait for each load in turn.
    constexpr int batch = compiling_for_device ? 16 : 1;
    double sums[Width] = {}, lost[Width] = {};
    for (int done = 0; done < terms; done += batch) {
      double loaded[batch][Width] = {};
      IDEM_UNROLL
      for (int n = 0; n < batch; ++n) {
        const std::int64_t start = (first + done + n) * size + place;
        for (int k = 0; done + n < terms && k < Width; ++k)
          loaded[n][k] = heads == nullptr ? tails[start + k] : heads[start + k].value() + tails[start + k];
      }
      IDEM_UNROLL
      for (int n = 0; n < batch; ++n) {
        for (int k = 0; done + n < terms && k < Width; ++k) {
          const double term = loaded[n][k] + lost[k], total = sums[k] + term;
          lost[k] = term - (total - sums[k]);
          sums[k] = total;
        }
      }
    }
    for (int k = 0; k < Width; ++k) totals[k] = sums[k];
  }
};

struct Wanted {
  bool kind[kinds];

  KOKKOS_FORCEINLINE_FUNCTION bool has(std::int64_t place) const {
    return place / kind_sums % kinds == weighted ? kind[weighted] : kind[structural];
  }
};

template <int Width>
struct AddBundles {
  Lanes lanes;
  double* bundles;
  Wanted wanted;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t place = index * Width % lanes.size;
    if (!wanted.has(place)) return;
    const int first = static_cast<int>(index * Width / lanes.size) * bundle_lanes;
    lanes.add_up<Width>(first, min(bundle_lanes, lanes.count - first), place, bundles + index * Width);
  }
};

struct AddSection {
  Lanes lanes;
  OrderFreeAccumulator<double>* totals;
  Wanted wanted;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t place) const {
    if (!wanted.has(place)) return;
    double sum = 0;
    lanes.add_up<1>(0, lanes.count, place, &sum);
    totals[place] += sum;
  }
};

struct RoundTotals {
  const OrderFreeAccumulator<double>* totals;
  double* sums;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t place) const { sums[place] = totals[place].value(); }
};

template <class Scalar>
struct Output {
  StridedMatrix<Scalar> matrix;
  Kind kind;
  /// In the plan's columns.
  int first_row, first_column;

  /// It is written in squares the size of a cell, so that the transposed half also reads whole cache lines.
  KOKKOS_INLINE_FUNCTION unsigned squares_across() const { return divide_up<unsigned>(matrix.columns, group_columns); }
  KOKKOS_INLINE_FUNCTION std::int64_t size() const {
    return divide_up(matrix.rows, group_columns) * squares_across() * kind_sums;
  }
};

template <class Scalar>
struct WriteOutputs {
  Output<Scalar> first, second, third;
  Lanes lanes;
  const int* cell_numbers;
  int groups;

  std::int64_t size() const { return first.size() + second.size() + third.size(); }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t two = first.size() + second.size();
    const Output<Scalar>& output = index < first.size() ? first : index < two ? second : third;
    const auto entry = static_cast<unsigned>(index - (index < first.size() ? 0 : index < two ? first.size() : two));
    const bool by_rows = output.matrix.column_stride < output.matrix.row_stride;
    const unsigned square = entry / kind_sums, fast = entry % group_columns, slow = entry % kind_sums / group_columns;
    const unsigned i = square / output.squares_across() * group_columns + (by_rows ? slow : fast);
    const unsigned j = square % output.squares_across() * group_columns + (by_rows ? fast : slow);
    if (i >= output.matrix.rows || j >= output.matrix.columns) return;
    output.matrix(i, j) = static_cast<Scalar>(total(output.kind, output.first_row + i, output.first_column + j));
  }

 private:
  KOKKOS_INLINE_FUNCTION int cell(unsigned left, unsigned right) const {
    return cell_numbers[left / group_columns * groups + right / group_columns];
  }

  KOKKOS_INLINE_FUNCTION double total(Kind kind, unsigned i, unsigned j) const {
    const bool is_lower = cell(max(i, j), min(i, j)) >= 0;
    const unsigned left = is_lower ? max(i, j) : min(i, j), right = i + j - left;
    const std::int64_t place = std::int64_t{cell(left, right)} * cell_sums + kind * kind_sums +
                               right % group_columns * group_columns + left % group_columns;
    double sum = 0;
    lanes.add_up<1>(0, lanes.count, place, &sum);
    return sum;
  }
};

}  // namespace idem::detail::gram
