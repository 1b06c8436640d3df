#pragma once

#include "params/schema.hpp"

namespace idem::app {

struct KroneckerSettings {
  std::int64_t n = 0;
  std::vector<std::int64_t> lambda, mu, nu, slabs;
  std::filesystem::path table, characters, partitions, checkpoint;
  std::vector<std::filesystem::path> merge;
  double checkpoint_interval = 30;

  bool is_query() const { return !lambda.empty() || !mu.empty() || !nu.empty(); }
  /// Exports alone do not start one.
  bool wants_census() const {
    return (characters.empty() && partitions.empty()) || !table.empty() || !checkpoint.empty() || !slabs.empty() ||
           !merge.empty();
  }
};

void bind(params::Schema& schema, KroneckerSettings& settings);
/// Throws if they contradict each other, or an output cannot be written.
void check(const KroneckerSettings& settings);

}  // namespace idem::app
