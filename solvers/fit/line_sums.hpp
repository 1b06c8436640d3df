// Folds each line of a matrix, row or column, into one extended number. A thread, or a lane of a vector, takes one
// stretch of one line; the stretches of a column are then folded in turn.
#pragma once

#include <idem/detail/matrix.hpp>

#include "core/algorithms.hpp"
#include "core/extended.hpp"
#include "ranks/relay.hpp"

namespace idem::detail::fit {

/// The largest magnitude, where NaN is the largest of all.
struct Largest {
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static void join(Extended<Real>& total, const Extended<Real>& part) {
    total.high =
        generate<Real>([&](int lane) { return larger_magnitude(lane_of(total.high, lane), lane_of(part.high, lane)); });
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION void take(Extended<Real>& total, Real entry, Real /*scale*/, std::int64_t /*k*/) const {
    join(total, Extended<Real>{entry, Real{}});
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

/// Some items of each line, in stretches of one length.
struct Stretches {
  Range items;
  std::int64_t length;
  /// For each line, the fold that a single stretch continues, or null.
  const Extended<>* so_far;

  std::int64_t count() const { return divide_up(items.size(), length); }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t start(std::int64_t number) const {
    return min(items.first + number * length, items.last);
  }
};

/// The lines are the columns of `lines`. `keep(stretch · lines + line, sum)` gets each result.
template <bool Vector, class Fold, class Keep>
struct FoldStretches {
  using Real = std::conditional_t<Vector, Simd<double>, double>;
  static constexpr int width = width_of<Real, double>;

  StridedMatrix<const double> lines;
  Stretches stretches;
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
    if (stretches.so_far != nullptr) {
      total.high = generate<Real>([&](int lane) { return stretches.so_far[line(lane)].high; });
      total.low = generate<Real>([&](int lane) { return stretches.so_far[line(lane)].low; });
    }
    const std::int64_t stretch = stretches.length, start = stretches.start(number), end = stretches.start(number + 1);
    if (width > 1 && count == width && lines.column_stride == 1) {
      for (std::int64_t k = start; k < end; ++k) {
        prefetch_on_host(&lines(k, first) + (stretch < lines.rows ? stretch * lines.row_stride : 32));
        fold.take(total, load<Real>(&lines(k, first)), scale, k);
      }
    } else {
      IDEM_DEVICE_UNROLL(8)
      for (std::int64_t k = start; k < end; ++k)
        fold.take(total, generate<Real>([&](int lane) { return lines(k, line(lane)); }), scale, k);
    }
    for (int lane = 0; lane < count; ++lane)
      keep(number * lines.columns + first + lane, Extended<>{lane_of(total.high, lane), lane_of(total.low, lane)});
  }
};

template <class Exec, class Fold, class Keep>
void fold_stretches(const char* label, const Exec& exec, const StridedMatrix<const double>& lines,
                    const Stretches& stretches, const double* scales, const Fold& fold, const Keep& keep) {
  const FoldStretches<runs_on_host<Exec>, Fold, Keep> kernel{lines, stretches, scales, fold, keep};
  for_each_index(label, exec, kernel.packs() * stretches.count(), kernel);
}

inline constexpr int stretch_rows = 64;

template <class Fold>
struct JoinParts {
  const Extended<>* from;
  Extended<>* to;
  Stretches stretches;
  std::int64_t lines;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t number = index / lines, line = index % lines, end = stretches.start(number + 1);
    Extended<> total;
    if (stretches.so_far != nullptr) total = stretches.so_far[line];
    IDEM_DEVICE_UNROLL(8)
    for (std::int64_t k = stretches.start(number); k < end; ++k) Fold::join(total, from[k * lines + line]);
    to[index] = total;
  }
};

/// The columns run through all ranks, and each gets their totals.
template <class Exec>
class ColumnFolder {
 public:
  ColumnFolder(const Exec& exec, std::int64_t rows, std::int64_t columns, Ranks ranks)
      : exec_(exec),
        ranks_(std::move(ranks)),
        parts_(allocate<Array<Extended<>, Exec>>(exec, "idem::LeastSquares::parts",
                                                 (rows / (stretch_rows - 1) + 32) * columns)) {}

  template <class Fold>
  std::vector<Extended<>> operator()(const StridedMatrix<const double>& matrix, const Fold& fold,
                                     const double* scales = nullptr) const {
    const char* const label = "idem::LeastSquares::fold_columns";
    const std::int64_t lines = matrix.columns;
    const std::vector<std::int64_t> starts = starts_of(ranks_, matrix.rows);
    if (starts.back() == 0 || lines == 0) return std::vector<Extended<>>(lines);
    Stage stage{{starts[ranks_.rank()], starts[ranks_.rank() + 1]}, starts.back(), nullptr, parts_.data()};
    stage = next(stage, lines, [&](const Stretches& stretches, Extended<>* to) {
      fold_stretches(label, exec_, matrix, stretches, scales, fold, KeepParts{to});
    });
    while (stage.total > 1) {
      stage = next(stage, lines, [&](const Stretches& stretches, Extended<>* to) {
        for_each_index(label, exec_, stretches.count() * lines, JoinParts<Fold>{stage.parts, to, stretches, lines});
      });
    }
    std::vector<Extended<>> totals(stage.own.size() * lines);
    copy_to_host(exec_, totals.data(), stage.parts, totals.size());
    return ranks_.gather([&] { return totals; });
  }

 private:
  /// This rank's run of the items that are left in each line.
  struct Stage {
    Range own;
    std::int64_t total;
    Extended<>*parts, *free;
  };

  /// A stretch's fold goes to the rank that has its end.
  template <class Launch>
  Stage next(const Stage& stage, std::int64_t lines, const Launch& launch) const {
    const Relay relay(stage.own, stage.total, stretch_rows);
    const std::int64_t head = relay.head().size();
    const Stretches started_here{{head, stage.own.size()}, stretch_rows, nullptr};
    Extended<>*const continued = stage.free, *const end = continued + (1 + started_here.count()) * lines;
    launch(started_here, continued + lines);
    relay.finish(
        [&](bool sends, bool receives) {
          std::vector<Extended<>> out(lines), in(lines);
          if (sends) copy_to_host(exec_, out.data(), end - lines, lines);
          pass_along(ranks_, sends ? out.data() : nullptr, receives ? in.data() : nullptr, lines * sizeof(Extended<>));
          if (receives) copy_to_device(exec_, continued, in.data(), lines);
        },
        [&] { launch(Stretches{{0, head}, stretch_rows, continued}, continued); });
    const auto ended_by = [&](std::int64_t item) {
      return item == stage.total ? divide_up(item, stretch_rows) : item / stretch_rows;
    };
    return {{ended_by(stage.own.first), ended_by(stage.own.last)},
            ended_by(stage.total),
            head > 0 ? continued : continued + lines,
            end};
  }

  Exec exec_;
  Ranks ranks_;
  Array<Extended<>, Exec> parts_;
};

}  // namespace idem::detail::fit
