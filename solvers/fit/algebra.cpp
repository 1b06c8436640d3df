#include "fit/algebra.hpp"

#include <algorithm>
#include <cmath>

namespace idem::detail::fit {

Matrix Matrix::identity(int order) {
  return of(order, order, [](int i, int j) { return i == j ? 1 : 0; });
}

bool Matrix::is_finite() const {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

Vector Matrix::diagonal() const {
  return of(rows, 1, [&](int i, int) { return (*this)(i, i); }).values;
}

double Matrix::squares_of_column(int j) const {
  double sum = 0;
  for (int i = 0; i < rows; ++i) sum += (*this)(i, j) * (*this)(i, j);
  return sum;
}

void Matrix::mirror() {
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i < j; ++i) (*this)(i, j) = (*this)(j, i);
  }
}

void Matrix::append_column(const Matrix& from, int j, double factor) {
  for (int i = 0; i < rows; ++i) values.push_back(factor * from(i, j));
  ++columns;
}

void Matrix::add(const Matrix& other, double factor) {
  for (std::size_t k = 0; k < values.size(); ++k) values[k] += factor * other.values[k];
}

Matrix transposed(const Matrix& a) {
  return Matrix::of(a.columns, a.rows, [&](int i, int j) { return a(j, i); });
}

Matrix with_rows_scaled(const Matrix& a, const Vector& scales) {
  return Matrix::of(a.rows, a.columns, [&](int i, int j) { return scales[i] * a(i, j); });
}

Matrix congruent(const Matrix& a, const Vector& scales) {
  return Matrix::of(a.rows, a.columns, [&](int i, int j) { return scales[i] * a(i, j) * scales[j]; });
}

Vector inverse_roots(const Vector& squares) {
  Vector roots(squares.size());
  std::ranges::transform(squares, roots.begin(), [](double x) { return x > 0 ? 1 / std::sqrt(x) : 0; });
  return roots;
}

}  // namespace idem::detail::fit
