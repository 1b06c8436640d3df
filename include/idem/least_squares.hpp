#pragma once

#include <idem/detail/matrix.hpp>
#include <idem/ranks.hpp>

#include <memory>
#include <string_view>
#include <vector>

namespace idem {

struct LeastSquaresOptions {
  /// The most columns that y may have.
  int responses = 1;
  /// With the columns scaled to equal length, singular values below this share of the largest count as zero.
  double rank_tolerance = 1e-12;
};

/// Short of success, all outputs are NaN.
enum class FitStatus { success, non_finite, negative_weight, indefinite_penalty, overflow, stagnation };

std::string_view to_string(FitStatus status);

struct FitResult {
  FitStatus status = FitStatus::success;
  /// Of the weighted design and the penalty together.
  int rank = 0;
  /// The rows of positive weight, less the trace of the hat matrix.
  double residual_degrees_of_freedom = 0;
  /// Σ w·r² for each response.
  std::vector<double> residual_sums_of_squares = {};
  /// How many Gram matrices the problem needed: one if it is well conditioned, and at most three.
  int gram_passes = 0;

  bool succeeded() const { return status == FitStatus::success; }
};

/// Each may be left out.
template <class Exec>
struct FitTerms {
  /// One for each row, none negative.
  detail::MatrixArgument<const double, Exec> weights = {};
  /// Positive semidefinite. Only its lower triangle is read.
  detail::MatrixArgument<const double, Exec> penalty = {};
};

/// Each has a row for each column of the design, and a column for each response. Either may be left out.
template <class Exec>
struct FitOutputs {
  detail::MatrixArgument<double, Exec> coefficients = {}, standard_errors = {};
};

/// Minimises Σ w·(y − Xβ)² + βᵀSβ. Of several minimisers it gives the shortest, with each β_j measured in units of its
/// column's length, so that rescaling a column only rescales its coefficient.
template <class Exec = Kokkos::DefaultExecutionSpace>
class LeastSquares {
 public:
  using Matrix = detail::MatrixArgument<const double, Exec>;

  /// For designs of `columns`, and up to `rows`. On several ranks each has a run of the rows, in order, and all get the
  /// whole fit.
  LeastSquares(const Exec& exec, std::int64_t rows, std::int64_t columns, const LeastSquaresOptions& options = {},
               const Ranks& ranks = {});

  /// `y` is a vector, or has a column for each response. It has fenced the instance when it returns.
  FitResult solve(const Matrix& x, const Matrix& y, const FitOutputs<Exec>& outputs, const FitTerms<Exec>& terms = {});

  LeastSquares(LeastSquares&&) noexcept;
  LeastSquares& operator=(LeastSquares&&) noexcept;
  ~LeastSquares();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One call in place of a LeastSquares. It allocates.
template <class Exec>
FitResult least_squares(const Exec& exec, const typename LeastSquares<Exec>::Matrix& x,
                        const typename LeastSquares<Exec>::Matrix& y,
                        const std::type_identity_t<FitOutputs<Exec>>& outputs,
                        const std::type_identity_t<FitTerms<Exec>>& terms = {}, LeastSquaresOptions options = {},
                        const Ranks& ranks = {}) {
  options.responses = static_cast<int>(y.columns);
  return LeastSquares<Exec>(exec, x.rows, x.columns, options, ranks).solve(x, y, outputs, terms);
}

}  // namespace idem
