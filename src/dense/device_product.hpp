// One GPU team's tile of a product.
#pragma once

#include "dense/operand.hpp"
#include "dense/staging.hpp"

namespace idem::detail {

/// A grid of warps, each with a grid of cells. A step of the pipeline takes `Depth` values of k.
template <int WarpRows, int WarpColumns, int CellRows, int CellColumns, int Resident, int Depth = 16>
struct TeamShape {
  static constexpr int warp_rows = WarpRows, warps = WarpRows * WarpColumns, resident_teams = Resident;
  static constexpr int cell_rows = CellRows, cell_columns = CellColumns, depth = Depth;
  static constexpr int rows = WarpRows * CellRows * cell_edge, columns = WarpColumns * CellColumns * cell_edge;
};

using LargeTeam = TeamShape<2, 4, 4, 2, 1, 32>;
using MediumTeam = TeamShape<2, 2, 2, 2, 3>;
using SmallTeam = TeamShape<2, 2, 1, 1, 6>;

template <bool Tensor, class Scalar, class Hook>
KOKKOS_FORCEINLINE_FUNCTION bool comes_in_pairs(const Operand<Scalar, Hook>& operand, Interval indices, int depth) {
  if (!Tensor && operand.runs_along_depth()) return false;
  return reinterpret_cast<std::uintptr_t>(operand.address(indices.first, 0)) % (2 * sizeof(Scalar)) == 0 &&
         min(operand.index_stride, operand.depth_stride) == 1 &&
         max(operand.index_stride, operand.depth_stride) % 2 == 0 &&
         (operand.runs_along_depth() ? depth : indices.count) % 2 == 0;
}

/// One operand's slabs: how a thread helps to fill them, and reads them. The team copies one slab at a time, in pairs
/// or as two halves.
template <class Scalar, class Hook, class Shape, int Indices, class Order>
class StagedOperand {
  static constexpr int slab = cell_edge * Shape::depth, slabs = Indices / cell_edge;
  static_assert(slab == 2 * Shape::warps * warp_lanes);

 public:
  KOKKOS_FORCEINLINE_FUNCTION StagedOperand(int rank, const Operand<Scalar, Hook>& operand, Interval indices, int depth,
                                            bool in_pairs)
      : operand_(operand),
        indices_(indices),
        padding_(-depth & (Shape::depth - 1)),
        share_(operand.runs_along_depth(), in_pairs, rank),
        index_gap_(opaque(operand.runs_along_depth() ? cell_edge / 2 : 0)),
        k_gap_(opaque(operand.runs_along_depth() ? 0 : Shape::depth / 2)),
        second_place_(opaque(share_.place ^ share_.order.place(index_gap_, k_gap_ / cell_depth, 0))),
        first_(operand.address(indices.first + share_.index, share_.k - padding_)) {}

  /// Share `share` of `Shares` of a step's copies. The first step starts with zeros, so that the last is whole; it
  /// needs `Pads`.
  template <int Shares, bool InPairs, bool Pads>
  KOKKOS_FORCEINLINE_FUNCTION void start_copies(bool condition, int share, Scalar* to, int step) const {
    constexpr int each = divide_up(slabs, Shares);
    const int k = step * Shape::depth + share_.k - padding_;
    const int indices_left = condition ? indices_.count - share_.index : 0;
    const Scalar* const first = first_ + step * Shape::depth * operand_.depth_stride;
    const std::int64_t gap = index_gap_ * operand_.index_stride + k_gap_ * operand_.depth_stride;
    IDEM_UNROLL
    for (int n = 0; n < each; ++n) {
      const int number = share * each + n, index = number * cell_edge;
      const Scalar* const from = first + index * operand_.index_stride;
      start_copy_if<InPairs ? 2 : 1>(index < indices_left, moved(to, share_.place) + number * slab,
                                     {from, !Pads || k >= 0});
      if constexpr (!InPairs) {
        start_copy_if<1>(index + index_gap_ < indices_left, moved(to, second_place_) + number * slab,
                         {from + gap, !Pads || k + k_gap_ >= 0});
      }
    }
  }

  /// Indices past the end hold stale numbers, which reach only outputs that are not consumed.
  template <bool InPairs>
  KOKKOS_FORCEINLINE_FUNCTION Scalar read(const Scalar* from, int number, int first, int index, int step, int quad,
                                          int within) const {
    const Scalar value = share_.order.template read<InPairs>(from + number * slab, first, index - first, quad, within);
    const int local = number * cell_edge + index, k = step * Shape::depth + quad * cell_depth + within - padding_;
    if (Operand<Scalar, Hook>::has_hook && (local >= indices_.count || k < 0)) return 0;
    return operand_.hooked(indices_.first + local, k, value);
  }

 private:
  const Operand<Scalar, Hook>& operand_;
  Interval indices_;
  int padding_;

  SlabShare<Scalar, Shape::depth, Order> share_;
  int index_gap_, k_gap_, second_place_;
  const Scalar* first_;
};

template <class Scalar, class Shape, bool Plain = false>
class DeviceProduct {
  using Cell = WarpCell<Scalar, Plain>;
  using Order = std::conditional_t<Cell::tensor, SlabOrder<Scalar>, PlainOrder<Scalar>>;
  static constexpr int right_start = Shape::rows * Shape::depth, quads = Shape::depth / cell_depth;

 public:
  static constexpr int buffer_elements = (Shape::rows + Shape::columns) * Shape::depth;
  static constexpr std::size_t buffer_bytes = sizeof(Scalar) * buffer_elements;

  /// The whole team computes `rows` × `columns`, at most one tile of `Shape`, in two or three buffers of its scratch.
  template <class Team, class Product>
  KOKKOS_FORCEINLINE_FUNCTION static void run(const Team& team, int buffers, const Product& product, Interval rows,
                                              Interval columns) {
    using Left = StagedOperand<Scalar, decltype(product.left.hook), Shape, Shape::rows, Order>;
    using Right = StagedOperand<Scalar, decltype(product.right.hook), Shape, Shape::columns, Order>;
    const bool in_pairs = comes_in_pairs<Cell::tensor>(product.left, rows, product.depth) &&
                          comes_in_pairs<Cell::tensor>(product.right, columns, product.depth);
    const Left left(team.rank(), product.left, rows, product.depth, in_pairs);
    const Right right(team.rank(), product.right, columns, product.depth, in_pairs);
    const int lane = team.lane(), steps = divide_up(product.depth, Shape::depth);
    const int left_slab = team.warp() % Shape::warp_rows * Shape::cell_rows;
    const int right_slab = team.warp() / Shape::warp_rows * Shape::cell_columns;
    auto* const scratch = reinterpret_cast<Scalar*>(team.scratch);
    Cell cells[Shape::cell_rows][Shape::cell_columns];

    const auto sum = [&](auto pairs) {
      const auto copy_with_quad = [&](auto pads, bool condition, const Stage& stage, int quad) {
        Scalar* const to = scratch + stage.buffer * buffer_elements;
        left.template start_copies<quads / 2, decltype(pairs)::value, decltype(pads)::value>(condition, quad, to,
                                                                                             stage.step);
        right.template start_copies<quads / 2, decltype(pairs)::value, decltype(pads)::value>(
            condition, quad, to + right_start, stage.step);
      };
      const auto fetch = [&](const Stage& stage) {
        IDEM_NO_UNROLL
        for (int quad = 0; quad < quads / 2; ++quad) copy_with_quad(std::true_type{}, true, stage, quad);
      };
      const auto use = [&](const Stage& now, const Stage& next) {
        const Scalar* const from = scratch + now.buffer * buffer_elements;
        const int step = now.step;
        IDEM_UNROLL
        for (int quad = 0; quad < quads; quad += 2) {
          typename Cell::Right b[Shape::cell_columns][2];
          IDEM_UNROLL
          for (int n = 0; n < 2 * Shape::cell_columns; ++n) {
            b[n / 2][n % 2] = Cell::right(lane, [&](int j, int k) {
              return right.template read<true>(from + right_start, right_slab + n / 2, Cell::first_column(lane), j,
                                               step, quad + n % 2, k);
            });
          }
          IDEM_UNROLL
          for (int m = 0; m < Shape::cell_rows; ++m) {
            const auto load = [&](int which) {
              return Cell::left(lane, [&](int i, int k) {
                return left.template read<false>(from, left_slab + m, Cell::first_row(lane), i, step, which, k);
              });
            };
            const typename Cell::Left a[2] = {load(quad), load(quad + 1)};
            IDEM_UNROLL
            for (int n = 0; n < Shape::cell_columns; ++n) cells[m][n].add(a, b[n]);
          }
          copy_with_quad(std::false_type{}, next.step < steps, next, quad / 2);
        }
      };
      interleaved_pipeline(team, steps, buffers, fetch, use);
    };
    in_pairs ? sum(std::true_type{}) : sum(std::false_type{});

    const auto each_output = [&](const auto& visit) {
      IDEM_UNROLL
      for (int cell = 0; cell < Shape::cell_rows * Shape::cell_columns; ++cell) {
        const int m = cell % Shape::cell_rows, n = cell / Shape::cell_rows;
        cells[m][n].each([&](int i, int j, Scalar& value) {
          const int row = (left_slab + m) * cell_edge + Cell::first_row(lane) + i;
          const int column = (right_slab + n) * cell_edge + Cell::first_column(lane) + j;
          visit(row < rows.count && column < columns.count, rows.first + row, columns.first + column, value);
        });
      }
    };
    each_output([&](bool exists, int i, int j, Scalar& value) {
      value = adjusted(product.consume, exists ? i : rows.first, exists ? j : columns.first, value);
    });
    each_output([&](bool exists, int i, int j, Scalar value) {
      if (exists) product.consume(i, j, value);
    });
  }
};

}  // namespace idem::detail
