// From the eigenvectors Z of the tridiagonal matrix to those of the dense one.
#pragma once

#include "eigen/dense_steps.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct MultiplyByQ {
  DenseJob<Scalar> job;

  KOKKOS_FORCEINLINE_FUNCTION Product<Scalar, StoreTo<Scalar>> operator()(std::int64_t slot) const {
    const DenseWorkspace<Scalar>& dense = job.dense;
    const Panel<Scalar> to = job.wave.workspace.q(slot);
    return {dense.n,
            dense.n,
            dense.n,
            {dense.a(slot).data, dense.pitch, 1},
            {dense.second(slot).data, dense.pitch, 1},
            {to.data, 1, to.pitch}};
  }
};

/// A block of reflectors is I − V·T·Vᵀ.
template <class Scalar>
struct ReflectorBlock {
  int first, rows, count;
  /// V and V·T, from row `first` on. VᵀV and T are in the two bands.
  Panel<Scalar> v, vt, overlaps, t;

  KOKKOS_FORCEINLINE_FUNCTION ReflectorBlock(const DenseWorkspace<Scalar>& dense, std::int64_t slot, int number)
      : first(number * dense.block_width),
        rows(dense.n - first),
        count(min(rows, dense.block_width)),
        v(dense.a(slot).from_diagonal(first)),
        vt(dense.second(slot).from_diagonal(first)),
        overlaps{dense.band(slot, 0)[first], dense.block_width},
        t{dense.band(slot, 1)[first], dense.block_width} {}
};

template <class Scalar>
struct FormTriangle {
  static constexpr int most_warps = 4, resident_teams = 8;
  DenseWorkspace<Scalar> dense;

  /// Each thread keeps to its own row.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, char* /*scratch*/) const {
    const std::int64_t slot = index / dense.blocks();
    const ReflectorBlock<Scalar> block(dense, slot, static_cast<int>(index % dense.blocks()));
    for (int j = 0; j < block.count; ++j) {
      const Scalar *const overlaps = block.overlaps[j], tau = dense.tau(slot)[block.first + j];
      sweep_rows<adds_up>(crew, block.t, {0, block.count}, 0, j, block.t[j], [&](int /*i*/) {
        return [&](int l, Scalar entry, Scalar& sum) { sum = fma(entry, overlaps[l], sum); };
      });
      share_out(crew, block.count, [&](int i) { block.t[j][i] = i == j ? tau : -tau * block.t[j][i]; });
    }
  }
};

enum class BlockPass { overlaps, times_t, projection };

/// The first two passes take all blocks of all matrices. The projection VᵀZ takes block `number`.
template <class Scalar>
struct BlockProducts {
  DenseJob<Scalar> job;
  BlockPass pass;
  int number = 0;

  KOKKOS_FORCEINLINE_FUNCTION Product<Scalar, StoreTo<Scalar>> operator()(std::int64_t index) const {
    const DenseWorkspace<Scalar>& dense = job.dense;
    const int pitch = dense.pitch, width = dense.block_width, each = pass == BlockPass::projection ? 1 : dense.blocks();
    const std::int64_t slot = index / each;
    const ReflectorBlock<Scalar> b(dense, slot, number + static_cast<int>(index % each));
    if (pass == BlockPass::overlaps)
      return {b.count, b.count, b.rows, {b.v.data, pitch, 1}, {b.v.data, pitch, 1}, {b.overlaps.data, 1, width}};
    if (pass == BlockPass::times_t)
      return {b.rows, b.count, b.count, {b.v.data, 1, pitch}, {b.t.data, width, 1}, {b.vt.data, 1, pitch}};
    const Panel<Scalar> z = job.wave.workspace.q(slot);
    return {b.count,
            dense.n,
            b.rows,
            {b.v.data, pitch, 1},
            {z.data + b.first, z.pitch, 1},
            {dense.band(slot, 0).data, 1, width}};
  }
};

template <class Scalar>
struct ApplyBlock {
  DenseJob<Scalar> job;
  int number;

  KOKKOS_FORCEINLINE_FUNCTION Product<Scalar, SubtractFrom<Scalar>> operator()(std::int64_t slot) const {
    const DenseWorkspace<Scalar>& dense = job.dense;
    const ReflectorBlock<Scalar> b(dense, slot, number);
    const Panel<Scalar> z = job.wave.workspace.q(slot);
    return {b.rows,
            dense.n,
            b.count,
            {b.vt.data, 1, dense.pitch},
            {dense.band(slot, 0).data, dense.block_width, 1},
            {{z.data + b.first, z.pitch}, false}};
  }
};

template <class Scalar, class Machine>
void back_transform(const Machine& machine, const DenseJob<Scalar>& job) {
  const char* const label = "idem::eigen::back_transform";
  const DenseWorkspace<Scalar>& dense = job.dense;
  const auto& multiplier = machine.multiplier();
  const std::int64_t items = job.wave.items, all_blocks = items * dense.blocks();
  if (!dense.is_blocked()) return multiplier.multiply_batch(label, items, dense.n, dense.n, MultiplyByQ<Scalar>{job});
  const int width = dense.block_width;
  multiplier.multiply_batch(label, all_blocks, width, width, BlockProducts<Scalar>{job, BlockPass::overlaps});
  machine.groups("idem::eigen::form_triangle", all_blocks, width, 0, FormTriangle<Scalar>{dense});
  multiplier.multiply_batch(label, all_blocks, dense.n, width, BlockProducts<Scalar>{job, BlockPass::times_t});
  for (int number = dense.blocks() - 1; number >= 0; --number) {
    multiplier.multiply_batch(label, items, width, dense.n, BlockProducts<Scalar>{job, BlockPass::projection, number});
    multiplier.multiply_batch(label, items, dense.n - number * width, dense.n, ApplyBlock<Scalar>{job, number});
  }
}

}  // namespace idem::detail::eigen
