// Reduction, divide and conquer, and back-transformation. Tiny matrices take the direct route, a thread each.
#pragma once

#include <idem/tridiagonal_eigensolver.hpp>

#include "eigen/back_transform.hpp"
#include "eigen/batch_state.hpp"
#include "eigen/blocked_reduction.hpp"
#include "eigen/steps.hpp"

#include <optional>

namespace idem::detail::eigen {

template <class Scalar, class Exec, class Machine = MachineFor<Scalar, Exec>>
class DenseSolver {
  using Inner = TridiagonalEigensolver<Scalar, Exec>;
  static constexpr int lanes = Machine::thread_lanes;
  using Small = SmallSymmetric<Scalar, lanes>;

 public:
  DenseSolver(const Exec& exec, std::int64_t n, const EigenOptions& options)
      : exec_(exec),
        batch_("idem::SymmetricEigensolver", exec, n, options, true),
        machine_(exec),
        small_order_(batch_.order() - (batch_.order() > largest_small_order ? blocked_columns(batch_.order()) : 0)),
        dense_(batch_.order(), options.vectors, spills() ? Small::elements(small_order_) : 0) {
    if (n <= largest_direct_order || options.batch == 0) return;
    using Layout = Workspace<Scalar>;
    const std::int64_t inner_bytes =
        Layout(dense_.n, options.vectors ? Layout::vectors_and_factors : Layout::values).slot_bytes();
    const std::int64_t slots = batch_.allocate_workspace(options.vectors ? Layout::vectors : Layout::values, machine_,
                                                         dense_.slot_bytes() + inner_bytes);
    memory_ = allocate<Array<Scalar, Exec>>(exec, "idem::eigen::dense", slots * dense_.slot_elements());
    dense_.memory = memory_.data();
    inner_.emplace(exec, n, EigenOptions{slots, options.vectors, INT64_MAX});
    machine_.reserve(max(small_bytes(), sizeof(typename MultiplyTile<Scalar>::template Scratch<>)), dense_.n);
  }

  EigenResult<Exec> solve(const StridedBatch<const Scalar>& matrices, const StridedBatch<Scalar>& values,
                          const StridedBatch<Scalar>& vectors) {
    const Outputs<Scalar> outputs = batch_.checked_outputs("the matrix", matrices, dense_.n, values, vectors);
    return batch_.in_waves(matrices.items, [&](const Wave<Scalar>& wave) {
      if (!inner_)
        return for_each_index("idem::eigen::direct", exec_, wave.items, SolveDirectly<Scalar>{matrices, outputs});
      const DenseJob<Scalar> job{matrices, wave, dense_, outputs.has_vectors()};
      reduce(job);
      solve_tridiagonals(job);
      if (job.has_vectors) back_transform(machine_, job);
      write_results(machine_, wave, outputs);
    });
  }

 private:
  std::size_t small_bytes() const { return sizeof(Scalar) * Small::elements(small_order_); }
  bool spills() const { return !machine_.has_scratch_for(small_order_, small_bytes()); }

  void reduce(const DenseJob<Scalar>& job) const {
    const std::int64_t items = job.wave.items;
    const int n = dense_.n, first = n - small_order_;
    if (dense_.is_blocked()) {
      machine_.groups("idem::eigen::measure", items * n, MeasureLines<Scalar>::threads, 0, MeasureLines<Scalar>{job});
      machine_.crews("idem::eigen::scaling", items, n, ChooseScaling<Scalar>{job});
      machine_.columns("idem::eigen::load", items, dense_.padded_columns(), LoadColumns<Scalar>{job});
      machine_.by_items("idem::eigen::panels", items,
                        [&](const auto& machine, std::int64_t first_slot, std::int64_t count) {
                          reduce_panels(machine, dense_, first_slot, count);
                        });
    }
    const char* const label = "idem::eigen::reduce";
    if (spills()) return machine_.groups(label, items, small_order_, 0, ReduceSmall<Scalar, lanes, true>{job, first});
    machine_.groups(label, items, small_order_, small_bytes(), ReduceSmall<Scalar, lanes, false>{job, first});
  }

  /// All are finite and scaled, so none fails.
  void solve_tridiagonals(const DenseJob<Scalar>& job) {
    const Workspace<Scalar>& results = job.wave.workspace;
    const std::int64_t n = dense_.n, dense_stride = dense_.slot_elements(),
                       result_stride = results.slot_bytes() / sizeof(Scalar);
    const auto place = [&](auto& argument, Panel<Scalar> first, std::int64_t rows, std::int64_t columns,
                           std::int64_t stride) {
      argument.first = {first.data, rows, columns, 1, first.pitch, true};
      argument.items = job.wave.items;
      argument.item_stride = stride;
    };
    typename Inner::Input diagonal, off_diagonal;
    typename Inner::Values values;
    typename Inner::Vectors vectors;
    place(diagonal, {dense_.diagonal(0), 0}, n, 1, dense_stride);
    place(off_diagonal, {dense_.off_diagonal(0), 0}, n - 1, 1, dense_stride);
    place(values, {results.all(0).value(), 0}, n, 1, result_stride);
    if (job.has_vectors && dense_.is_blocked()) place(vectors, results.q(0), n, n, result_stride);
    if (job.has_vectors && !dense_.is_blocked()) place(vectors, dense_.second(0), n, n, dense_stride);
    inner_->solve(diagonal, off_diagonal, values, vectors);
  }

  Exec exec_;
  BatchState<Scalar, Exec> batch_;
  Machine machine_;
  /// Of the whole matrix, or of what is left after the panels.
  int small_order_;
  DenseWorkspace<Scalar> dense_;
  Array<Scalar, Exec> memory_;
  std::optional<Inner> inner_;
};

}  // namespace idem::detail::eigen
