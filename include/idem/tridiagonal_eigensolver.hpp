#pragma once

#include <idem/eigen_result.hpp>

#include <memory>

namespace idem {

/// Eigenvalues and eigenvectors of symmetric tridiagonal matrices of order n, by divide and conquer.
///
/// Eigenvalues ascend. Eigenvector j is column j, and its entry of largest magnitude (the first, of several) is
/// positive. Each View may have a leading axis for the batch.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class TridiagonalEigensolver {
 public:
  using Input = typename detail::EigenArguments<Scalar, Exec>::Input;
  using Values = typename detail::EigenArguments<Scalar, Exec>::Values;
  using Vectors = typename detail::EigenArguments<Scalar, Exec>::Vectors;

  TridiagonalEigensolver(const Exec& exec, std::int64_t n, const EigenOptions& options = {});

  /// The off-diagonal has n − 1 entries. `values` may be `diagonal`. It has fenced the instance when it returns.
  EigenResult<Exec> solve(const Input& diagonal, const Input& off_diagonal, const Values& values,
                          const Vectors& vectors = {});

  TridiagonalEigensolver(TridiagonalEigensolver&&) noexcept;
  TridiagonalEigensolver& operator=(TridiagonalEigensolver&&) noexcept;
  ~TridiagonalEigensolver();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One call in place of a TridiagonalEigensolver. It allocates.
template <class Exec, class Diagonal,
          class Solver = TridiagonalEigensolver<typename Diagonal::non_const_value_type, Exec>>
EigenResult<Exec> eigh_tridiagonal(const Exec& exec, const Diagonal& diagonal,
                                   const typename Solver::Input& off_diagonal, const typename Solver::Values& values,
                                   const typename Solver::Vectors& vectors = {}) {
  const typename Solver::Input input(diagonal);
  const EigenOptions options{input.items, vectors.first.is_given};
  return Solver(exec, input.first.rows, options).solve(input, off_diagonal, values, vectors);
}

}  // namespace idem
