#include "dense/products.hpp"
#include "support/emulated_gpu.hpp"

namespace idem::test {
namespace {

TEST(EmulatedGpu, ProductEqualsAScalarChain) {
  using Exec = Kokkos::DefaultHostExecutionSpace;
  const auto launch = [](const detail::League& league, const auto& kernel) { emulate(league, kernel); };
  expect_chains_in_teams<double, Exec, detail::SmallTeam, true>(launch);
}

}  // namespace
}  // namespace idem::test
