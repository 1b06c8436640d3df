#pragma once

#include <idem/detail/csr.hpp>
#include <idem/linear_operator.hpp>

namespace idem {

/// A square `KokkosSparse::CrsMatrix` as an operator. Rows may be unsorted and may repeat a column. The operator shares
/// the matrix's Views: their values may change between solves, their pattern may not.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class CsrOperator : public LinearOperator<Scalar, Exec> {
 public:
  template <detail::CrsMatrixLike Matrix>
  CsrOperator(const Exec& exec, const Matrix& a) : CsrOperator(exec, detail::share_csr<Scalar, Exec>(a)) {}

  CsrOperator(const Exec& exec, const detail::SharedCsr<Scalar>& a);
};

template <class Exec, detail::CrsMatrixLike Matrix>
CsrOperator(const Exec&, const Matrix&) -> CsrOperator<std::remove_const_t<typename Matrix::value_type>, Exec>;

}  // namespace idem
