#include "cg/inputs.hpp"

#include "io/text.hpp"

#include <algorithm>
#include <cmath>

namespace idem::app {
namespace {

double entry(const io::SparseMatrix& a, std::int64_t row, std::int64_t column) {
  const auto last = a.indices.begin() + a.offsets[row + 1];
  const auto found = std::lower_bound(a.indices.begin() + a.offsets[row], last, column);
  return found != last && *found == column ? a.values[found - a.indices.begin()] : 0;
}

}  // namespace

io::SparseMatrix read_symmetric_matrix(const std::filesystem::path& path) {
  constexpr std::int64_t solver_bytes_per_row = 96;
  // Loose enough for a matrix assembled in float, or printed with six digits.
  constexpr double tolerance = 2e-5;
  io::SparseMatrix a = io::read_sparse(path, solver_bytes_per_row);
  if (a.rows != a.columns) io::fail(path, "the matrix must be square, but is ", a.rows, " by ", a.columns);
  for (std::int64_t i = 0; i < a.rows; ++i) {
    for (std::int64_t k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const std::int64_t j = a.indices[k];
      const double value = a.values[k], mirror = entry(a, j, i);
      if (value == mirror) continue;
      // What is left of a cancellation is small beside the diagonal, not beside itself.
      const double noise = 1e-7 * std::sqrt(std::abs(entry(a, i, i))) * std::sqrt(std::abs(entry(a, j, j)));
      if (std::abs(value - mirror) > tolerance * std::abs(value) + noise) {
        io::fail(path, "the matrix is not symmetric: entry (", i + 1, ", ", j + 1, ") is ", io::to_text(value),
                 " but (", j + 1, ", ", i + 1, ") is ", io::to_text(mirror));
      }
    }
  }
  return a;
}

bool is_easy_for_jacobi(const io::SparseMatrix& a) {
  if (a.rows < 256) return true;
  // With this dominance the condition number is under 100, and Jacobi's iterations cost less than AMG's set-up and
  // solve.
  for (std::int64_t i = 0; i < a.rows; ++i) {
    double magnitude = 0;
    for (std::int64_t k = a.offsets[i]; k < a.offsets[i + 1]; ++k) magnitude += std::abs(a.values[k]);
    if (magnitude > 1.98 * entry(a, i, i)) return false;
  }
  return true;
}

Vectors read_vectors(const std::filesystem::path& path, const io::Shape& grid_shape, const Ranks& ranks,
                     io::Entries entries) {
  io::ArrayFile file(path, entries);
  const io::Shape& shape = file.shape();
  if (shape == grid_shape) return {shape, 1, file.read(own_planes(shape, ranks)).values};
  const std::int64_t rows = own_rows(grid_shape, Ranks()).size();
  const Ranks::Range own = own_rows(grid_shape, ranks);
  if (rows != 1 && shape == io::Shape{1, rows}) return {{rows}, 1, file.read({1, own.first, own.last}).values};
  if (shape.empty() || shape.size() > 2)
    io::fail(path, "expected a vector, columns of vectors or the shape of the grid, but found another shape of ",
             shape.size(), " axes");
  if (shape[0] != rows) io::fail(path, "it has ", shape[0], " rows, but the matrix has ", rows);
  if (shape.size() == 2 && shape[1] == 0) io::fail(path, "it has no columns");
  return {shape, shape.size() == 2 ? shape[1] : 1, file.read({0, own.first, own.last}).values};
}

}  // namespace idem::app
