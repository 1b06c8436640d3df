// One solve is rounds of the recurrence. After each, the true residual of the new iterate decides: accept it, go on
// from it, or stop and say why. On a singular operator the residual is projected onto the range before each round, and
// the iterate off the null space after it.
#pragma once

#include "cg/recurrence.hpp"
#include "reduce/active_reductions.hpp"

#include <limits>
#include <optional>

namespace idem::detail {

template <class Scalar, class Exec>
class Rounds {
 public:
  Rounds(const Exec& exec, const OperatorKernels<Scalar, Exec>& a, Recurrence<Scalar, Exec>& recurrence,
         const CgOptions<Scalar>& options, Strided<const Scalar> b, Strided<Scalar> x, std::int64_t column)
      : exec_(exec),
        a_(a),
        recurrence_(recurrence),
        options_(options),
        b_(b),
        x_(x),
        column_(column),
        null_space_(a.null_space() != nullptr && !a.null_space()->is_empty() ? a.null_space() : nullptr),
        is_monitored_(on_any(a.ranks(), static_cast<bool>(options.monitor))) {}

  CgResult solve() {
    b_norm_ = norm(b_);
    if (null_space_ != nullptr && is_finite(b_norm_)) measure_inconsistency();
    const bool in_place = x_.is_contiguous() && null_space_ == nullptr && a_.halo() == nullptr;
    Scalar* const guess = in_place ? x_.data : recurrence_.packed(x_.as_const());
    residual_ = assess(guess);
    const bool finite = is_finite(b_norm_) && is_finite(residual_.whole);
    if (finite && b_norm_ == 0) {
      accept(b_);
      residual_ = {};
    } else if (finite && null_space_ != nullptr) {
      accept(guess);
    }
    report(residual_.reducible);
    if (finite) result_.status = iterate();
    result_.residual = relative(residual_.whole);
    result_.inconsistency = relative(null_norm_);
    return std::move(result_);
  }

 private:
  using Reductions = ActiveReductions<Scalar, Exec>;

  /// The norms of b − Ax, and of its part in the range of A.
  struct Residual {
    double whole = 0, reducible = 0;
  };

  double norm(Strided<const Scalar> v) const {
    return (options_.norm == Norm::two ? Reductions::norm2 : Reductions::norm1)(exec_, a_.domain(), v);
  }
  double relative(double value) const { return value == 0 ? 0 : value / b_norm_; }
  // The test is on the very quotient that is reported, so the two cannot disagree in the last bit.
  bool is_small(double value) const {
    return value <= options_.absolute_tolerance || relative(value) <= options_.tolerance;
  }
  bool is_done() const { return is_small(is_small(null_norm_) ? residual_.whole : residual_.reducible); }

  template <class Vector>
  void accept(Vector iterate) const {
    copy_elements("idem::ConjugateGradient::accept", exec_, a_.domain(), iterate, x_);
  }

  void report(double value) {
    if (options_.record_history) result_.history.push_back(relative(value));
    if (!is_monitored_) return;
    a_.ranks().together([&] {
      if (options_.monitor) options_.monitor({column_, result_.iterations, relative(value)});
    });
  }

  const Scalar* packed_b() const {
    if (b_.is_contiguous()) return b_.data;
    copy_elements("idem::ConjugateGradient::pack", exec_, a_.domain(), b_, recurrence_.spare());
    return recurrence_.spare();
  }

  void measure_inconsistency() {
    null_space_->means(exec_, packed_b(), b_norm_, recurrence_.residual());
    null_norm_ = norm({recurrence_.residual(), b_.size});
  }

  /// Takes the null space out of `iterate`, and leaves the reducible part of its residual in the recurrence.
  Residual assess(Scalar* iterate) const {
    if (null_space_ != nullptr) {
      const double size = norm({iterate, b_.size});
      if (!is_finite(size)) return {size, size};
      null_space_->remove_means(exec_, iterate, size);
    }
    Scalar* const r = recurrence_.residual();
    a_.residual(exec_, packed_b(), iterate, r);
    const double whole = norm({r, b_.size});
    double reducible = whole;
    // A projection that removes most of a vector leaves rounding errors that need another.
    for (int pass = 0; null_space_ != nullptr && is_finite(whole) && pass < 2 && (pass == 0 || reducible < whole / 16);
         ++pass) {
      null_space_->remove_means(exec_, r, reducible);
      reducible = norm({r, b_.size});
    }
    return {whole, reducible};
  }

  /// How small the reducible residual must become.
  double first_aim() const {
    const double allowed = max(options_.tolerance * b_norm_, options_.absolute_tolerance);
    if (null_norm_ == 0 || !is_small(null_norm_)) return allowed;
    const double used = min(null_norm_ / allowed, 1.0);
    return allowed * (options_.norm == Norm::two ? sqrt(1 - used * used) : 1 - used);
  }

  /// The status that a halt implies if the true residual misses the tolerance; none if another round may help.
  static std::optional<CgStatus> status_after(Halt halt) {
    switch (halt) {
      case negative_curvature:
        return CgStatus::indefinite_operator;
      case negative_preconditioner:
        return CgStatus::indefinite_preconditioner;
      case not_finite:
        return CgStatus::non_finite;
      default:
        return std::nullopt;
    }
  }

  Halt run_recurrence(double target) {
    const RecurrenceGoal goal{residual_.reducible, target, options_.max_iterations - result_.iterations, options_.norm,
                              options_.check_interval};
    return recurrence_.run(goal, [this](double value) {
      ++result_.iterations;
      report(value);
    });
  }

  /// `residual_` always belongs to the x that the caller holds.
  CgStatus iterate() {
    // Past this reduction the recurrence says nothing more about the true residual. On a singular operator it must
    // stop sooner, before the rounding errors that fall into the null space dominate.
    const double reach = std::numeric_limits<Scalar>::epsilon() * (null_space_ == nullptr ? 1
                                                                   : sizeof(Scalar) == 8  ? 0x1p18
                                                                                          : 0x1p6);
    double aim = first_aim();
    int slow_rounds = 0;
    for (int round = 0; !is_done(); ++round) {
      if (result_.iterations == options_.max_iterations) return CgStatus::iteration_limit;
      if (slow_rounds == 3 || residual_.reducible == 0) return CgStatus::stagnation;
      result_.replacements = round;
      const double floor = reach * residual_.reducible;
      const Halt halt = run_recurrence(max(aim, floor));
      Scalar* const candidate = recurrence_.corrected(x_.as_const());
      const Residual next = assess(candidate);
      if (!is_finite(next.whole)) return status_after(halt).value_or(CgStatus::non_finite);
      if (round > 0 && halt == reached_target && next.reducible >= residual_.reducible) return CgStatus::stagnation;

      accept(candidate);
      slow_rounds = next.reducible > 0.5 * residual_.reducible ? slow_rounds + 1 : 0;
      residual_ = next;
      if (const auto failure = status_after(halt); failure && !is_done()) return *failure;
      // Rounding x adds to whatever the recurrence leaves, so the next round leaves less.
      if (aim >= floor) aim /= 4;
    }
    return is_small(residual_.whole) ? CgStatus::converged : CgStatus::inconsistent;
  }

  const Exec& exec_;
  const OperatorKernels<Scalar, Exec>& a_;
  Recurrence<Scalar, Exec>& recurrence_;
  const CgOptions<Scalar>& options_;
  Strided<const Scalar> b_;
  Strided<Scalar> x_;
  std::int64_t column_;
  const NullSpace<Scalar, Exec>* null_space_;
  /// On any rank. A monitor may throw.
  bool is_monitored_;
  double b_norm_ = 0, null_norm_ = 0;
  Residual residual_;
  CgResult result_;
};

}  // namespace idem::detail
