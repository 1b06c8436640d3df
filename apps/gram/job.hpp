// What idem-gram is asked to do, and everything it reads from files for that.
#pragma once

#include <idem/io.hpp>

#include "params/schema.hpp"

#include <optional>

namespace idem::app {

struct GramSettings {
  std::filesystem::path design, weights, response, weighted_gram, structural_gram, moments;
  std::vector<std::int64_t> blocks, pair;
};

void bind(params::Schema& schema, GramSettings& settings);

struct GramJob {
  std::int64_t channels = 1, rows = 0, columns = 0, responses = 0;
  /// The blocks' widths.
  std::vector<std::int64_t> blocks;
  /// By channel, then row. The weights and the response may be empty.
  std::vector<double> design, weights, response;

  std::int64_t packed() const { return channels * (channels + 1) / 2; }
};

GramJob load(const GramSettings& settings);

}  // namespace idem::app
