// The steps that take a whole dense matrix: loading it, and reducing a small one or the end of a large one.
#pragma once

#include <idem/detail/implicit_ql.hpp>

#include "eigen/dense_workspace.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct SolveDirectly {
  StridedBatch<const Scalar> matrices;
  Outputs<Scalar> outputs;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    Scalar memory[SmallSymmetric<Scalar>::elements(largest_direct_order)];
    const StridedMatrix<Scalar> values = outputs.values[item], vectors = outputs.vectors[item];
    outputs.status[item] =
        ImplicitQl<Scalar>(memory, static_cast<int>(values.rows))
            .solve(
                Solo{}, matrices[item], outputs.has_vectors(), [&](int j, Scalar value) { values(j, 0) = value; },
                [&](int i, int j, Scalar entry) { vectors(i, j) = entry; });
  }
};

template <class Scalar>
struct DenseJob {
  StridedBatch<const Scalar> matrices;
  Wave<Scalar> wave;
  DenseWorkspace<Scalar> dense;
  bool has_vectors;

  KOKKOS_FORCEINLINE_FUNCTION StridedMatrix<const Scalar> matrix(std::int64_t slot) const {
    return matrices[wave.first_item + slot];
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_by_rows() const {
    return matrices.first.column_stride < matrices.first.row_stride;
  }
};

/// Reduces the rows and columns from `first` on, in scratch memory unless it `Spills` into the workspace.
template <class Scalar, int Lanes, bool Spills>
struct ReduceSmall {
  static constexpr int most_warps = 8, resident_teams = sizeof(Scalar) == 8 ? 2 : 3;
  DenseJob<Scalar> job;
  int first;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t slot, char* scratch) const {
    const DenseWorkspace<Scalar>& dense = job.dense;
    const SmallSymmetric<Scalar, Lanes> small(Spills ? dense.spill(slot) : reinterpret_cast<Scalar*>(scratch),
                                              dense.n - first);
    const Panel<Scalar> a = dense.a(slot).from_diagonal(first);
    const bool is_whole = first == 0;
    if (is_whole) {
      small.load(crew, job.is_by_rows(), job.matrix(slot));
      const Scaling<Scalar> scaling = small.normalise(crew);
      if (crew.rank == 0) job.wave.workspace.scaling(slot) = scaling;
    } else {
      small.load(crew, false, [&](int i, int j) { return a[j][i] * (i == j ? 2 : 1); });
    }
    small.reduce(crew);
    share_out(crew, small.n, [&](int i) {
      dense.diagonal(slot)[first + i] = small.diagonal[i];
      dense.off_diagonal(slot)[first + i] = small.off_diagonal[i];
      dense.tau(slot)[first + i] = small.tau[i];
    });
    if (!job.has_vectors) return;
    if (is_whole) small.form_transposed_q(crew);
    each_entry(crew, small.n, [&](int i, int j) { a[j][i] = is_whole || i > j ? small.a[j][i] : 0; });
  }
};

/// A blocked matrix is loaded in three steps: each line's largest entry, the scaling, and the scaled lower triangle.
template <class Scalar>
struct MeasureLines {
  static constexpr int most_warps = 4, resident_teams = 8, threads = 32;
  DenseJob<Scalar> job;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, char* /*scratch*/) const {
    const std::int64_t slot = index / job.dense.n;
    const auto line = static_cast<int>(index - slot * job.dense.n);
    const StridedMatrix<const Scalar> matrix = job.matrix(slot);
    const bool by_rows = job.is_by_rows();
    const Scalar largest = largest_magnitude(crew, by_rows ? line + 1 : job.dense.n - line,
                                             [&](int k) { return by_rows ? matrix(line, k) : matrix(line + k, line); });
    if (crew.rank == 0) job.dense.tau(slot)[line] = largest;
  }
};

template <class Scalar>
struct ChooseScaling {
  DenseJob<Scalar> job;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t slot) const {
    const Scalar largest = largest_magnitude(crew, job.dense.n, [&](int line) { return job.dense.tau(slot)[line]; });
    if (crew.rank == 0) job.wave.workspace.scaling(slot) = dense_scaling(largest);
  }
};

template <class Scalar>
struct LoadColumns {
  DenseJob<Scalar> job;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& threads, std::int64_t slot, int j) const {
    const DenseWorkspace<Scalar>& dense = job.dense;
    const StridedMatrix<const Scalar> matrix = job.matrix(slot);
    const Scaling<Scalar> scaling = job.wave.workspace.scaling(slot);
    const auto fill = [&](Scalar* to, int first) {
      each_row(threads, 0, dense.pitch, [&](int i) {
        to[i] = first <= i && i < dense.n ? scaling(matrix(i, j)) * (i == j ? Scalar{0.5} : 1) : 0;
      });
    };
    fill(dense.a(slot)[j], j);
    if (j < tile_width && j != 3 * panel_width) fill(dense.panel(slot)[j], dense.n);
    if (j > 0) return;
    fill(dense.x(slot), 2);
    if (threads.rank != 0) return;
    dense.diagonal(slot)[0] = scaling(matrix(0, 0));
    dense.alpha(slot)[0] = scaling(matrix(1, 0));
  }
};

}  // namespace idem::detail::eigen
