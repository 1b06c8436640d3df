// The levels as the cycle sees them: scaled to a unit diagonal, so that smoothing needs only products, and stored in
// `Real`.
#pragma once

#include "amg/level.hpp"
#include "sparse/operator_kernels.hpp"
#include "sparse/sliced_matrix.hpp"

#include <optional>

namespace idem::detail::amg {

template <class Real, class Exec>
struct CycleMatrix {
  SlicedMatrix<Real, Exec> sliced;
  /// The sliced matrix with its ragged rows, if it has any, read from `ragged_values`.
  SlicedView<Real> view;
  Real* ragged_values = nullptr;

  CycleMatrix(Workspace<Exec>& work, const Csr<double>& pattern, std::int64_t columns);
};

template <class Real, class Exec>
struct CycleLevel {
  CycleMatrix<Real, Exec> a;
  std::optional<CycleMatrix<Real, Exec>> prolongation = {}, restriction = {};
  /// The right-hand side, and two vectors that take turns as the iterate.
  Real *b = nullptr, *x = nullptr, *spare = nullptr;
  /// Of the smoother.
  int degree = 1;
  double largest_eigenvalue = 0;
  /// Set if the level is solved exactly.
  double* inverse = nullptr;
};

template <class Real, class Exec>
class Cycle {
 public:
  /// A level this small is solved exactly.
  static constexpr int most_bottom_rows = 200;

  /// Each of these takes up the values of a level that it has, or else adds the level.
  void set_matrix(Workspace<Exec>& work, std::size_t index, const Level& level, const Survey& survey);
  void set_transfers(Workspace<Exec>& work, std::size_t index, const Level& fine, const Level& coarse);

  /// Leaves z ≈ `root_of_result_factor()`² · A⁻¹ · scale · r in `result()`, and delivers scale · r · z.
  void run(const Exec& exec, const double* r, double scale, const ProductSink& sink) const;

  const Real* result() const { return levels_[0].x; }
  double root_of_result_factor() const { return normaliser_; }
  double largest_eigenvalue(std::size_t index) const { return levels_[index].largest_eigenvalue; }
  double least_bottom_quotient() const { return least_bottom_quotient_; }

 private:
  class Visit;

  std::vector<CycleLevel<Real, Exec>> levels_;
  /// The finest level's, times `normaliser_`.
  Real* scales_ = nullptr;
  double normaliser_ = 1, least_bottom_quotient_ = 1;
};

}  // namespace idem::detail::amg
