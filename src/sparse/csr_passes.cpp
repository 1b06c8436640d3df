#include "sparse/csr_passes.hpp"

#include "core/algorithms.hpp"

namespace idem::detail {

struct RowReport {
  std::int64_t first, last, column;
  bool offsets_fit, columns_fit;
};

template <class Scalar>
KOKKOS_INLINE_FUNCTION RowReport inspect_row(const Csr<Scalar>& a, std::int64_t columns, std::int64_t row) {
  RowReport report{a.offsets[row], a.offsets[row + 1], 0, false, true};
  report.offsets_fit = 0 <= report.first && report.first <= report.last && report.last <= a.entries;
  for (std::int64_t k = report.first; report.offsets_fit && report.columns_fit && k < report.last; ++k) {
    report.column = a.columns[k];
    report.columns_fit = 0 <= report.column && report.column < columns;
  }
  return report;
}

template <class Scalar, class Exec>
void CsrPasses<Scalar, Exec>::validate(const Exec& exec, const SharedCsr<Scalar>& shared, std::int64_t first_row,
                                       std::int64_t order) {
  const Csr<Scalar> a = shared;
  const bool may_be_a_part = a.rows == order && order < shared.column_count;
  require(shared.column_count == order, "idem: the matrix must be square, but is ", order, " by ", shared.column_count,
          may_be_a_part ? "; rows that are spread over ranks need CsrOperator(exec, rows, ranks), with Jacobi, since "
                          "algebraic multigrid runs on one rank"
                        : "");
  const char* const label = "idem::CsrOperator::validate";
  require(a.rows <= INT32_MAX, "idem: the matrix has ", a.rows, " rows; the limit is ", INT32_MAX);
  require(a.offsets.wide || a.entries <= INT32_MAX, "idem: ", a.entries, " entries need 64-bit offsets");
  const std::int64_t bad_row = find_first(
      label, exec, a.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const RowReport found = inspect_row(a, order, row);
        return !found.offsets_fit || !found.columns_fit;
      });
  if (bad_row == a.rows) return;
  const auto report = evaluate<RowReport>(label, exec, KOKKOS_LAMBDA() { return inspect_row(a, order, bad_row); });
  require(report.offsets_fit, "idem: row ", first_row + bad_row, " of the matrix runs from offset ", report.first,
          " to ", report.last, ", with ", a.entries, " entries in all");
  require(false, "idem: row ", first_row + bad_row, " of the matrix has column ", report.column, ", outside 0 to ",
          order - 1);
}

template <class Scalar, class Exec>
void CsrPasses<Scalar, Exec>::diagonal(const Exec& exec, const Csr<Scalar>& a, Scalar* out) {
  for_each_index(
      "idem::CsrOperator::diagonal", exec, a.rows, KOKKOS_LAMBDA(std::int64_t row) {
        Scalar sum = 0;
        const std::int64_t last = a.offsets[row + 1];
        for (std::int64_t k = a.offsets[row]; k < last; ++k) {
          if (a.columns[k] == row) sum += a.values[k];
        }
        out[row] = sum;
      });
}

IDEM_INSTANTIATE(struct CsrPasses)

}  // namespace idem::detail
