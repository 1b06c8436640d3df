// Householder's reduction of a large matrix, with two launches a column.
//
// The current matrix is B = A − VWᵀ − WVᵀ, and column k of it is (α, x) below the diagonal. The reflector is
// e + scale·x, where the scale waits for ‖x‖. So the first launch multiplies by x itself and takes all the dot products
// with it, and the second has what it needs for the reflector, its column of W, and the next x.
#pragma once

#include "eigen/finish_column.hpp"

namespace idem::detail::eigen {

/// A −= VWᵀ + WVᵀ from row and column `first` on, as one product for each band of columns.
template <class Scalar>
struct TrailingUpdate {
  DenseWorkspace<Scalar> dense;
  std::int64_t first_slot;
  int first;

  KOKKOS_FORCEINLINE_FUNCTION int bands() const { return divide_up(dense.n - first, tile_width); }

  KOKKOS_FORCEINLINE_FUNCTION Product<Scalar, SubtractFrom<Scalar>> operator()(std::int64_t index) const {
    const std::int64_t slot = first_slot + index / bands();
    const int start = first + static_cast<int>(index % bands()) * tile_width, rows = dense.n - start;
    const Panel<Scalar> panel = dense.panel(slot);
    return {rows,
            min(rows, tile_width),
            2 * panel_width,
            {panel[0] + start, 1, dense.pitch},
            {panel[panel_width] + start, 1, dense.pitch},
            {dense.a(slot).from_diagonal(start), true}};
  }
};

/// The columns that are reduced in panels. The rest is small.
inline int blocked_columns(int n) { return divide_up(n - largest_small_order, panel_width) * panel_width; }

template <class Scalar, class Machine>
void reduce_panels(const Machine& machine, const DenseWorkspace<Scalar>& dense, std::int64_t first_slot,
                   std::int64_t items) {
  using Multiply = MultiplyTile<Scalar>;
  using Finish = FinishColumn<Scalar>;
  for (int k = 0; k < blocked_columns(dense.n); ++k) {
    const ColumnStep<Scalar> step{dense, first_slot, items, k};
    machine.groups("idem::eigen::multiply_tiles", items * step.down() * step.across(), Multiply::threads,
                   sizeof(typename Multiply::template Scratch<>), Multiply{step});
    machine.groups("idem::eigen::finish_column", items * step.down(), Finish::threads, sizeof(typename Finish::Scratch),
                   Finish{step});
    if (step.next() % panel_width != 0) continue;
    const TrailingUpdate<Scalar> update{dense, first_slot, step.next()};
    machine.multiplier().multiply_batch("idem::eigen::update", items * update.bands(), dense.n - step.next(),
                                        tile_width, update);
  }
}

}  // namespace idem::detail::eigen
