// Matrices of the model's order. They live on the host, and the O(p³) work on them is done by an execution space.
#pragma once

#include <cstdint>
#include <vector>

namespace idem::detail::fit {

inline constexpr int most_columns = 16384;

using Vector = std::vector<double>;

/// By columns.
struct Matrix {
  int rows = 0, columns = 0;
  Vector values;

  Matrix() = default;
  Matrix(int height, int width) : rows(height), columns(width), values(std::size_t{1} * height * width) {}

  static Matrix identity(int order);
  template <class Entry>
  static Matrix of(int height, int width, const Entry& entry) {
    Matrix matrix(height, width);
    for (int j = 0; j < width; ++j) {
      for (int i = 0; i < height; ++i) matrix(i, j) = entry(i, j);
    }
    return matrix;
  }

  double& operator()(int i, int j) { return values[std::size_t{1} * j * rows + i]; }
  double operator()(int i, int j) const { return values[std::size_t{1} * j * rows + i]; }

  bool is_finite() const;
  Vector diagonal() const;
  double squares_of_column(int j) const;
  /// Copies the lower triangle over the upper.
  void mirror();
  void append_column(const Matrix& from, int j, double factor = 1);
  /// Adds `factor` times `other`.
  void add(const Matrix& other, double factor = 1);
};

Matrix transposed(const Matrix& a);
Matrix with_rows_scaled(const Matrix& a, const Vector& scales);
/// diag(scales) · a · diag(scales).
Matrix congruent(const Matrix& a, const Vector& scales);
/// 1/√x, and zero where x is not positive.
Vector inverse_roots(const Vector& squares);

struct Spectrum {
  /// Ascending.
  Vector values;
  Matrix vectors;
};

class Algebra {
 public:
  virtual ~Algebra() = default;

  virtual Matrix product(const Matrix& a, const Matrix& b) = 0;
  /// From the lower triangle, which must be finite.
  virtual Spectrum spectrum(const Matrix& a) = 0;

  /// aᵀ·b
  Matrix inner(const Matrix& a, const Matrix& b) { return product(transposed(a), b); }
};

}  // namespace idem::detail::fit
