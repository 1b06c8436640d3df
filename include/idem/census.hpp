#pragma once

#include <idem/kronecker.hpp>

#include <array>
#include <cstdint>

namespace idem {

/// Statistics of the Kronecker coefficients of S_n over unordered triples, for the slabs done so far.
struct Census {
  static constexpr int sizes = 96;

  int n = 0;
  /// For each slab.
  std::vector<bool> done;
  std::int64_t nonzero = 0;
  Int128 sum = 0, max = 0;
  /// The numbers i ≤ j ≤ k of the first triple of partitions that attains `max`.
  std::array<int, 3> max_at = {};
  /// How many coefficients have so many binary digits.
  std::array<std::int64_t, sizes> histogram = {};
  /// Σ g² over ordered triples, least significant word first.
  std::array<std::uint64_t, 3> squares = {};

  /// With no slab done.
  explicit Census(int order);

  bool operator==(const Census&) const = default;

  /// Throws if `other` is for another n, or has a slab in common.
  void merge(const Census& other);
  bool is_complete() const;
  /// Whether Σ g² = Σ z_ρ, as it must be in a complete census.
  bool passes_check() const;
  /// The share of a whole census's arithmetic that a slab takes.
  double share_of(int slab) const;
};

}  // namespace idem
