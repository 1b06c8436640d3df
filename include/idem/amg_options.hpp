// What an AlgebraicMultigrid is asked for, and what it built. This header needs no Kokkos.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

namespace idem {

struct AmgOptions {
  /// The limit on both the block size and the number of near-null vectors.
  static constexpr std::int64_t widest_block = 16;

  /// The unknowns of one node, which are consecutive: 3 for elasticity in space.
  std::int64_t block_size = 1;
  /// Otherwise the cycle runs in float, unless the matrix is too badly scaled or conditioned for that.
  bool always_double = false;
};

struct AmgLevel {
  std::int64_t rows, entries;
  /// Of the prolongation from the next level.
  std::int64_t transfer_entries;
  /// The smoother's bound on the eigenvalues of D⁻¹A, or 0 if the level is solved exactly.
  double largest_eigenvalue;
};

struct AmgHierarchy {
  /// The finest first.
  std::vector<AmgLevel> levels;
  bool runs_in_double = false;
  /// How often it has been built anew, and how often new values were taken up on the same aggregates.
  std::int64_t builds = 0, refreshes = 0;

  /// The entries of all levels over those of the finest.
  double complexity() const;
};

/// A table of the levels.
std::ostream& operator<<(std::ostream& out, const AmgHierarchy& hierarchy);

}  // namespace idem
