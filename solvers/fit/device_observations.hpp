// The passes over the rows.
#pragma once

#include <idem/gram_assembler.hpp>

#include "fit/device_algebra.hpp"
#include "fit/line_sums.hpp"
#include "fit/regression.hpp"

#include <algorithm>

namespace idem::detail::fit {

struct Rows {
  StridedMatrix<const double> x, y, weights;
};

/// Keeps r = factor·y − X·β, and W·r.
struct KeepResidual {
  StridedMatrix<const double> y, weights;
  double factor;
  double* residuals;
  Extended<>* weighted;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, const Extended<>& fitted) const {
    Extended<> residual{factor * y(row, 0), 0}, product;
    residual.add(-fitted.high, -fitted.low);
    residual = residual.balanced();
    product.add_product(weights.is_given ? weights(row, 0) : 1, residual);
    residuals[row] = residual.high;
    weighted[row] = product;
  }
};

struct CountWeights {
  StridedMatrix<const double> weights;
  double sign;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row, std::int64_t& count) const {
    count += static_cast<std::int64_t>(sign * weights(row, 0) > 0);
  }
};

template <class Exec>
class DeviceObservations final : public Observations {
 public:
  Rows rows = {};

  DeviceObservations(const Exec& exec, DeviceAlgebra<Exec>& algebra, std::int64_t n, int p, int responses,
                     const Ranks& ranks)
      : exec_(exec),
        ranks_(ranks),
        algebra_(algebra),
        p_(p),
        piece_rows_(static_cast<int>(std::clamp<std::int64_t>(n, 1, max(piece_entries / p / 256, 4) * 256))),
        piece_(allocate<Array<double, Exec>>(exec, "idem::LeastSquares::piece", std::int64_t{piece_rows_} * p)),
        residuals_(allocate<Array<double, Exec>>(exec, "idem::LeastSquares::residuals", n)),
        weighted_(allocate<Array<Extended<>, Exec>>(exec, "idem::LeastSquares::weighted", n)),
        beta_(allocate<Array<Extended<>, Exec>>(exec, "idem::LeastSquares::beta", p)),
        fold_columns_(exec, n, max(p, responses), ranks),
        gram_(exec, design_of(by_columns<const double>(piece_.data(), piece_rows_, p)),
              GramOptions{std::nullopt, true, false, n}, ranks) {
    algebra.allow_rows(piece_rows_, p);
  }

  Survey survey() override {
    const auto largest = [&](const StridedMatrix<const double>& matrix) {
      Vector values;
      for (const Extended<>& total : fold_columns_(matrix, Largest{})) values.push_back(total.high);
      return values;
    };
    if (!rows.weights.is_given) return {largest(rows.x), largest(rows.y), 1, total_of(ranks_, rows.x.rows), 0};
    return {largest(rows.x), largest(rows.y), largest(rows.weights).front(), count_weights(1), count_weights(-1)};
  }

  Matrix gram(const Matrix* basis) override {
    const double* const right = basis != nullptr ? algebra_.put(*basis, 0) : nullptr;
    const auto add_rows = [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t count = 0; first < last; first += count) {
        count = basis != nullptr ? min<std::int64_t>(piece_rows_, last - first) : last - first;
        StridedMatrix<const double> piece = part_of(rows.x, first, count);
        if (basis != nullptr) {
          algebra_.multiply(piece, right, p_, piece_.data());
          piece = by_columns<const double>(piece_.data(), count, p_);
        }
        gram_.add(design_of(piece), argument<const double>(part_of(rows.weights, first, count)));
      }
    };
    typename GramAssembler<double, Exec>::Outputs outputs;
    outputs.weighted = argument<double>(by_columns(algebra_.at(1), p_, p_));
    gram_.assemble_in_pieces(rows.x.rows, add_rows, outputs);
    return algebra_.get(1, p_, p_);
  }

  Residual residual(int response, double factor, const std::vector<Extended<>>& beta, const Vector& scales) override {
    copy_to_device(exec_, beta_.data(), beta.data(), beta.size());
    copy_to_device(exec_, algebra_.at(0), scales.data(), scales.size());
    StridedMatrix<const double> y = rows.y;
    y.data += response * y.column_stride;
    // Where β is zero, one column does for all.
    const bool is_zero = std::all_of(beta.begin(), beta.end(), [](const Extended<>& value) { return value.high == 0; });
    const StridedMatrix<const double> lines{rows.x.data, is_zero ? 1 : p_, rows.x.rows, rows.x.column_stride,
                                            rows.x.row_stride};
    fold_stretches("idem::LeastSquares::residuals", exec_, lines, {{0, lines.rows}, p_, nullptr}, nullptr,
                   Dot{beta_.data()}, KeepResidual{y, rows.weights, factor, residuals_.data(), weighted_.data()});
    const Dot with_weighted{weighted_.data()};
    const Extended<> squares =
        fold_columns_(by_columns<const double>(residuals_.data(), rows.x.rows, 1), with_weighted).front();
    return {fold_columns_(rows.x, with_weighted, algebra_.at(0)), squares.high + squares.low};
  }

 private:
  /// X·B goes to the Gram matrix in pieces that stay in a cache.
  static constexpr int piece_entries = runs_on_host<Exec> ? 1 << 20 : 1 << 22;

  template <class T>
  static MatrixArgument<T, Exec> argument(const StridedMatrix<T>& matrix) {
    MatrixArgument<T, Exec> wrapped;
    static_cast<StridedMatrix<T>&>(wrapped) = matrix;
    return wrapped;
  }

  static Design<double, Exec> design_of(const StridedMatrix<const double>& x) {
    std::vector<typename Design<double, Exec>::Channel> channels(1, absent);
    static_cast<StridedMatrix<const double>&>(channels.front()) = x;
    return Design<double, Exec>().add_block(channels);
  }

  static StridedMatrix<const double> part_of(StridedMatrix<const double> matrix, std::int64_t first,
                                             std::int64_t count) {
    if (!matrix.is_given) return matrix;
    matrix.data += first * matrix.row_stride;
    matrix.rows = count;
    return matrix;
  }

  std::int64_t count_weights(double sign) const {
    std::int64_t count = 0;
    Kokkos::parallel_reduce("idem::LeastSquares::count_weights", light_weight(IndexRange<Exec>(exec_, 0, rows.x.rows)),
                            CountWeights{rows.weights, sign}, count);
    return total_of(ranks_, count);
  }

  Exec exec_;
  Ranks ranks_;
  DeviceAlgebra<Exec>& algebra_;
  int p_, piece_rows_;
  Array<double, Exec> piece_, residuals_;
  Array<Extended<>, Exec> weighted_, beta_;
  ColumnFolder<Exec> fold_columns_;
  GramAssembler<double, Exec> gram_;
};

}  // namespace idem::detail::fit
