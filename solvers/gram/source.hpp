// Where a pass finds its rows: a table of columns on the device, and the same as whole matrices on the host.
#pragma once

#include "core/algorithms.hpp"
#include "gram/pass.hpp"

#include <algorithm>

namespace idem::detail::gram {

template <class Scalar, class Exec>
class Source {
 public:
  Source(const Exec& exec, const Plan& plan)
      : columns_(plan.columns() * plan.channels + packed_size(plan.channels)),
        table_(allocate<Array<Column<Scalar>, Exec>>(exec, "idem::GramAssembler::columns", columns_.size())) {}

  /// Waits for the instance unless the Views are those of the last call.
  void point_to(const Exec& exec, const Plan& plan, int model_channels, std::vector<Piece<Scalar>> pieces,
                const StridedMatrix<const Scalar>& weights) {
    if (is_set_ && pieces == pieces_ && weights == weights_) return;
    pieces_ = std::move(pieces);
    weights_ = weights;
    is_set_ = true;
    unsigned used = 0;
    for (const auto& [matrix, first_column, channel] : pieces_) {
      used |= 1U << channel;
      for (int j = 0; j < matrix.columns; ++j)
        columns_[table_place(plan.channels, first_column + j, channel)] = {&matrix(0, j), matrix.row_stride};
    }
    Column<Scalar>* const entries = &columns_[plan.columns() * plan.channels];
    for (int c = 0; c < model_channels; ++c) {
      for (int d = c; d < model_channels; ++d) {
        const bool is_read = weights.is_given && (used >> c & used >> d & 1) != 0;
        entries[packed_place(plan.channels, c, d)] = {
            is_read ? &weights(0, packed_place(model_channels, c, d)) : nullptr, weights.row_stride};
      }
    }
    copy_to_device(exec, table_.data(), columns_.data(), columns_.size());
    choose_order();
  }

  /// Sets the fields of `pass` that describe its input. Its rows must be set.
  void describe(Pass<Scalar>& pass) const {
    pass.table = table_.data();
    pass.pieces = pieces_.data();
    pass.pieces_end = pieces_.data() + pieces_.size();
    pass.weights = weights_;
    pass.runs_along_rows = runs_along_rows_;
    pass.comes_in_pairs = comes_in_pairs_ && !(runs_along_rows_ && (pass.first_row | pass.rows) % 2 != 0);
  }

  const Array<Column<Scalar>, Exec>& table() const { return table_; }

 private:
  void choose_order() {
    std::int64_t votes = 0;
    for (const auto& piece : pieces_) {
      const auto& matrix = piece.matrix;
      const bool along_rows = matrix.columns == 1 ? matrix.row_stride == 1 : matrix.row_stride < matrix.column_stride;
      votes += along_rows ? matrix.columns : -matrix.columns;
    }
    runs_along_rows_ = votes > 0;
    comes_in_pairs_ = std::all_of(pieces_.begin(), pieces_.end(), [&](const Piece<Scalar>& piece) {
      const auto& matrix = piece.matrix;
      if (reinterpret_cast<std::uintptr_t>(matrix.data) % (2 * sizeof(Scalar)) != 0) return false;
      if (runs_along_rows_) return matrix.row_stride == 1 && matrix.column_stride % 2 == 0;
      return matrix.column_stride == 1 && matrix.row_stride % 2 == 0 && matrix.columns % 2 == 0;
    });
  }

  std::vector<Piece<Scalar>> pieces_;
  StridedMatrix<const Scalar> weights_;
  std::vector<Column<Scalar>> columns_;
  Array<Column<Scalar>, Exec> table_;
  bool is_set_ = false, runs_along_rows_ = false, comes_in_pairs_ = false;
};

/// Copies `rows` rows between two tables of one shape. The second must point to memory that may be written.
template <class Scalar>
struct CopyRows {
  const Column<Scalar>*from, *to;
  std::int64_t from_row, to_row, rows;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const Column<Scalar> source = from[index / rows], target = to[index / rows];
    if (source.data == nullptr) return;
    const std::int64_t row = index % rows;
    const_cast<Scalar*>(target.data)[(to_row + row) * target.stride] = source.data[(from_row + row) * source.stride];
  }
};

}  // namespace idem::detail::gram
