#include "sparse/region_merge.hpp"

#include <algorithm>
#include <map>

namespace idem::detail {

MergedRegions merge_regions(const Ranks& ranks, Range own, std::vector<RegionPair> pairs) {
  std::map<std::int64_t, std::int64_t> parents;
  const auto root = [&](std::int64_t region) {
    for (auto at = parents.try_emplace(region, region).first; at->second != region; at = parents.find(region))
      region = at->second = parents[at->second];
    return region;
  };
  const auto distinct_pairs = [&] {
    // Most repeats are neighbours, and are cheaper to drop than to sort.
    pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
    std::ranges::sort(pairs);
    pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
    return pairs;
  };
  for (const RegionPair& pair : ranks.gather(distinct_pairs)) {
    const std::int64_t a = root(pair.a), b = root(pair.b);
    parents[std::max(a, b)] = std::min(a, b);
  }

  MergedRegions merged;
  std::map<std::int64_t, int> numbers{{-1, -1}};
  for (const auto& [region, parent] : parents) {
    if (region == parent && region >= 0) numbers[region] = static_cast<int>(merged.shared++);
  }
  merged.count = merged.shared;
  for (std::int64_t region = own.first; region < own.last; ++region)
    merged.numbers.push_back(parents.contains(region) ? numbers[root(region)] : static_cast<int>(merged.count++));
  return merged;
}

}  // namespace idem::detail
