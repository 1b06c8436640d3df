// Patterns, and their spectra by the definition in long double.
#pragma once

#include "support/support.hpp"

#include <complex>

namespace idem::test {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

/// `length(row)` random columns in each row, unsorted and with repeats.
io::SparseMatrix random_pattern(Random& random, std::int64_t rows, std::int64_t columns,
                                const std::function<std::int64_t(std::int64_t)>& length);
io::SparseMatrix random_pattern(Random& random, std::int64_t rows, std::int64_t columns, std::int64_t mean_length);

class DirectSum {
 public:
  explicit DirectSum(const io::SparseMatrix& a);

  std::int64_t entries() const { return std::ssize(entries_); }
  Number operator()(std::int64_t u, std::int64_t v) const;

  /// The relative 2-norm error of a half spectrum by columns, over all bins or if there are many a sample. `Y[0, 0]` is
  /// so large that it would hide the others, so its error counts alone. The larger of the two is returned.
  double error_of(const Numbers& y) const;

 private:
  std::int64_t rows_, columns_;
  std::vector<std::pair<std::int64_t, std::int64_t>> entries_;
  std::vector<std::complex<long double>> row_roots_, column_roots_;
};

}  // namespace idem::test
