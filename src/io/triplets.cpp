// Turns matrix entries in any order into a dense array, or into compressed rows.
#include "io/formats.hpp"

#include <algorithm>
#include <numeric>

namespace idem::io {
namespace {

template <class Visit>
void for_each_entry(const Triplets& matrix, const Visit& visit) {
  for (const auto& [row, column, value] : matrix.entries) {
    visit(row, column, value);
    if (matrix.mirror_sign != 0 && row != column) visit(column, row, matrix.mirror_sign * value);
  }
}

std::string describe(const Path& path, const Triplets& matrix) {
  return detail::concatenate(path.string(), ": a matrix of ", matrix.rows, " by ", matrix.columns);
}

Triplets to_triplets(const Path& path, const Array& array) {
  if (array.shape.size() != 2) fail(path, "a matrix has 2 axes, but this array has ", array.shape.size());
  Triplets matrix{.rows = array.shape[0], .columns = array.shape[1], .entries = {}, .dense = true};
  if (std::max(matrix.rows, matrix.columns) > INT32_MAX)
    fail(path, "a matrix has at most ", INT32_MAX, " rows and columns");
  for (std::int64_t k = 0; k < std::ssize(array.values); ++k) {
    if (array.values[k] == 0) continue;
    matrix.entries.push_back({static_cast<std::int32_t>(k / matrix.columns),
                              static_cast<std::int32_t>(k % matrix.columns), array.values[k]});
  }
  return matrix;
}

/// Sorts each row, and adds up repeats in the order in which they came.
void merge_rows(SparseMatrix& a) {
  std::vector<std::pair<std::int32_t, double>> row;
  const auto by_column = [](const auto& x, const auto& y) { return x.first < y.first; };
  std::int64_t kept = 0;
  for (std::int64_t i = 0; i < a.rows; ++i) {
    row.clear();
    for (std::int64_t k = a.offsets[i]; k < a.offsets[i + 1]; ++k) row.emplace_back(a.indices[k], a.values[k]);
    if (!std::ranges::is_sorted(row, by_column)) std::ranges::stable_sort(row, by_column);
    a.offsets[i] = kept;
    for (const auto& [column, value] : row) {
      if (kept > a.offsets[i] && a.indices[kept - 1] == column) {
        a.values[kept - 1] += value;
      } else {
        a.indices[kept] = column;
        a.values[kept++] = value;
      }
    }
  }
  a.offsets.back() = kept;
  a.indices.resize(kept);
  a.values.resize(kept);
}

SparseMatrix compress(const Triplets& matrix) {
  SparseMatrix a{matrix.rows, matrix.columns, std::vector<std::int64_t>(matrix.rows + 1), {}, {}};
  const auto is_stored = [&](double value) { return !matrix.dense || value != 0; };
  for_each_entry(matrix,
                 [&](std::int64_t row, std::int32_t, double value) { a.offsets[row + 1] += is_stored(value) ? 1 : 0; });
  std::partial_sum(a.offsets.begin(), a.offsets.end(), a.offsets.begin());
  a.indices.resize(a.offsets.back());
  a.values.resize(a.offsets.back());
  std::vector<std::int64_t> next = a.offsets;
  for_each_entry(matrix, [&](std::int64_t row, std::int32_t column, double value) {
    if (!is_stored(value)) return;
    a.indices[next[row]] = column;
    a.values[next[row]++] = value;
  });
  merge_rows(a);
  return a;
}

SparseMatrix read_rows(const Path& path, std::int64_t bytes_per_row, Wanted wanted) {
  const Triplets matrix =
      format_of(path) == Format::matrix_market ? read_matrix_market(path, wanted) : to_triplets(path, read_array(path));
  require_memory(describe(path, matrix), static_cast<double>(matrix.rows) * static_cast<double>(bytes_per_row));
  return compress(matrix);
}

}  // namespace

std::vector<double> to_dense(const Path& path, const Triplets& matrix) {
  require_memory(describe(path, matrix), 8.0 * static_cast<double>(matrix.rows * matrix.columns));
  std::vector<double> values(matrix.rows * matrix.columns);
  for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    double& entry = values[row * matrix.columns + column];
    entry = matrix.dense ? value : entry + value;
  });
  return values;
}

SparseMatrix read_sparse(const Path& path, std::int64_t bytes_per_row) {
  return read_rows(path, bytes_per_row, Wanted::values);
}

SparseMatrix read_pattern(const Path& path, std::int64_t bytes_per_row) {
  return read_rows(path, bytes_per_row, Wanted::positions);
}

}  // namespace idem::io
