#include "eigen/deflation.hpp"
#include "eigen/problems.hpp"
#include "eigen/secular.hpp"

#include <algorithm>

namespace idem::test {
namespace {

namespace eigen = detail::eigen;

/// The lanes of a vector finish at different steps, and a GPU's thread stops at its own.
template <class Scalar>
void expect_equal_roots(const EigenProblem& problem) {
  constexpr int capacity = 16;
  const int n = problem.order();
  std::vector<char> memory(eigen::Merge<Scalar>::bytes(capacity));
  const eigen::Merge<Scalar> merge(memory.data(), capacity, {0, n}, n);
  std::copy_n(problem.diagonal.begin(), n, merge.value());
  std::copy_n(problem.other.begin(), n, merge.z());
  const auto census = eigen::Deflation<Scalar>::run(detail::Solo{}, merge, std::abs(*problem.rho), 4);
  using Together = eigen::Owner<Scalar, true>;
  for (int k = 0; k < census.kept; k += Together::width) eigen::find_roots(Together{k}, merge, census);
  for (int k = 0; k < census.kept; ++k) {
    const eigen::Root<Scalar> together = merge.roots()[k];
    eigen::find_roots(eigen::Owner<Scalar, false>{k}, merge, census);
    ASSERT_EQ(merge.roots()[k].origin, together.origin);
    ASSERT_EQ(merge.roots()[k].offset, together.offset);
  }
}

TEST(RootOwners, AVectorsLanesGetTheBitsOfAThreadAlone) {
  Random random(65);
  for (int trial = 0; trial < 10'000 && !HasFailure(); ++trial) {
    // The second kind has a root so near the middle of its interval that the first step finds it.
    const EigenProblem problem = trial % 7 != 0
                                     ? awkward_rank_one(random, 2 + trial % 13, trial)
                                     : EigenProblem{random.uniforms(2), {1, 1 + 1e-6 * random.uniform()}, 1e7};
    expect_equal_roots<double>(problem);
    expect_equal_roots<float>(problem);
  }
}

}  // namespace
}  // namespace idem::test
