#include <idem/symmetric_eigensolver.hpp>

#include "eigen/dense_solver.hpp"

namespace idem {

template <class Scalar, class Exec>
struct SymmetricEigensolver<Scalar, Exec>::State : detail::eigen::DenseSolver<Scalar, Exec> {
  using detail::eigen::DenseSolver<Scalar, Exec>::DenseSolver;
};

template <class Scalar, class Exec>
SymmetricEigensolver<Scalar, Exec>::SymmetricEigensolver(const Exec& exec, std::int64_t n, const EigenOptions& options)
    : state_(std::make_unique<State>(exec, n, options)) {}

template <class Scalar, class Exec>
EigenResult<Exec> SymmetricEigensolver<Scalar, Exec>::solve(const Matrices& matrix, const Values& values,
                                                            const Vectors& vectors) {
  return state_->solve(matrix, values, vectors);
}

template <class Scalar, class Exec>
SymmetricEigensolver<Scalar, Exec>::SymmetricEigensolver(SymmetricEigensolver&&) noexcept = default;
template <class Scalar, class Exec>
SymmetricEigensolver<Scalar, Exec>& SymmetricEigensolver<Scalar, Exec>::operator=(SymmetricEigensolver&&) noexcept =
    default;
template <class Scalar, class Exec>
SymmetricEigensolver<Scalar, Exec>::~SymmetricEigensolver() = default;

IDEM_INSTANTIATE(class SymmetricEigensolver)

}  // namespace idem
