// The Algebra of an execution space, and the way of small matrices to it and back.
#pragma once

#include <idem/symmetric_eigensolver.hpp>

#include "core/algorithms.hpp"
#include "dense/product.hpp"
#include "fit/algebra.hpp"

#include <optional>

namespace idem::detail::fit {

struct CopyMatrix {
  StridedMatrix<const double> from;
  StridedMatrix<double> to;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    to(k % to.rows, k / to.rows) = from(k % to.rows, k / to.rows);
  }
};

template <class T>
StridedMatrix<T> by_columns(T* data, std::int64_t rows, std::int64_t columns) {
  return {data, rows, columns, 1, rows, true};
}

template <class Exec>
class DeviceAlgebra final : public Algebra {
 public:
  /// For matrices of up to `order` by `columns`, or by `order` if that is more.
  DeviceAlgebra(const Exec& exec, int order, int columns = 0)
      : exec_(exec),
        each_(std::int64_t{order} * max(order, columns)),
        memory_(allocate<Array<double, Exec>>(exec, "idem::fit::matrices", 3 * each_)),
        multiplier_(exec, max(order, columns), max(order, columns)),
        solver_order_(order),
        solver_(exec, order) {}

  /// It stays there until the next call with this `place`, from 0 to 2. All other calls overwrite all places.
  double* put(const Matrix& a, int place) const {
    copy_to_device(exec_, at(place), a.values.data(), a.values.size());
    return at(place);
  }
  double* at(int place) const { return memory_.data() + place * each_; }
  Matrix get(int place, int rows, int columns) const {
    Matrix a(rows, columns);
    copy_to_host(exec_, a.values.data(), at(place), a.values.size());
    return a;
  }

  Matrix read_symmetric(const StridedMatrix<const double>& from) const {
    for_each_index("idem::fit::read", exec_, from.rows * from.rows,
                   CopyMatrix{from, by_columns(at(0), from.rows, from.rows)});
    Matrix a = get(0, static_cast<int>(from.rows), static_cast<int>(from.rows));
    a.mirror();
    return a;
  }

  void write(const Matrix& a, const StridedMatrix<double>& to) const {
    if (!to.is_given) return;
    for_each_index("idem::fit::write", exec_, to.rows * to.columns,
                   CopyMatrix{by_columns<const double>(put(a, 0), a.rows, a.columns), to});
    fence(exec_, "idem::fit::write");
  }

  /// Queues `to` = a·b.
  void multiply(const StridedMatrix<const double>& a, const double* b, int columns, double* to) const {
    const auto rows = static_cast<int>(a.rows), depth = static_cast<int>(a.columns);
    multiplier_.multiply(
        "idem::fit::product",
        Product<double, StoreTo<double>>{
            rows, columns, depth, {a.data, a.row_stride, a.column_stride}, {b, depth, 1}, {to, 1, rows}});
  }
  void allow_rows(int rows, int columns) { multiplier_ = {exec_, max(rows, columns), columns}; }

  Matrix product(const Matrix& a, const Matrix& b) override {
    multiply(by_columns<const double>(put(a, 0), a.rows, a.columns), put(b, 1), b.columns, at(2));
    return get(2, a.rows, b.columns);
  }

  Spectrum spectrum(const Matrix& a) override {
    if (a.rows != std::exchange(solver_order_, a.rows)) solver_ = {exec_, a.rows};
    const Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space> matrix(put(a, 0), a.rows, a.rows);
    solver_.solve(matrix, Array<double, Exec>(at(1), a.rows), matrix);
    return {get(1, a.rows, 1).values, get(0, a.rows, a.rows)};
  }

 private:
  Exec exec_;
  std::int64_t each_;
  Array<double, Exec> memory_;
  Multiplier<double, Exec> multiplier_;
  int solver_order_;
  SymmetricEigensolver<double, Exec> solver_;
};

}  // namespace idem::detail::fit
