// The conjugate-gradient recurrence: from a residual r it finds a correction e with Ae ≈ r. It runs on the device and
// halts by itself, so the host may queue iterations ahead and look when it likes.
#pragma once

#include "cg/steps.hpp"

namespace idem::detail {

struct RecurrenceGoal {
  double initial_norm;
  double target_norm;
  std::int64_t iteration_limit;
  Norm norm;
  int check_interval;
};

template <class Scalar, class Exec>
class Recurrence {
 public:
  using Kernels = OperatorKernels<Scalar, Exec>;

  /// `m` may be null.
  Recurrence(const Exec& exec, const Kernels& a, const Kernels* m);

  /// Follows a change in the ghosts of the operator.
  void make_room(const Exec& exec);

  /// Holds the residual on entry to `run`.
  Scalar* residual() const { return r_.data(); }
  /// Free for the caller's use between runs.
  Scalar* spare() const { return q_.data(); }

  /// Iterates until it halts, passing each new ‖r‖ to `observe`.
  Halt run(const RecurrenceGoal& goal, const std::function<void(double)>& observe);

  /// x + e, in a vector of this object that is good until the next run.
  Scalar* corrected(Strided<const Scalar> x) const;
  /// x itself in that same vector.
  Scalar* packed(Strided<const Scalar> x) const;

 private:
  template <Preconditioning Kind>
  Halt run_with(const RecurrenceGoal& goal, const std::function<void(double)>& observe);
  template <Preconditioning Kind, bool First>
  void queue_iteration(Norm norm) const;
  template <Preconditioning Kind>
  CgVectors<Scalar> vectors() const;
  int iterations_to_queue(const RecurrenceGoal& goal, std::int64_t done, double norm) const;
  const CgScalars& look();

  Exec exec_;
  const Kernels* a_;
  const Kernels* m_;
  Array<Scalar, Exec> r_, q_, e_, z_;
  GhostedArray<Scalar, Exec> p_;
  Array<CgScalars, Exec> scalars_;
  CgScalars host_scalars_;
  SweepWorkspace<Exec> workspace_;
  /// The recurrence works on scale · r, whose norm is near one, so no product leaves the range.
  double scale_ = 1;
};

}  // namespace idem::detail
