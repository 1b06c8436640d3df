#pragma once

#include <idem/detail/csr.hpp>
#include <idem/linear_operator.hpp>

namespace idem {

/// Divides by the magnitude of a matrix's diagonal, and by one where that is zero. It is therefore always positive
/// definite, and a solve blames an indefinite matrix rather than its preconditioner.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class Jacobi : public LinearOperator<Scalar, Exec> {
 public:
  template <detail::CrsMatrixLike Matrix>
  Jacobi(const Exec& exec, const Matrix& a) : Jacobi(exec, detail::share_csr<Scalar, Exec>(a)) {}

  /// From the diagonal itself, for a matrix-free operator.
  template <class View>
    requires Kokkos::is_view<View>::value
  Jacobi(const Exec& exec, const View& diagonal)
      : Jacobi(exec, detail::strided<const Scalar, Exec>(diagonal), std::make_shared<const View>(diagonal)) {}

  /// From one of Idem's own operators.
  Jacobi(const Exec& exec, const LinearOperator<Scalar, Exec>& a);
  Jacobi(const Exec& exec, const detail::SharedCsr<Scalar>& a);

 private:
  Jacobi(const Exec& exec, detail::Strided<const Scalar> diagonal, std::shared_ptr<const void> owner);
};

template <class Exec, class Source>
Jacobi(const Exec&, const Source&) -> Jacobi<std::remove_const_t<typename Source::value_type>, Exec>;

}  // namespace idem
