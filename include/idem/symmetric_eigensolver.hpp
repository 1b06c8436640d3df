#pragma once

#include <idem/eigen_result.hpp>

#include <memory>

namespace idem {

/// Eigenvalues and eigenvectors of dense symmetric matrices of order n. Only the lower triangle is read: the entries
/// (i, j) with i ≥ j.
///
/// Eigenvalues ascend. Eigenvector j is column j, and its entry of largest magnitude (the first, of several) is
/// positive. Each View may have a leading axis for the batch.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class SymmetricEigensolver {
 public:
  using Matrices = detail::BatchArgument<const Scalar, Exec, 2>;
  using Values = typename detail::EigenArguments<Scalar, Exec>::Values;
  using Vectors = typename detail::EigenArguments<Scalar, Exec>::Vectors;

  SymmetricEigensolver(const Exec& exec, std::int64_t n, const EigenOptions& options = {});

  /// `vectors` may be `matrix`, which is otherwise left alone. It has fenced the instance when it returns.
  EigenResult<Exec> solve(const Matrices& matrix, const Values& values, const Vectors& vectors = {});

  SymmetricEigensolver(SymmetricEigensolver&&) noexcept;
  SymmetricEigensolver& operator=(SymmetricEigensolver&&) noexcept;
  ~SymmetricEigensolver();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One call in place of a SymmetricEigensolver. It allocates.
template <class Exec, class Matrix, class Solver = SymmetricEigensolver<typename Matrix::non_const_value_type, Exec>>
EigenResult<Exec> eigh(const Exec& exec, const Matrix& matrix, const typename Solver::Values& values,
                       const typename Solver::Vectors& vectors = {}) {
  const typename Solver::Matrices input(matrix);
  const EigenOptions options{input.items, vectors.first.is_given};
  return Solver(exec, input.first.rows, options).solve(input, values, vectors);
}

}  // namespace idem
