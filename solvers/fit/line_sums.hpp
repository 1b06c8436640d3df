// Folds each line of a matrix, row or column, into one extended number. A thread, or a lane of a vector, takes one
// stretch of one line; the stretches of a column are then folded in turn.
#pragma once

#include <idem/detail/matrix.hpp>

#include "core/algorithms.hpp"
#include "core/extended.hpp"

namespace idem::detail::fit {

/// The largest magnitude, where NaN is the largest of all.
struct Largest {
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void join(Extended<Real>& total, const Extended<Real>& part) {
    total.high = part.high > total.high || !(part.high >= 0) ? part.high : total.high;
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void take(Extended<Real>& total, Real entry, Real /*scale*/, std::int64_t /*k*/) const {
    join(total, Extended<Real>{abs(entry), Real{}});
  }
};

/// The product with a vector.
struct Dot {
  const Extended<>* vector;

  KOKKOS_FORCEINLINE_FUNCTION static void join(Extended<>& total, const Extended<>& part) {
    total.add(part.high, part.low);
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void take(Extended<Real>& total, Real entry, Real scale, std::int64_t k) const {
    total.add_product(entry * scale, vector[k]);
  }
};

struct KeepParts {
  Extended<>* parts;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t place, const Extended<>& sum) const { parts[place] = sum; }
};

/// The lines are the columns of `lines`. `keep(stretch · lines + line, sum)` gets each result.
template <bool Vector, class Fold, class Keep>
struct FoldStretches {
  using Real = std::conditional_t<Vector, Simd<double>, double>;
  static constexpr int width = width_of<Real, double>;

  StridedMatrix<const double> lines;
  std::int64_t stretch;
  /// For each line, or null.
  const double* scales;
  Fold fold;
  Keep keep;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t packs() const { return divide_up(lines.columns, width); }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t number = index / packs(), first = (index - number * packs()) * width;
    const auto count = static_cast<int>(min<std::int64_t>(width, lines.columns - first));
    const auto line = [&](int lane) { return first + min(lane, count - 1); };
    const Real scale = generate<Real>([&](int lane) { return scales != nullptr ? scales[line(lane)] : 1.0; });
    Extended<Real> total;
    const std::int64_t end = min(lines.rows, (number + 1) * stretch);
    if (width > 1 && count == width && lines.column_stride == 1) {
      for (std::int64_t k = number * stretch; k < end; ++k) {
        prefetch_on_host(&lines(k, first) + (stretch < lines.rows ? stretch * lines.row_stride : 32));
        fold.take(total, load<Real>(&lines(k, first)), scale, k);
      }
    } else {
      IDEM_DEVICE_UNROLL(8)
      for (std::int64_t k = number * stretch; k < end; ++k)
        fold.take(total, generate<Real>([&](int lane) { return lines(k, line(lane)); }), scale, k);
    }
    for (int lane = 0; lane < count; ++lane)
      keep(number * lines.columns + first + lane, Extended<>{lane_of(total.high, lane), lane_of(total.low, lane)});
  }
};

template <class Exec, class Fold, class Keep>
void fold_stretches(const char* label, const Exec& exec, const StridedMatrix<const double>& lines, std::int64_t stretch,
                    const double* scales, const Fold& fold, const Keep& keep) {
  const FoldStretches<runs_on_host<Exec>, Fold, Keep> kernel{lines, stretch, scales, fold, keep};
  for_each_index(label, exec, kernel.packs() * divide_up(lines.rows, stretch), kernel);
}

inline constexpr int stretch_rows = 64;

template <class Fold>
struct JoinParts {
  const Extended<>* from;
  Extended<>* to;
  std::int64_t count, lines;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t first = index / lines * stretch_rows, line = index % lines;
    Extended<> total;
    IDEM_DEVICE_UNROLL(8)
    for (std::int64_t k = first; k < min(count, first + stretch_rows); ++k) Fold::join(total, from[k * lines + line]);
    to[index] = total;
  }
};

template <class Exec>
class ColumnFolder {
 public:
  ColumnFolder(const Exec& exec, std::int64_t rows, std::int64_t columns)
      : exec_(exec),
        parts_(allocate<Array<Extended<>, Exec>>(exec, "idem::LeastSquares::parts",
                                                 (rows / (stretch_rows - 1) + 16) * columns)) {}

  template <class Fold>
  std::vector<Extended<>> operator()(const StridedMatrix<const double>& matrix, const Fold& fold,
                                     const double* scales = nullptr) const {
    const char* const label = "idem::LeastSquares::fold_columns";
    std::vector<Extended<>> totals(matrix.columns);
    if (matrix.rows == 0 || matrix.columns == 0) return totals;
    Extended<>* parts = parts_.data();
    fold_stretches(label, exec_, matrix, stretch_rows, scales, fold, KeepParts{parts});
    for (std::int64_t count = divide_up(matrix.rows, stretch_rows); count > 1; count = divide_up(count, stretch_rows)) {
      const JoinParts<Fold> join{parts, parts + count * matrix.columns, count, matrix.columns};
      for_each_index(label, exec_, divide_up(count, stretch_rows) * matrix.columns, join);
      parts = join.to;
    }
    copy_to_host(exec_, totals.data(), parts, totals.size());
    return totals;
  }

 private:
  Exec exec_;
  Array<Extended<>, Exec> parts_;
};

}  // namespace idem::detail::fit
