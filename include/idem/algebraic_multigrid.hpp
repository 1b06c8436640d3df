#pragma once

#include <idem/amg_options.hpp>
#include <idem/detail/csr.hpp>
#include <idem/detail/matrix.hpp>
#include <idem/linear_operator.hpp>

namespace idem {

/// One cycle of smoothed aggregation for a symmetric positive definite or semidefinite `KokkosSparse::CrsMatrix` of
/// doubles. It shares the matrix's Views, and each solve takes up new values in them.
template <class Exec = Kokkos::DefaultExecutionSpace>
class AlgebraicMultigrid : public LinearOperator<double, Exec> {
 public:
  /// A vector, or one in each column. They are copied.
  using NearNullSpace = detail::MatrixArgument<const double, Exec>;

  template <detail::CrsMatrixLike Matrix>
  AlgebraicMultigrid(const Exec& exec, const Matrix& a, const AmgOptions& options = {},
                     const NearNullSpace& near_null_space = {})
      : AlgebraicMultigrid(exec, detail::share_csr<double, Exec>(a), options, near_null_space) {}

  AlgebraicMultigrid(const Exec& exec, const detail::SharedCsr<double>& a, const AmgOptions& options,
                     const NearNullSpace& near_null_space);

  /// Chooses new aggregates, as a new object would. `refresh` does so only when the strong couplings have moved.
  void rebuild() const;

  AmgHierarchy hierarchy() const;
};

template <class Exec, class Matrix, class View>
AlgebraicMultigrid(const Exec&, const Matrix&, const AmgOptions&, const View&) -> AlgebraicMultigrid<Exec>;

}  // namespace idem
