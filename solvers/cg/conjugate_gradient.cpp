// A solve is rounds of the recurrence. After each, the true residual of the new iterate decides: accept it, go on
// from it, or stop and say why.
#include <idem/conjugate_gradient.hpp>
#include <idem/reductions.hpp>

#include "cg/recurrence.hpp"

#include <limits>
#include <optional>

namespace idem {
namespace detail {

template <class Scalar>
void validate(const CgOptions<Scalar>& options) {
  const char* const solver = "idem::ConjugateGradient: ";
  require(options.tolerance >= 0 && is_finite(options.tolerance), solver,
          "tolerance must be finite and not negative, but is ", options.tolerance);
  require(options.absolute_tolerance >= 0 && is_finite(options.absolute_tolerance), solver,
          "absolute_tolerance must be finite and not negative, but is ", options.absolute_tolerance);
  require(options.max_iterations >= 0, solver, "max_iterations must not be negative, but is ", options.max_iterations);
  require(options.check_interval >= 0 && options.check_interval <= most_iterations_per_look, solver,
          "check_interval must be from 0 to ", most_iterations_per_look, ", but is ", options.check_interval);
}

/// The status that a halt implies if the true residual misses the tolerance; none if another round may help.
inline std::optional<CgStatus> status_after(Halt halt) {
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

}  // namespace detail

template <class Scalar, class Exec>
class ConjugateGradient<Scalar, Exec>::Implementation {
 public:
  Options options;

  Implementation(const Exec& exec, Kernels a, Kernels m, Options initial_options)
      : options(std::move(initial_options)),
        exec_(exec),
        a_(std::move(a)),
        m_(std::move(m)),
        recurrence_(exec, *a_, m_.get()) {}

  void solve(const System* systems, CgResult* results, std::size_t count) {
    detail::validate(options);
    for (std::size_t j = 0; j < count; ++j) check(systems, count, j);
    a_->refresh(exec_);
    if (m_) m_->refresh(exec_);
    for (std::size_t j = 0; j < count; ++j) results[j] = solve(systems[j], static_cast<std::int64_t>(j));
    detail::fence(exec_, "idem::ConjugateGradient::solve");
  }

 private:
  using Vector = detail::Strided<const Scalar>;

  void check(const System* systems, std::size_t count, std::size_t j) const {
    const auto& [b, x] = systems[j];
    detail::require(b.size == a_->size() && x.size == a_->size(), "idem::ConjugateGradient: the operator has size ",
                    a_->size(), " but b has ", b.size, " rows and x has ", x.size);
    for (std::size_t k = j; k < count; ++k) {
      detail::require(!detail::overlap(systems[k].b, x.as_const()), "idem::ConjugateGradient: b and x overlap");
    }
  }

  double norm(Vector v) const {
    using Reductions = detail::Reductions<Scalar, Exec>;
    return options.norm == Norm::two ? Reductions::norm2(exec_, v) : Reductions::norm1(exec_, v);
  }

  /// Leaves b − Ax in the recurrence, and returns its norm.
  double true_residual(Vector b, const Scalar* x) const {
    if (!b.is_contiguous())
      detail::copy_elements("idem::ConjugateGradient::pack", exec_, b.size, b, recurrence_.spare());
    a_->residual(exec_, b.is_contiguous() ? b.data : recurrence_.spare(), x, recurrence_.residual());
    return norm({recurrence_.residual(), b.size});
  }

  CgResult solve(const System& system, std::int64_t column) {
    const auto& [b, x] = system;
    CgResult result;
    const double b_norm = norm(b);
    double r_norm = true_residual(b, recurrence_.packed(x.as_const()));
    if (b_norm == 0 && detail::is_finite(r_norm)) {
      detail::copy_elements("idem::ConjugateGradient::accept", exec_, b.size, b, x);
      r_norm = 0;
    }
    const auto relative = [&](double value) { return value == 0 ? 0 : value / b_norm; };
    const auto report = [&](double value) {
      if (options.record_history) result.history.push_back(relative(value));
      if (options.monitor) options.monitor({column, result.iterations, relative(value)});
    };
    report(r_norm);
    if (detail::is_finite(b_norm) && detail::is_finite(r_norm)) {
      result.status = iterate(system, b_norm, r_norm, result, [&report, &result](double value) {
        ++result.iterations;
        report(value);
      });
    }
    result.residual = relative(r_norm);
    return result;
  }

  /// `r_norm` is always the true residual of the x that the caller holds.
  CgStatus iterate(const System& system, double b_norm, double& r_norm, CgResult& result,
                   const std::function<void(double)>& observe) {
    // The test is on the very quotient that is reported, so the two cannot disagree in the last bit.
    const auto is_met = [&] { return r_norm <= options.absolute_tolerance || r_norm / b_norm <= options.tolerance; };
    double aim = detail::max(options.tolerance * b_norm, options.absolute_tolerance);
    int slow_rounds = 0;
    for (int round = 0; !is_met(); ++round) {
      if (result.iterations == options.max_iterations) return CgStatus::iteration_limit;
      if (slow_rounds == 3) return CgStatus::stagnation;
      result.replacements = round;

      // Below this floor the recurrence no longer says anything about the true residual.
      const double floor = std::numeric_limits<Scalar>::epsilon() * r_norm;
      const detail::Halt halt =
          recurrence_.run({r_norm, detail::max(aim, floor), options.max_iterations - result.iterations, options.norm,
                           options.check_interval},
                          observe);
      const Scalar* const candidate = recurrence_.corrected(system.x.as_const());
      const double candidate_norm = true_residual(system.b, candidate);
      if (!detail::is_finite(candidate_norm)) return detail::status_after(halt).value_or(CgStatus::non_finite);
      if (round > 0 && halt == detail::reached_target && candidate_norm >= r_norm) return CgStatus::stagnation;

      detail::copy_elements("idem::ConjugateGradient::accept", exec_, system.x.size, candidate, system.x);
      slow_rounds = candidate_norm > 0.5 * r_norm ? slow_rounds + 1 : 0;
      r_norm = candidate_norm;
      if (const auto failure = detail::status_after(halt); failure && !is_met()) return *failure;
      // Rounding x adds to whatever the recurrence leaves, so the next round leaves less.
      if (aim >= floor) aim /= 4;
    }
    return CgStatus::converged;
  }

  Exec exec_;
  Kernels a_, m_;
  detail::Recurrence<Scalar, Exec> recurrence_;
};

template <class Scalar, class Exec>
void ConjugateGradient<Scalar, Exec>::Deleter::operator()(Implementation* implementation) const {
  delete implementation;
}

template <class Scalar, class Exec>
auto ConjugateGradient<Scalar, Exec>::default_preconditioner(const Exec& exec, const Operator& a) -> Kernels {
  return a.kernels()->default_preconditioner(exec, a.kernels());
}

template <class Scalar, class Exec>
void ConjugateGradient<Scalar, Exec>::set_up(const Exec& exec, Kernels a, Kernels m, Options options) {
  detail::validate(options);
  if (m) {
    detail::require(m->size() == a->size(), "idem::ConjugateGradient: the operator has size ", a->size(),
                    " but the preconditioner has size ", m->size());
  }
  implementation_.reset(new Implementation(exec, std::move(a), std::move(m), std::move(options)));
}

template <class Scalar, class Exec>
void ConjugateGradient<Scalar, Exec>::solve_systems(const System* systems, CgResult* results, std::size_t count) {
  detail::require(implementation_ != nullptr, "idem::ConjugateGradient: this solver has been moved from");
  implementation_->solve(systems, results, count);
}

template <class Scalar, class Exec>
auto ConjugateGradient<Scalar, Exec>::options() -> Options& {
  detail::require(implementation_ != nullptr, "idem::ConjugateGradient: this solver has been moved from");
  return implementation_->options;
}

std::string_view to_string(CgStatus status) {
  switch (status) {
    case CgStatus::converged:
      return "converged";
    case CgStatus::iteration_limit:
      return "iteration_limit";
    case CgStatus::stagnation:
      return "stagnation";
    case CgStatus::indefinite_operator:
      return "indefinite_operator";
    case CgStatus::indefinite_preconditioner:
      return "indefinite_preconditioner";
    case CgStatus::non_finite:
      return "non_finite";
  }
  return "unknown";
}

IDEM_INSTANTIATE(class ConjugateGradient)

}  // namespace idem
