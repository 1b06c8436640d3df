// The method of LeastSquares, on the host. It sees the rows only through Observations.
#pragma once

#include <idem/least_squares.hpp>

#include "core/extended.hpp"
#include "fit/algebra.hpp"

namespace idem::detail::fit {

class Observations {
 public:
  /// The largest magnitudes, with NaN the largest of all.
  struct Survey {
    Vector columns, responses;
    double weight = 1;
    std::int64_t positive_weights = 0, negative_weights = 0;
  };

  /// Of r = factor·y − X·β.
  struct Residual {
    /// diag(scales)·XᵀW·r
    std::vector<Extended<>> gradient;
    double squares;
  };

  virtual ~Observations() = default;

  virtual Survey survey() = 0;
  /// The weighted Gram matrix of X·basis, or of X if there is none.
  virtual Matrix gram(const Matrix* basis) = 0;
  virtual Residual residual(int response, double factor, const std::vector<Extended<>>& beta, const Vector& scales) = 0;
};

struct Fit {
  FitResult result;
  Matrix coefficients, standard_errors;
};

/// `penalty` may be empty.
Fit fit_model(Algebra& algebra, Observations& observations, const Matrix& penalty, double rank_tolerance);

}  // namespace idem::detail::fit
