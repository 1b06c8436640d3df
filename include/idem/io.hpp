// Arrays and sparse matrices in files. The extension decides the format: .npy, .mtx or .csv.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace idem::io {

/// Its message names the file, the line where there is one, and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Precision { float64, float32 };

struct Array {
  std::vector<std::int64_t> shape;
  /// The last index runs fastest.
  std::vector<double> values;
  /// How a .npy file holds them.
  Precision precision = Precision::float64;
};

/// Compressed rows, each sorted by column and without repeats.
struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::int64_t> offsets;
  std::vector<std::int32_t> indices;
  std::vector<double> values;
};

/// Whether infinities and NaNs are data, or errors that name their row and column.
enum class Entries { any, finite };

Array read_array(const std::filesystem::path& path, Entries entries = Entries::any);

/// A matrix with so many rows that `bytes_per_row` for each would not fit in memory is refused before it is read.
SparseMatrix read_sparse(const std::filesystem::path& path, std::int64_t bytes_per_row = 16);

/// The same for a caller who wants only the positions. A Matrix Market file may then be complex or Hermitian, and a
/// symmetric one may hold both triangles. The values mean nothing.
SparseMatrix read_pattern(const std::filesystem::path& path, std::int64_t bytes_per_row = 16);

/// Every bit survives in each format. The file is replaced atomically, so a failure leaves the old one whole.
void write_array(const std::filesystem::path& path, const Array& array);

/// Throws what `write_array` would for an unknown extension or an unwritable place, so that a run can fail early.
void check_array_output(const std::filesystem::path& path);

}  // namespace idem::io
