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

  BatchState(const char* name, const Exec& exec, std::int64_t n, const EigenOptions& options)
      : name_(name), exec_(exec), n_(n), options_(options), workspace_(0, Workspace<Scalar>::values) {
    const std::int64_t limit = options.vectors ? largest_order_with_vectors : largest_order;
    require(0 <= n && n <= limit, name, ": the order is ", n, ", but must be from 0 to ", limit,
            options.vectors ? " with eigenvectors" : "");
    require(0 <= options.batch && options.batch <= largest_batch, name, ": the batch is ", options.batch,
            ", but must be from 0 to ", largest_batch);
    status_ = allocate<Array<EigenStatus, Exec>>(exec, "idem::eigen::status", options.batch);
    workspace_ = {order(), Workspace<Scalar>::values};
  }

  int order() const { return static_cast<int>(n_); }

  /// Without a workspace, a batch is a single wave.
  void allocate_workspace(typename Workspace<Scalar>::Holds holds, std::int64_t wave_bytes) {
    workspace_ = {order(), holds};
    const std::int64_t most = max<std::int64_t>(min(wave_bytes, options_.workspace_bytes) / workspace_.slot_bytes(), 1);
    if (options_.batch == 0) return;
    slots_ = divide_up(options_.batch, divide_up(options_.batch, most));
    memory_ = allocate<Array<char, Exec>>(exec_, "idem::eigen::workspace", slots_ * workspace_.slot_bytes());
    workspace_.memory = memory_.data();
  }

  template <class T>
  void check(const char* what, const StridedBatch<T>& argument, std::int64_t items, std::int64_t rows,
             std::int64_t columns = 1) const {
    require(argument.first.is_given, name_, ": ", what, " is missing");
    require(argument.items == items, name_, ": ", what, " has ", argument.items, " items, but the diagonal has ",
            items);
    require(argument.first.rows == rows && argument.first.columns == columns, name_, ": for order ", n_, ", ", what,
            " must be ", rows, " by ", columns, ", not ", argument.first.rows, " by ", argument.first.columns);
  }

  Outputs<Scalar> checked_outputs(const StridedBatch<const Scalar>& diagonal, const StridedBatch<Scalar>& values,
                                  const StridedBatch<Scalar>& vectors) const {
    require(diagonal.items <= options_.batch, name_, ": the diagonal has ", diagonal.items,
            " items, but the solver was built for a batch of ", options_.batch);
    check("the diagonal", diagonal, diagonal.items, n_);
    check("the View of eigenvalues", values, diagonal.items, n_);
    if (vectors.first.is_given) {
      require(options_.vectors, name_, ": eigenvectors were asked for, but the solver was built without them");
      check("the View of eigenvectors", vectors, diagonal.items, n_, n_);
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
