// Calls that all ranks make. Each first meets any rank that has failed inside `Ranks::together`, and then throws. Only
// the passes of an iteration, which cannot fail, use the transport without that.
#pragma once

#include <idem/order_free_sum.hpp>
#include <idem/ranks.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>

namespace idem::detail {

using Range = Ranks::Range;

inline void meet(const Ranks& ranks) {
  ranks.together([] {});
}

/// Returns `work()`, which may throw on some ranks alone.
template <class Work>
auto made_together(const Ranks& ranks, const Work& work) {
  std::optional<decltype(work())> result;
  ranks.together([&] { result.emplace(work()); });
  return std::move(result).value();
}

template <class T>
std::vector<T> each_ranks(const Ranks& ranks, const T& own) {
  return ranks.gather([&] { return std::vector<T>(1, own); });
}

/// Of plain data without padding.
template <class T>
bool is_same_everywhere(const Ranks& ranks, const T& own) {
  using Bytes = std::array<char, sizeof(T)>;
  const auto all = each_ranks(ranks, std::bit_cast<Bytes>(own));
  return std::count(all.begin(), all.end(), all.front()) == ranks.size();
}

/// Where each rank's items start, and then their total.
inline std::vector<std::int64_t> starts_of(const Ranks& ranks, std::int64_t own_items) {
  std::vector<std::int64_t> starts = each_ranks(ranks, own_items);
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::int64_t{0});
  return starts;
}

/// Of integers or order-free accumulators.
template <class T>
void add_across(const Ranks& ranks, std::vector<T>& values) {
  if (ranks.size() == 1) return;
  meet(ranks);
  ranks.transport().add(values.data(), std::ssize(values));
}

inline std::int64_t total_of(const Ranks& ranks, std::int64_t own) {
  std::vector<std::int64_t> values(1, own);
  add_across(ranks, values);
  return values.front();
}

inline std::int64_t greatest(const Ranks& ranks, std::int64_t own) {
  if (ranks.size() == 1) return own;
  meet(ranks);
  ranks.transport().raise(&own, 1);
  return own;
}

inline bool on_any(const Ranks& ranks, bool own) { return greatest(ranks, own ? 1 : 0) != 0; }

inline Letters deal(const Ranks& ranks, const Letters& letters) {
  if (ranks.size() == 1) return letters;
  meet(ranks);
  return ranks.transport().deal(letters);
}

/// Sends each item, which is whole words of plain data, to `rank_of(item)`. Returns those that come here.
template <class Item, class RankOf>
std::vector<Item> deal(const Ranks& ranks, const std::vector<Item>& items, const RankOf& rank_of) {
  using Words = std::array<std::int64_t, sizeof(Item) / sizeof(std::int64_t)>;
  Letters letters(ranks.size());
  for (const Item& item : items) {
    for (const std::int64_t word : std::bit_cast<Words>(item)) letters[rank_of(item)].push_back(word);
  }
  std::vector<Item> received;
  for (const auto& letter : deal(ranks, letters)) {
    for (std::size_t k = 0; k < letter.size(); k += Words().size())
      std::memcpy(&received.emplace_back(), &letter[k], sizeof(Item));
  }
  return received;
}

}  // namespace idem::detail
