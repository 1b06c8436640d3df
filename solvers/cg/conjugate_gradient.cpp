#include <idem/conjugate_gradient.hpp>

#include "cg/rounds.hpp"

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

/// Ranks that stopped at different iterations would wait for each other for ever.
template <class Scalar>
void require_same_everywhere(const Ranks& ranks, const CgOptions<Scalar>& options, std::size_t systems) {
  if (ranks.size() == 1) return;
  const std::array<double, 6> own{options.tolerance,
                                  options.absolute_tolerance,
                                  static_cast<double>(options.max_iterations),
                                  static_cast<double>(options.check_interval),
                                  static_cast<double>(static_cast<int>(options.norm)),
                                  static_cast<double>(systems)};
  require(is_same_everywhere(ranks, own),
          "idem::ConjugateGradient: the ranks differ in their options or their right-hand sides' number");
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
    a_->ranks().together([&] {
      detail::validate(options);
      for (std::size_t j = 0; j < count; ++j) check(systems, count, j);
      detail::require_same_everywhere(a_->ranks(), options, count);
      a_->refresh(exec_);
      if (m_) m_->refresh(exec_);
      recurrence_.make_room(exec_);
    });
    for (std::size_t j = 0; j < count; ++j) {
      results[j] = detail::Rounds<Scalar, Exec>(exec_, *a_, recurrence_, options, systems[j].b, systems[j].x,
                                                static_cast<std::int64_t>(j))
                       .solve();
    }
    detail::fence(exec_, "idem::ConjugateGradient::solve");
  }

 private:
  void check(const System* systems, std::size_t count, std::size_t j) const {
    const auto& [b, x] = systems[j];
    detail::require(b.size == a_->size() && x.size == a_->size(), "idem::ConjugateGradient: the operator has size ",
                    a_->size(), " but b has ", b.size, " rows and x has ", x.size);
    for (std::size_t k = j; k < count; ++k) {
      detail::require(!detail::overlap(systems[k].b, x.as_const()), "idem::ConjugateGradient: b and x overlap");
    }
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
  return detail::made_together(a.ranks(), [&] { return a.kernels()->default_preconditioner(exec, a.kernels()); });
}

template <class Scalar, class Exec>
void ConjugateGradient<Scalar, Exec>::set_up(const Exec& exec, Kernels a, Kernels m, Options options) {
  const Ranks ranks = a->ranks();
  ranks.together([&] {
    detail::validate(options);
    if (m) {
      const detail::OwnResult own = m->own_result();
      detail::require((own.as_float == nullptr && own.as_double == nullptr) || m->ranks().size() == ranks.size(),
                      "idem::ConjugateGradient: the operator is on ", ranks.size(), " ranks but the multigrid on ",
                      m->ranks().size(), "; algebraic multigrid runs on one rank, so use Jacobi");
      detail::require(m->size() == a->size(), "idem::ConjugateGradient: the operator has size ", a->size(),
                      " but the preconditioner has size ", m->size());
    }
    implementation_.reset(new Implementation(exec, std::move(a), std::move(m), std::move(options)));
  });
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
    case CgStatus::inconsistent:
      return "inconsistent";
  }
  return "unknown";
}

IDEM_INSTANTIATE(class ConjugateGradient)

}  // namespace idem
