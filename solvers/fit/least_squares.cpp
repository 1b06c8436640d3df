#include <idem/detail/error.hpp>
#include <idem/fingerprint.hpp>

#include "fit/device_observations.hpp"

#include <array>

namespace idem {
namespace {

namespace fit = detail::fit;
using detail::require;

constexpr const char* name = "idem::LeastSquares: ";

template <class T>
void check_shape(const char* what, const detail::StridedMatrix<T>& matrix, std::int64_t rows, std::int64_t columns) {
  require(!matrix.is_given || (matrix.rows == rows && matrix.columns == columns), name, what, " must be ", rows, " by ",
          columns, ", not ", matrix.rows, " by ", matrix.columns);
}

}  // namespace

std::string_view to_string(FitStatus status) {
  return std::array{"success", "non_finite", "negative_weight", "indefinite_penalty", "overflow", "stagnation"}.at(
      static_cast<int>(status));
}

template <class Exec>
struct LeastSquares<Exec>::State {
  std::int64_t rows;
  int columns;
  LeastSquaresOptions options;
  Ranks ranks;
  fit::DeviceAlgebra<Exec> algebra;
  fit::DeviceObservations<Exec> observations;

  State(const Exec& exec, std::int64_t n, int p, const LeastSquaresOptions& chosen, const Ranks& among)
      : rows(n),
        columns(p),
        options(chosen),
        ranks(among),
        algebra(exec, p, options.responses),
        observations(exec, algebra, n, p, options.responses, among) {}

  FitResult solve(const Matrix& x, const Matrix& y, const FitOutputs<Exec>& outputs, const FitTerms<Exec>& terms);
};

template <class Exec>
LeastSquares<Exec>::LeastSquares(const Exec& exec, std::int64_t rows, std::int64_t columns,
                                 const LeastSquaresOptions& options, const Ranks& ranks) {
  ranks.together([&] {
    require(rows >= 0 && 1 <= columns && columns <= fit::most_columns, name, "the design is ", rows, " by ", columns,
            ", but needs from 1 to ", fit::most_columns, " columns");
    require(options.responses >= 1, name, "there are ", options.responses, " responses");
    require(1e-13 <= options.rank_tolerance && options.rank_tolerance <= 0.1, name, "rank_tolerance is ",
            options.rank_tolerance, ", but must be from 1e-13 to 0.1");
    state_ = std::make_unique<State>(exec, rows, static_cast<int>(columns), options, ranks);
  });
}

template <class Exec>
FitResult LeastSquares<Exec>::solve(const Matrix& x, const Matrix& y, const FitOutputs<Exec>& outputs,
                                    const FitTerms<Exec>& terms) {
  return detail::made_together(state_->ranks, [&] { return state_->solve(x, y, outputs, terms); });
}

template <class Exec>
FitResult LeastSquares<Exec>::State::solve(const Matrix& x, const Matrix& y, const FitOutputs<Exec>& outputs,
                                           const FitTerms<Exec>& terms) {
  const int p = columns;
  require(x.is_given && y.is_given, name, "the design or the response is missing");
  require(x.rows <= rows && y.columns <= options.responses, name, "there are ", x.rows, " rows and ", y.columns,
          " responses, but the solver was built for ", rows, " and ", options.responses);
  check_shape("the design", x, x.rows, p);
  check_shape("the response", y, x.rows, y.columns);
  check_shape("the weights", terms.weights, x.rows, 1);
  check_shape("the penalty", terms.penalty, p, p);
  check_shape("the coefficients", outputs.coefficients, p, y.columns);
  check_shape("the standard errors", outputs.standard_errors, p, y.columns);

  observations.rows = fit::Rows{x, y, terms.weights};
  const fit::Matrix penalty = terms.penalty.is_given ? algebra.read_symmetric(terms.penalty) : fit::Matrix();
  if (ranks.size() > 1) {
    Fingerprint task;
    task.add_integer(y.columns)
        .add_integer(terms.weights.is_given ? 1 : 0)
        .add(options.rank_tolerance)
        .add(penalty.values);
    require(detail::is_same_everywhere(ranks, task), name,
            "the ranks differ in their penalty, tolerance or number of responses, or only some give weights");
  }
  const fit::Fit fitted = fit::fit_model(algebra, observations, penalty, options.rank_tolerance);
  algebra.write(fitted.coefficients, outputs.coefficients);
  algebra.write(fitted.standard_errors, outputs.standard_errors);
  return fitted.result;
}

template <class Exec>
LeastSquares<Exec>::LeastSquares(LeastSquares&&) noexcept = default;
template <class Exec>
LeastSquares<Exec>& LeastSquares<Exec>::operator=(LeastSquares&&) noexcept = default;
template <class Exec>
LeastSquares<Exec>::~LeastSquares() = default;

IDEM_INSTANTIATE_ON_SPACES(class LeastSquares)

}  // namespace idem
