// Joins the regions that ranks have found by themselves into those of the whole graph. It runs on the host, and sees
// only the regions that touch another rank.
#pragma once

#include "ranks/collectives.hpp"

#include <compare>

namespace idem::detail {

/// Two regions that an edge joins, numbered through all ranks, with -1 for the ground.
struct RegionPair {
  std::int64_t a, b;
  auto operator<=>(const RegionPair&) const = default;
};

struct MergedRegions {
  /// For each of this rank's regions its new number, or -1 if it is grounded.
  std::vector<int> numbers;
  /// Those that cross ranks come first, and have the same numbers on all.
  std::int64_t shared = 0, count = 0;
};

MergedRegions merge_regions(const Ranks& ranks, Range own, std::vector<RegionPair> pairs);

}  // namespace idem::detail
