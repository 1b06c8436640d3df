#include "gram/stacked_rows.hpp"

#include <array>
#include <cfloat>
#include <cmath>

namespace idem::app {
namespace {

using Square = std::array<std::array<double, 8>, 8>;

/// The channel with the largest share of its diagonal entry left, unless all that is left is rounding.
int choose_pivot(const Square& rest, const Square& whole, int channels) {
  int pivot = -1;
  double best = 64 * DBL_EPSILON;
  for (int c = 0; c < channels; ++c) {
    if (whole[c][c] > 0 && rest[c][c] > best * whole[c][c]) best = rest[c][c] / whole[c][c], pivot = c;
  }
  return pivot;
}

bool is_rounding(const Square& rest, const Square& whole, int channels) {
  for (int k = 0; k < channels * channels; ++k) {
    const int c = k / channels, d = k % channels;
    if (!(std::abs(rest[c][d]) <= 1e-10 * std::sqrt(whole[c][c]) * std::sqrt(whole[d][d]))) return false;
  }
  return true;
}

}  // namespace

StackedRows::StackedRows(const GramJob& job) : job_(job) {
  if (job.channels == 1 || job.weights.empty()) return;
  design_ = job.design;
  response_ = job.response;
  weights_.resize(job.channels * job.rows);
  for (std::int64_t row = 0; row < job.rows; ++row) factor_row(row);
}

void StackedRows::factor_row(std::int64_t row) {
  const auto channels = static_cast<int>(job_.channels);
  Square whole{};
  const double* packed = &job_.weights[row * job_.packed()];
  for (int c = 0; c < channels; ++c) {
    for (int d = c; d < channels; ++d) whole[c][d] = whole[d][c] = *packed++;
  }
  Square rest = whole;
  for (int pivot = 0; (pivot = choose_pivot(rest, whole, channels)) >= 0;) {
    const std::array<double, 8> line = rest[pivot];
    weights_[pivot * job_.rows + row] = line[pivot];
    for (int c = 0; c < channels; ++c) {
      const double factor = line[c] / line[pivot];
      if (c != pivot && factor != 0) add_channel(row, pivot, c, factor);
      for (int d = 0; d < channels; ++d) rest[c][d] = d == pivot ? 0 : rest[c][d] - factor * line[d];
    }
  }
  if (!is_rounding(rest, whole, channels)) weights_[row] = -1;
}

void StackedRows::add_channel(std::int64_t row, std::int64_t to, std::int64_t from, double factor) {
  for (const auto& [values, width] : {std::pair{design_.data(), job_.columns}, {response_.data(), job_.responses}}) {
    for (std::int64_t j = 0; j < width; ++j)
      values[(to * job_.rows + row) * width + j] += factor * values[(from * job_.rows + row) * width + j];
  }
}

}  // namespace idem::app
