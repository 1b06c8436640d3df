#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>
#include <cstring>

namespace idem::detail {

/// Output number `index` of splitmix64 seeded with zero.
KOKKOS_INLINE_FUNCTION std::uint64_t hash(std::uint64_t index) {
  std::uint64_t z = (index + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
  return z ^ (z >> 31);
}

/// The sum of these over an array tells whether it has changed.
template <class Scalar>
KOKKOS_INLINE_FUNCTION std::uint64_t digest_term(const Scalar* values, std::int64_t k) {
  std::uint64_t bits = 0;
  memcpy(&bits, values + k, sizeof(Scalar));
  bits += k * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ bits >> 32) * 0xBF58476D1CE4E5B9ULL;
  return bits ^ bits >> 29;
}

/// A number in [-1, 1) that looks random and is the same on every chip.
KOKKOS_INLINE_FUNCTION double hashed_uniform(std::uint64_t index) {
  return static_cast<double>(hash(index) >> 11) * 0x1p-52 - 1;
}

}  // namespace idem::detail
