#include "spectrum/patterns.hpp"

#include <numbers>
#include <set>

namespace idem::test {
namespace {

std::vector<std::complex<long double>> roots_of(std::int64_t n) {
  std::vector<std::complex<long double>> roots(n);
  for (std::int64_t k = 0; k < n; ++k) roots[k] = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / n);
  return roots;
}

}  // namespace

io::SparseMatrix random_pattern(Random& random, std::int64_t rows, std::int64_t columns,
                                const std::function<std::int64_t(std::int64_t)>& length) {
  io::SparseMatrix a{rows, columns, {0}, {}, {}};
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t left = length(row); left > 0; --left)
      a.indices.push_back(static_cast<int>(random.below(columns)));
    a.offsets.push_back(std::ssize(a.indices));
  }
  a.values.resize(a.indices.size());
  return a;
}

io::SparseMatrix random_pattern(Random& random, std::int64_t rows, std::int64_t columns, std::int64_t mean_length) {
  return random_pattern(random, rows, columns, [&](std::int64_t) { return random.below(2 * mean_length + 1); });
}

DirectSum::DirectSum(const io::SparseMatrix& a)
    : rows_(a.rows), columns_(a.columns), row_roots_(roots_of(a.rows)), column_roots_(roots_of(a.columns)) {
  for (std::int64_t row = 0; row < a.rows; ++row) {
    for (const int column : std::set(a.indices.begin() + a.offsets[row], a.indices.begin() + a.offsets[row + 1]))
      entries_.emplace_back(row, column);
  }
}

Number DirectSum::operator()(std::int64_t u, std::int64_t v) const {
  u = u % rows_ + rows_;
  v = v % columns_ + columns_;
  std::complex<long double> sum = 0;
  for (const auto& [row, column] : entries_) sum += row_roots_[u * row % rows_] * column_roots_[v * column % columns_];
  return Number(sum);
}

double DirectSum::error_of(const Numbers& y) const {
  const std::int64_t count = rows_ * (columns_ / 2 + 1);
  if (std::ssize(y) != count) return INFINITY;
  const std::int64_t samples = std::min(count - 1, std::max<std::int64_t>(40, 400'000 / (entries() + 1)));
  Random random(1);
  double error = 0, size = 0;
  for (std::int64_t k = 0; k < samples; ++k) {
    const std::int64_t bin = samples == count - 1 || k < 4 ? count - 1 - k : 1 + random.below(count - 1);
    const Number exact = (*this)(bin % rows_, bin / rows_);
    error += std::norm(y[bin] - exact);
    size += std::norm(exact);
  }
  const auto total = static_cast<double>(entries());
  // By Parseval, the number of entries is a bin's mean square. A sample may miss the few bins that hold all the energy.
  size = std::max(size, total * static_cast<double>(samples)) + 1e-30;
  return std::max(std::sqrt(error / size), std::abs(y[0] - total) / (total + 1e-30));
}

}  // namespace idem::test
