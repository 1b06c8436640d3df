#pragma once

#include "gram/job.hpp"

namespace idem::app {

/// A model of several channels as one of a single channel. With H = L·D·Lᵀ, a row's channels become Lᵀ times them, and
/// their weights D. An indefinite H gets a negative weight.
class StackedRows {
 public:
  explicit StackedRows(const GramJob& job);

  const std::vector<double>& design() const { return design_.empty() ? job_.design : design_; }
  const std::vector<double>& response() const { return response_.empty() ? job_.response : response_; }
  const std::vector<double>& weights() const { return weights_.empty() ? job_.weights : weights_; }

 private:
  void factor_row(std::int64_t row);
  void add_channel(std::int64_t row, std::int64_t to, std::int64_t from, double factor);

  const GramJob& job_;
  std::vector<double> design_, response_, weights_;
};

}  // namespace idem::app
