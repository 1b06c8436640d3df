// Chooses the format, and converts between dense and sparse.
#include "io/formats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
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

Array to_dense(const Path& path, const Triplets& matrix) {
  require_memory(describe(path, matrix), 8.0 * static_cast<double>(matrix.rows * matrix.columns));
  Array array{{matrix.rows, matrix.columns}, std::vector<double>(matrix.rows * matrix.columns)};
  for_each_entry(matrix, [&](std::int64_t row, std::int64_t column, double value) {
    double& entry = array.values[row * matrix.columns + column];
    entry = matrix.dense ? value : entry + value;
  });
  return array;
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
    if (!std::is_sorted(row.begin(), row.end(), by_column)) std::stable_sort(row.begin(), row.end(), by_column);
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

void check_finite(const Path& path, const Array& array) {
  const auto found = std::find_if(array.values.begin(), array.values.end(), [](double x) { return !std::isfinite(x); });
  if (found == array.values.end()) return;
  const std::array names{"matrix ", "row ", "column "};
  std::string place;
  std::int64_t rest = found - array.values.begin();
  for (auto axis = std::ssize(array.shape); axis-- > 0; rest /= array.shape[axis]) {
    const std::int64_t name = axis + 3 - std::max<std::int64_t>(std::ssize(array.shape), 2);
    place = detail::concatenate(", ", names[std::max<std::int64_t>(name, 0)], rest % array.shape[axis] + 1, place);
  }
  fail(path, place.empty() ? "its one value" : place.substr(2) + " (counting from 1)", ": ", *found, " is not finite");
}

SparseMatrix read_rows(const Path& path, std::int64_t bytes_per_row, Wanted wanted) {
  const Triplets matrix =
      format_of(path) == Format::matrix_market ? read_matrix_market(path, wanted) : to_triplets(path, read_array(path));
  require_memory(describe(path, matrix), static_cast<double>(matrix.rows) * static_cast<double>(bytes_per_row));
  return compress(matrix);
}

}  // namespace

Format format_of(const Path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".npy") return Format::npy;
  if (extension == ".mtx") return Format::matrix_market;
  if (extension == ".csv") return Format::csv;
  fail(path, "the extension must be .npy, .mtx or .csv");
}

Array read_array(const Path& path, Entries entries,
                 const std::function<void(const std::vector<std::int64_t>&)>& check) {
  const Format format = format_of(path);
  Array array;
  if (format == Format::matrix_market) {
    const Triplets matrix = read_matrix_market(path);
    check({matrix.rows, matrix.columns});
    array = to_dense(path, matrix);
  } else {
    array = format == Format::csv ? read_csv(path, entries) : read_npy(path);
    check(array.shape);
  }
  if (entries == Entries::finite && format != Format::csv) check_finite(path, array);
  return array;
}

Array read_array(const Path& path, Entries entries) {
  return read_array(path, entries, [](const auto& /*shape*/) {});
}

SparseMatrix read_sparse(const Path& path, std::int64_t bytes_per_row) {
  return read_rows(path, bytes_per_row, Wanted::values);
}

SparseMatrix read_pattern(const Path& path, std::int64_t bytes_per_row) {
  return read_rows(path, bytes_per_row, Wanted::positions);
}

void write_array(const Path& path, const Array& array) {
  const Format format = format_of(path);
  const std::int64_t count =
      std::accumulate(array.shape.begin(), array.shape.end(), std::int64_t{1}, std::multiplies{});
  detail::require(count == std::ssize(array.values), "idem::io::write_array: the shape has ", count,
                  " entries but there are ", array.values.size(), " values");
  if (format != Format::npy && array.shape.size() > 2)
    fail(path, "an array with ", array.shape.size(), " axes needs .npy");
  const std::int64_t rows = array.shape.empty() ? 1 : array.shape[0];
  const std::int64_t columns = array.shape.size() == 2 ? array.shape[1] : 1;
  write_atomically(path, [&](std::ostream& out) {
    if (format == Format::npy) return write_npy(out, array);
    (format == Format::csv ? write_csv : write_matrix_market)(out, array, rows, columns);
  });
}

void check_array_output(const Path& path) {
  format_of(path);
  check_writable(path);
}

}  // namespace idem::io
