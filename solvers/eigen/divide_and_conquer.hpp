// Small subtrees are solved in scratch memory. Above them, each level is merged at once across the batch.
#pragma once

#include "eigen/batch_state.hpp"
#include "eigen/steps.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct Survey {
  TridiagonalJob<Scalar> job;
  Wave<Scalar> wave;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t slot) const {
    Tridiagonal<Scalar> matrix = job.matrix(wave.first_item + slot);
    matrix.survey(crew, wave.workspace.order());
    if (crew.rank == 0) wave.workspace.scaling(slot) = matrix.scaling;
  }
};

template <class Scalar>
struct DeflateTorn {
  TridiagonalJob<Scalar> job;
  Level<Scalar> level;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index) const {
    const auto site = level[index];
    Tridiagonal<Scalar> matrix = job.matrix(level.wave.first_item + site.slot);
    matrix.scaling = level.wave.workspace.scaling(site.slot);
    const Census<Scalar> census = matrix.deflate(crew, site.merge, site.first);
    if (crew.rank == 0) site.census = census;
  }
};

template <class Scalar>
struct GatherColumns {
  Level<Scalar> level;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& threads, std::int64_t index, int i) const {
    const auto site = level[index];
    if (i >= site.merge.size) return;
    const int kept = site.census.kept;
    deflate_columns(threads, site.merge, kept, site.q, i);
    if (i < kept) site.factors().copy_column(threads, site.q, i);
  }
};

template <class Scalar>
struct HalfProducts {
  Level<Scalar> level;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(std::int64_t index) const {
    const auto site = level[index >> 1];
    return site.factors().product(site.q, (index & 1) != 0);
  }
};

template <class Scalar, class Exec, class Machine = MachineFor<Scalar, Exec>>
class DivideAndConquer {
 public:
  DivideAndConquer(const Exec& exec, std::int64_t n, const EigenOptions& options)
      : batch_("idem::TridiagonalEigensolver", exec, n, options),
        machine_(exec),
        subtree_level_(n > 0 ? machine_.prepare(Tree{batch_.order()}, options) : 0) {
    using Layout = Workspace<Scalar>;
    if (subtree_level_ > 0)
      batch_.allocate_workspace(options.vectors ? Layout::vectors_and_factors : Layout::values, machine_);
  }

  EigenResult<Exec> solve(const StridedBatch<const Scalar>& diagonal, const StridedBatch<const Scalar>& off_diagonal,
                          const StridedBatch<Scalar>& values, const StridedBatch<Scalar>& vectors) const {
    const TridiagonalJob<Scalar> job{diagonal, off_diagonal,
                                     batch_.checked_outputs("the diagonal", diagonal, 1, values, vectors)};
    batch_.check("the off-diagonal", off_diagonal, diagonal.items, max(batch_.order() - 1, 0));
    return batch_.in_waves(diagonal.items, [&](const Wave<Scalar>& wave) { solve_wave(job, wave); });
  }

 private:
  void solve_wave(const TridiagonalJob<Scalar>& job, const Wave<Scalar>& wave) const {
    if (subtree_level_ > 0)
      machine_.crews("idem::eigen::survey", wave.items, batch_.order(), Survey<Scalar>{job, wave});
    machine_.subtrees("idem::eigen::subtrees", job, wave, subtree_level_);
    for (int level = subtree_level_ - 1; level >= 0; --level) merge(job, {wave, level});
    if (subtree_level_ > 0) write_results(machine_, wave, job.outputs);
  }

  void merge(const TridiagonalJob<Scalar>& job, const Level<Scalar>& level) const {
    const int size = level.largest();
    machine_.crews("idem::eigen::deflate", level.merges(), size, DeflateTorn<Scalar>{job, level});
    if (!job.outputs.has_vectors()) return solve_secular_equations<RootPass::norms>(machine_, level);
    solve_secular_equations<RootPass::norms_and_factors>(machine_, level);
    machine_.columns("idem::eigen::gather", level.merges(), size, GatherColumns<Scalar>{level});
    machine_.multiplier().multiply_batch("idem::eigen::multiply", 2 * level.merges(), (size + 1) / 2, size,
                                         HalfProducts<Scalar>{level});
  }

  BatchState<Scalar, Exec> batch_;
  Machine machine_;
  int subtree_level_;
};

}  // namespace idem::detail::eigen
