// A basis B makes the scaled design X·B orthonormal. It comes from the Gram matrix's eigenvectors; where that matrix is
// too ill conditioned to give it, the Gram matrix of X·B corrects it. That is as accurate as a singular value
// decomposition of X, because X·B is formed from the rows. Then β += B·Bᵀ·XᵀW·(y − X·β), in extended precision.
#include "fit/regression.hpp"

#include <idem/detail/exponent.hpp>

#include <algorithm>
#include <cfloat>
#include <optional>

namespace idem::detail::fit {
namespace {

/// A Gram matrix within this condition number gives a basis that is orthonormal to about 1e-13.
constexpr double good_condition = 1024;

double largest_of(const Vector& values) {
  double largest = 0;
  for (const double value : values) largest = std::isnan(value) ? value : max(largest, abs(value));
  return largest;
}

/// R with RᵀR = `penalty`, so that the penalty becomes more rows. Nothing if it is indefinite.
std::optional<Matrix> root_of(Algebra& algebra, const Matrix& penalty) {
  Vector scales = inverse_roots(penalty.diagonal());
  for (int j = 0; j < penalty.rows; ++j) {
    const auto column = penalty.values.begin() + std::ptrdiff_t{j} * penalty.rows;
    if (scales[j] == 0 && largest_of({column, column + penalty.rows}) > 0) return std::nullopt;
  }
  const Matrix scaled = congruent(penalty, scales);
  if (!scaled.is_finite()) return std::nullopt;
  const Spectrum spectrum = algebra.spectrum(scaled);
  if (spectrum.values.front() < -1e-10 * spectrum.values.back()) return std::nullopt;
  const double noise = 4 * std::sqrt(penalty.rows) * DBL_EPSILON * spectrum.values.back();
  return Matrix::of(penalty.rows, penalty.rows, [&](int k, int j) {
    return spectrum.values[k] > noise && scales[j] > 0
               ? std::sqrt(spectrum.values[k]) * spectrum.vectors(j, k) / scales[j]
               : 0;
  });
}

/// Works on X·diag(powers), whose entries are near one however large the user's are.
class Regression {
  using Coefficients = std::vector<Extended<>>;

 public:
  Regression(Algebra& algebra, Observations& observations, const Observations::Survey& survey, const Matrix& root)
      : algebra_(algebra), observations_(observations), survey_(survey), p_(static_cast<int>(survey.columns.size())) {
    const Matrix by_coefficient = transposed(root);
    for (int j = 0; j < p_; ++j) {
      const double in_penalty = largest_of(Matrix::of(root.rows, 1, [&](int k, int) { return root(k, j); }).values);
      powers_.push_back(power_for(survey.columns[j], in_penalty));
    }
    root_ = transposed(with_rows_scaled(by_coefficient, powers_));
  }

  void find_basis(double tolerance, FitResult& result) {
    const Matrix gram = first_gram();
    lengths_ = inverse_roots(gram.diagonal());
    const Spectrum first = algebra_.spectrum(congruent(gram, lengths_));
    const double floor = tolerance * max(first.values.back(), 1.0);
    basis_ = whitened(first, floor);
    result.rank = p_;
    result.gram_passes = 1;
    if (first.values.front() > max(floor, first.values.back() / good_condition)) return;

    // Directions under the floor now show their squared singular value over it.
    const Spectrum second = algebra_.spectrum(gram_in_basis());
    const auto lost = static_cast<int>(std::ranges::upper_bound(second.values, tolerance) - second.values.begin());
    const Matrix null = algebra_.product(
        basis_, Matrix::of(p_, lost, [&](int i, int j) { return second.vectors(i, j) * std::sqrt(floor); }));
    basis_ = algebra_.product(basis_, whitened(second, tolerance, lost));
    result.rank = p_ - lost;
    result.gram_passes = 2;
    if (second.values.front() > max(tolerance, 1 / good_condition)) return;

    // The null vectors are orthonormal only to about 1e-8.
    for (int round = 0; round < 2; ++round) basis_.add(algebra_.product(null, algebra_.inner(null, basis_)), -1);
    Matrix last = gram_in_basis();
    for (int j = 0; j < lost; ++j) last(j, j) = 1;
    basis_ = algebra_.product(basis_, whitened(algebra_.spectrum(last), tolerance));
    result.gram_passes = 3;
  }

  /// What the penalty takes from the trace of the hat matrix.
  double shrinkage() const {
    const Matrix rows = algebra_.product(root_, with_rows_scaled(basis_, lengths_));
    double sum = 0;
    for (int j = 0; j < p_; ++j) sum += rows.squares_of_column(j);
    return sum;
  }

  FitStatus solve(int response, Fit& fit) const {
    const double factor = power_for(survey_.responses[response], 0);
    Coefficients beta(p_);
    const std::optional<double> squares = refine(response, factor, beta);
    const double freedom = fit.result.residual_degrees_of_freedom;
    const double variance = freedom > 1e-9 ? squares.value_or(0) / freedom : NAN;
    const Matrix by_coefficient = transposed(basis_);
    for (int j = 0; j < p_; ++j) {
      const int exponent = exponent_of(powers_[j]) - exponent_of(factor);
      fit.coefficients(j, response) = ldexp(beta[j].high, exponent) + 0.0;
      fit.standard_errors(j, response) =
          ldexp(lengths_[j] * std::sqrt(variance * by_coefficient.squares_of_column(j)), exponent);
    }
    fit.result.residual_sums_of_squares.push_back(squares.value_or(0) / factor / factor);
    if (!fit.coefficients.is_finite()) return FitStatus::overflow;
    return squares ? FitStatus::success : FitStatus::stagnation;
  }

 private:
  double power_for(double largest, double in_penalty) const {
    const int in_rows = exponent_of(largest) + exponent_of(survey_.weight) / 2;
    if (largest == 0 || survey_.weight == 0) return in_penalty > 0 ? normalising_scale(in_penalty) : 1;
    return power_of_two<double>(-max(in_rows, exponent_of(in_penalty)));
  }

  /// Eigenvectors from number `first` on, over the roots of their values. The columns before are zero.
  Matrix whitened(const Spectrum& spectrum, double floor, int first = 0) const {
    return Matrix::of(p_, p_, [&](int i, int j) {
      return j < first ? 0 : spectrum.vectors(i, j) / std::sqrt(max(spectrum.values[j], floor));
    });
  }

  Matrix first_gram() const {
    const auto is_moderate = [](double x) { return std::abs(exponent_of(x)) < 150; };
    Matrix gram;
    if (std::ranges::all_of(powers_, is_moderate) && is_moderate(survey_.weight)) {
      gram = congruent(observations_.gram(nullptr), powers_);
    } else {
      const Matrix powers = with_rows_scaled(Matrix::identity(p_), powers_);
      gram = observations_.gram(&powers);
    }
    if (root_.rows > 0) gram.add(algebra_.inner(root_, root_));
    return gram;
  }

  Matrix gram_in_basis() const {
    const Matrix scaled = with_rows_scaled(basis_, lengths_), whole = with_rows_scaled(scaled, powers_);
    Matrix gram = observations_.gram(&whole);
    if (root_.rows == 0) return gram;
    const Matrix rows = algebra_.product(root_, scaled);
    gram.add(algebra_.inner(rows, rows));
    return gram;
  }

  /// Half the descent direction at `beta`, in equilibrated coordinates, and the rows' sum of squares.
  std::pair<Vector, double> gradient(int response, double factor, const Coefficients& beta) const {
    Coefficients unscaled(p_);
    for (int j = 0; j < p_; ++j) unscaled[j] = {powers_[j] * beta[j].high, powers_[j] * beta[j].low};
    auto [sums, squares] = observations_.residual(response, factor, unscaled, powers_);
    for (int k = 0; k < root_.rows; ++k) {
      Extended<> row;
      for (int j = 0; j < p_; ++j) row.add_product(-root_(k, j), beta[j]);
      for (int j = 0; j < p_; ++j) sums[j].add_product(root_(k, j), row.balanced());
    }
    Vector rounded(p_);
    for (int j = 0; j < p_; ++j) rounded[j] = (sums[j].high + sums[j].low) * lengths_[j];
    return {rounded, squares};
  }

  /// B·Bᵀ·descent, and by how much that step lowers the objective.
  std::pair<Vector, double> step_along(const Vector& descent) const {
    Vector step(p_);
    double gain = 0;
    for (int k = 0; k < p_; ++k) {
      double along = 0;
      for (int j = 0; j < p_; ++j) along += basis_(j, k) * descent[j];
      for (int j = 0; j < p_; ++j) step[j] += basis_(j, k) * along;
      gain += along * along;
    }
    return {step, gain};
  }

  /// Returns the sum of squares, unless the steps stop shrinking while they still matter.
  std::optional<double> refine(int response, double factor, Coefficients& beta) const {
    const double least_contraction = DBL_EPSILON * p_ * largest_of(basis_.values);
    double previous = INFINITY, response_length = 0;
    for (int round = 0; round < 40; ++round) {
      const auto [descent, squares] = gradient(response, factor, beta);
      if (round == 0) response_length = std::sqrt(squares);
      const auto [step, gain] = step_along(descent);
      double size = 0, smallest = INFINITY;
      for (int j = 0; j < p_; ++j) {
        beta[j].add(lengths_[j] * step[j], 0);
        beta[j] = beta[j].balanced();
        if (lengths_[j] == 0) continue;
        size = max(size, abs(beta[j].high) / lengths_[j]);
        smallest = min(smallest, abs(beta[j].high) / lengths_[j]);
      }
      const double change = largest_of(step), contraction = max(change / previous, least_contraction);
      const double left = root_.rows > 0 ? squares : max(squares - gain, 0.0);
      const double unseen = DBL_EPSILON * std::clamp(smallest, DBL_EPSILON * size, size / 1024);
      if (change == 0 || (round > 0 && change * contraction <= unseen)) return left;
      if (round > 2 && !(contraction < 0.5)) {
        if (std::sqrt(gain) <= 16 * DBL_EPSILON * p_ * (size + response_length)) return left;
        break;
      }
      previous = change;
    }
    return std::nullopt;
  }

  Algebra& algebra_;
  Observations& observations_;
  const Observations::Survey& survey_;
  int p_;
  /// Powers of two, and then the inverse lengths of the columns so scaled. The basis is in units of both.
  Vector powers_, lengths_;
  Matrix root_, basis_;
};

FitStatus run(Algebra& algebra, Observations& observations, const Observations::Survey& survey, const Matrix& penalty,
              double rank_tolerance, Fit& fit) {
  if (!is_finite(largest_of({largest_of(survey.columns), largest_of(survey.responses), survey.weight})) ||
      !penalty.is_finite())
    return FitStatus::non_finite;
  if (survey.negative_weights > 0) return FitStatus::negative_weight;
  const std::optional<Matrix> root = penalty.rows > 0 ? root_of(algebra, penalty) : Matrix(0, fit.coefficients.rows);
  if (!root) return FitStatus::indefinite_penalty;
  Regression regression(algebra, observations, survey, *root);
  regression.find_basis(rank_tolerance, fit.result);
  fit.result.residual_degrees_of_freedom =
      static_cast<double>(survey.positive_weights - fit.result.rank) + (penalty.rows > 0 ? regression.shrinkage() : 0);
  FitStatus status = FitStatus::success;
  for (int response = 0; response < fit.coefficients.columns && status == FitStatus::success; ++response)
    status = regression.solve(response, fit);
  return status;
}

}  // namespace

Fit fit_model(Algebra& algebra, Observations& observations, const Matrix& penalty, double rank_tolerance) {
  const Observations::Survey survey = observations.survey();
  const auto p = static_cast<int>(survey.columns.size()), responses = static_cast<int>(survey.responses.size());
  Fit fit{{}, {p, responses}, {p, responses}};
  fit.result.status = run(algebra, observations, survey, penalty, rank_tolerance, fit);
  if (fit.result.succeeded()) return fit;
  fit.result.residual_sums_of_squares.assign(responses, NAN);
  fit.coefficients = fit.standard_errors = Matrix::of(p, responses, [](int, int) { return NAN; });
  return fit;
}

}  // namespace idem::detail::fit
