// What a solver object owns: the workspace and the statuses. It also checks the arguments.
#pragma once

#include <idem/detail/error.hpp>

#include "eigen/cpu.hpp"
#include "eigen/gpu.hpp"

namespace idem::detail::eigen {

template <class Scalar, class Exec>
using MachineFor = std::conditional_t<runs_on_host<Exec>, Cpu<Scalar, Exec>, Gpu<Scalar, Exec>>;

struct CountFailures {
  const EigenStatus* status;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item, std::int64_t& failed) const {
    failed += static_cast<std::int64_t>(status[item] != EigenStatus::success);
  }
};

template <class Scalar, class Exec>
class BatchState {
 public:
  static constexpr std::int64_t largest_order = 2'000'000, largest_order_with_vectors = 1 << 17;
  static constexpr std::int64_t largest_batch = INT32_MAX;
  static_assert(largest_order <= Deflation<Scalar>::most_poles);

  BatchState(const char* name, const Exec& exec, std::int64_t n, const EigenOptions& options, bool is_dense = false)
      : name_(name), exec_(exec), n_(n), options_(options), workspace_(0, Workspace<Scalar>::values) {
    const std::int64_t limit = options.vectors || is_dense ? largest_order_with_vectors : largest_order;
    require(0 <= n && n <= limit, name, ": the order is ", n, ", but must be from 0 to ", limit,
            options.vectors && !is_dense ? " with eigenvectors" : "");
    require(0 <= options.batch && options.batch <= largest_batch, name, ": the batch is ", options.batch,
            ", but must be from 0 to ", largest_batch);
    status_ = allocate<Array<EigenStatus, Exec>>(exec, "idem::eigen::status", options.batch);
    workspace_ = {order(), Workspace<Scalar>::values};
  }

  int order() const { return static_cast<int>(n_); }

  /// Returns the matrices in a wave, if each needs `other_bytes` elsewhere. Without a workspace, a batch is one wave.
  template <class Machine>
  std::int64_t allocate_workspace(typename Workspace<Scalar>::Holds holds, const Machine& machine,
                                  std::int64_t other_bytes = 0) {
    workspace_ = {order(), holds};
    if (options_.batch == 0) return 0;
    const std::int64_t bytes = workspace_.slot_bytes() + other_bytes;
    const auto most = max<std::int64_t>(min(machine.wave_items(bytes), options_.workspace_bytes / bytes), 1);
    slots_ = min(most, divide_up(divide_up(options_.batch, divide_up(options_.batch, most)), machine.item_step()) *
                           machine.item_step());
    slots_ = min(slots_, options_.batch);
    memory_ = allocate<Array<char, Exec>>(exec_, "idem::eigen::workspace", slots_ * workspace_.slot_bytes());
    workspace_.memory = memory_.data();
    return slots_;
  }

  template <class T>
  void check(const char* what, const StridedBatch<T>& argument, std::int64_t items, std::int64_t rows,
             std::int64_t columns = 1) const {
    require(argument.first.is_given, name_, ": ", what, " is missing");
    require(argument.items == items, name_, ": ", what, " has ", argument.items, " items, but the first argument has ",
            items);
    require(argument.first.rows == rows && argument.first.columns == columns, name_, ": for order ", n_, ", ", what,
            " must be ", rows, " by ", columns, ", not ", argument.first.rows, " by ", argument.first.columns);
  }

  /// Also checks the input that says how many items there are.
  Outputs<Scalar> checked_outputs(const char* what, const StridedBatch<const Scalar>& input, std::int64_t columns,
                                  const StridedBatch<Scalar>& values, const StridedBatch<Scalar>& vectors) const {
    require(input.items <= options_.batch, name_, ": ", what, " has ", input.items,
            " items, but the solver was built for a batch of ", options_.batch);
    check(what, input, input.items, n_, columns);
    check("the View of eigenvalues", values, input.items, n_);
    if (vectors.first.is_given) {
      require(options_.vectors, name_, ": eigenvectors were asked for, but the solver was built without them");
      check("the View of eigenvectors", vectors, input.items, n_, n_);
    }
    return {values, vectors, status_.data()};
  }

  /// Calls `solve(wave)` until `items` are done.
  template <class Solve>
  EigenResult<Exec> in_waves(std::int64_t items, const Solve& solve) const {
    const auto status = Kokkos::subview(status_, std::pair<std::int64_t, std::int64_t>(0, items));
    if (n_ == 0) Kokkos::deep_copy(exec_, status, EigenStatus::success);
    for (std::int64_t first = 0; n_ > 0 && first < items; first += slots_)
      solve(Wave<Scalar>{workspace_, first, min(slots_, items - first)});
    std::int64_t failed = 0;
    Kokkos::parallel_reduce("idem::eigen::failures", light_weight(IndexRange<Exec>(exec_, 0, items)),
                            CountFailures{status_.data()}, failed);
    fence(exec_, "idem::eigen::failures");
    return {failed, status};
  }

 private:
  const char* name_;
  Exec exec_;
  std::int64_t n_, slots_ = largest_batch;
  EigenOptions options_;
  Workspace<Scalar> workspace_;
  Array<EigenStatus, Exec> status_;
  Array<char, Exec> memory_;
};

}  // namespace idem::detail::eigen
