#include <idem/tridiagonal_eigensolver.hpp>

#include "eigen/divide_and_conquer.hpp"

namespace idem {

template <class Scalar, class Exec>
struct TridiagonalEigensolver<Scalar, Exec>::State : detail::eigen::DivideAndConquer<Scalar, Exec> {
  using detail::eigen::DivideAndConquer<Scalar, Exec>::DivideAndConquer;
};

template <class Scalar, class Exec>
TridiagonalEigensolver<Scalar, Exec>::TridiagonalEigensolver(const Exec& exec, std::int64_t n,
                                                             const EigenOptions& options)
    : state_(std::make_unique<State>(exec, n, options)) {}

template <class Scalar, class Exec>
EigenResult<Exec> TridiagonalEigensolver<Scalar, Exec>::solve(const Input& diagonal, const Input& off_diagonal,
                                                              const Values& values, const Vectors& vectors) {
  return state_->solve(diagonal, off_diagonal, values, vectors);
}

template <class Scalar, class Exec>
TridiagonalEigensolver<Scalar, Exec>::TridiagonalEigensolver(TridiagonalEigensolver&&) noexcept = default;
template <class Scalar, class Exec>
TridiagonalEigensolver<Scalar, Exec>& TridiagonalEigensolver<Scalar, Exec>::operator=(
    TridiagonalEigensolver&&) noexcept = default;
template <class Scalar, class Exec>
TridiagonalEigensolver<Scalar, Exec>::~TridiagonalEigensolver() = default;

IDEM_INSTANTIATE(class TridiagonalEigensolver)

}  // namespace idem
