#pragma once

#include <idem/detail/csr.hpp>
#include <idem/linear_operator.hpp>

namespace idem {

/// A square `KokkosSparse::CrsMatrix` as an operator. Rows may be unsorted and may repeat a column. The operator shares
/// the matrix's Views: their values may change between solves, their pattern may not. On several ranks the matrix has
/// this rank's rows, with the columns numbered through the whole.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class CsrOperator : public LinearOperator<Scalar, Exec> {
 public:
  template <detail::CrsMatrixLike Matrix>
  CsrOperator(const Exec& exec, const Matrix& a, const Ranks& ranks = {})
      : CsrOperator(exec, detail::share_csr<Scalar, Exec>(a), ranks) {}

  CsrOperator(const Exec& exec, const detail::SharedCsr<Scalar>& a, const Ranks& ranks = {});
};

template <class Exec, detail::CrsMatrixLike Matrix>
CsrOperator(const Exec&, const Matrix&, const Ranks& = {})
    -> CsrOperator<std::remove_const_t<typename Matrix::value_type>, Exec>;

}  // namespace idem
