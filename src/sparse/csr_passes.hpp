// Passes over a user's CSR arrays that more than one operator needs.
#pragma once

#include <idem/detail/csr.hpp>

namespace idem::detail {

template <class Scalar, class Exec>
struct CsrPasses {
  /// Throws, naming the first bad row, unless every offset and column is in range. `shared` has the rows from
  /// `first_row` of a square matrix of `order`.
  static void validate(const Exec& exec, const SharedCsr<Scalar>& shared, std::int64_t first_row, std::int64_t order);
  static void validate(const Exec& exec, const SharedCsr<Scalar>& a) { validate(exec, a, 0, a.rows); }
  /// Repeated diagonal entries add up.
  static void diagonal(const Exec& exec, const Csr<Scalar>& a, Scalar* out);
};

}  // namespace idem::detail
