// What idem-gram is asked to do, and everything it reads from files for that.
#pragma once

#include <idem/io.hpp>
#include <idem/ranks.hpp>

#include "params/schema.hpp"

#include <optional>

namespace idem::app {

struct GramSettings {
  std::filesystem::path design, weights, response, weighted_gram, structural_gram, moments;
  std::filesystem::path penalty, basis, coefficients, standard_errors;
  std::vector<std::int64_t> blocks, pair;
  double rank_tolerance = 1e-12;

  bool fits() const { return !coefficients.empty() || !standard_errors.empty(); }
  bool names_a_gram() const { return !weighted_gram.empty() || !structural_gram.empty() || !moments.empty(); }
};

void bind(params::Schema& schema, GramSettings& settings);

struct GramJob {
  std::int64_t channels = 1, rows = 0, columns = 0, responses = 0;
  /// The blocks' widths.
  std::vector<std::int64_t> blocks;
  /// The rows that this rank has read.
  Ranks::Range held = {};
  /// By channel, then held row. All but the design may be empty.
  std::vector<double> design, weights, response, penalty;
  bool response_is_vector = false;

  std::int64_t packed() const { return channels * (channels + 1) / 2; }
};

GramJob load(const GramSettings& settings, const Ranks& ranks);

}  // namespace idem::app
