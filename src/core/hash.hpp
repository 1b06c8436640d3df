#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace idem::detail {

/// Output number `index` of splitmix64 seeded with zero.
KOKKOS_INLINE_FUNCTION std::uint64_t hash(std::uint64_t index) {
  std::uint64_t z = (index + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
  return z ^ (z >> 31);
}

/// A number in [-1, 1) that looks random and is the same on every chip.
KOKKOS_INLINE_FUNCTION double hashed_uniform(std::uint64_t index) {
  return static_cast<double>(hash(index) >> 11) * 0x1p-52 - 1;
}

}  // namespace idem::detail
