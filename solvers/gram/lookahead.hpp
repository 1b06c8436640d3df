// Asks for a CPU's next panel, a few cache lines at a time, while the arithmetic of this one runs.
#pragma once

#include "gram/pass.hpp"

namespace idem::detail::gram {

class Lookahead {
 public:
  static constexpr int capacity = 4096;

  /// `lines` has room for `capacity`. Whatever exceeds that is wide enough for its arithmetic to dominate.
  explicit Lookahead(const char** lines) : lines_(lines) {}

  void clear() { done_ = count_ = 0; }

  /// `count` runs, `stride` apart, each of `length` elements that are `step` apart.
  template <class Scalar>
  void add(const Scalar* first, std::int64_t count, std::int64_t stride, std::int64_t length, std::int64_t step) {
    if (stride == length * step) length *= std::exchange(count, 1);
    const auto skip = max<std::int64_t>(1, line_bytes / sizeof(Scalar) / max<std::int64_t>(step, 1));
    for (std::int64_t run = 0; run < count; ++run) {
      for (std::int64_t k = 0; k < length && count_ < capacity; k += skip)
        lines_[count_++] = reinterpret_cast<const char*>(first + run * stride + k * step);
    }
  }

  template <class Scalar>
  void add(const StridedMatrix<const Scalar>& matrix, std::int64_t first_row, int rows, int first_column, int columns) {
    const Scalar* const first = &matrix(first_row, first_column);
    if (matrix.row_stride < matrix.column_stride)
      return add(first, columns, matrix.column_stride, rows, matrix.row_stride);
    add(first, rows, matrix.row_stride, columns, matrix.column_stride);
  }

  void spread_over(int calls) { pace_ = divide_up(count_, max(calls, 1)); }

  void advance() {
    for (const int end = min(done_ + pace_, count_); done_ < end; ++done_) __builtin_prefetch(lines_[done_], 0, 2);
  }

 private:
  static constexpr int line_bytes = 64;

  const char** lines_;
  int count_ = 0, done_ = 0, pace_ = 0;
};

}  // namespace idem::detail::gram
