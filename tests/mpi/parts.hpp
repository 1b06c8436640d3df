// Each rank compares what all ranks find together with what it finds alone.
#pragma once

#include <idem/mpi.hpp>

#include "cg/solve.hpp"

#include <algorithm>

namespace idem::test {

using Range = Ranks::Range;
using Exec = Kokkos::DefaultExecutionSpace;

inline Ranks world() { return mpi::ranks(MPI_COMM_WORLD); }

/// This rank's part under random cuts, which all ranks draw alike. Some parts are empty or tiny.
inline Range random_part(Random& random, const Ranks& ranks, std::int64_t count) {
  std::vector<std::int64_t> cuts{0, count};
  for (int k = 1; k < ranks.size(); ++k) {
    const bool is_near_the_last = random.below(4) == 0;
    cuts.push_back(is_near_the_last ? std::max<std::int64_t>(cuts.back() - random.below(3), 0)
                                    : random.below(count + 1));
  }
  std::ranges::sort(cuts);
  return {cuts[ranks.rank()], cuts[ranks.rank() + 1]};
}

template <class T>
std::vector<T> part_of(const std::vector<T>& values, Range part) {
  return {values.begin() + part.first, values.begin() + part.last};
}

/// With the whole solution.
template <class Scalar>
Outcome solve_together(ConjugateGradient<Scalar, Exec>& cg, const Ranks& ranks, Range rows, const Values& b) {
  Outcome outcome = solve_with(cg, part_of(b, rows));
  outcome.x = ranks.gather([&] { return outcome.x; });
  return outcome;
}

inline void expect_same(const Outcome& together, const Outcome& alone) {
  EXPECT_EQ(together.status, alone.status);
  EXPECT_EQ(together.iterations, alone.iterations);
  EXPECT_EQ(together.inconsistency, alone.inconsistency);
  EXPECT_EQ(together.fingerprint(), alone.fingerprint());
}

}  // namespace idem::test
