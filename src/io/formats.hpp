#pragma once

#include "io/array_file.hpp"

namespace idem::io {

/// Matrix entries in any order, counted from zero. Repeats add up.
struct Triplets {
  struct Entry {
    std::int32_t row, column;
    double value;
  };

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<Entry> entries;
  /// Each entry off the diagonal also stands for its mirror image, times this. 0 if it does not.
  int mirror_sign = 0;
  /// Every entry is given once, zeros included.
  bool dense = false;
};

std::vector<double> to_dense(const Path& path, const Triplets& matrix);

/// Where a slice lies among values in row-major order.
struct Runs {
  std::int64_t count, length, first, stride;

  std::int64_t start(std::int64_t run) const { return first + run * stride; }
};

Runs runs_of(const Shape& shape, const Slice& slice);

enum class Format { npy, matrix_market, csv };

Format format_of(const Path& path);

enum class Wanted { values, positions };

Triplets read_matrix_market(const Path& path, Wanted wanted = Wanted::values);
ArrayFile::Contents open_npy(const Path& path);
Array read_csv(const Path& path, Entries entries);

void write_matrix_market(std::ostream& out, std::int64_t rows, std::int64_t columns, const ProduceValues& produce);
void write_csv(std::ostream& out, std::int64_t columns, const ProduceValues& produce);
void write_npy(std::ostream& out, const Shape& shape, Precision precision, const ProduceValues& produce);
/// For a complex matrix whose columns follow, one after another.
void write_complex_npy_header(std::ostream& out, std::int64_t rows, std::int64_t columns, Precision precision);

}  // namespace idem::io
