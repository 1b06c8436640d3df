#include "dense/products.hpp"
#include "support/tools.hpp"

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(TileProduct);

template <class Scalar, class Exec>
void expect_chains(int rows, int columns, int depth, int layout, int items = 1) {
  const RandomProducts<Scalar, Exec> products(rows, columns, depth, layout, items);
  const detail::Multiplier<Scalar, Exec> multiplier(Exec(), rows, columns);
  expect_no_allocation_and_labelled_kernels(
      [&] { multiplier.multiply_batch("idem::test::product", items, rows, columns, products.describe); });
  products.expect_chains();
}

TYPED_TEST(TileProduct, EqualsAScalarChainInEveryLayout) {
  Random random(41);
  for (int trial = 0; trial < 24; ++trial) {
    // Even sizes let a GPU copy pairs.
    const auto size = [&](int bound) { return static_cast<int>(random.below(bound) + 1) * (trial < 8 ? 2 : 1); };
    const int rows = size(60), columns = size(40), depth = size(trial % 3 == 0 ? 300 : 30);
    expect_chains<double, TypeParam>(rows, columns, depth, trial % 8, 3);
    expect_chains<float, TypeParam>(rows, columns, depth, trial % 8);
  }
}

TYPED_TEST(TileProduct, CoversEveryTileOfLargeOutputsAndBatches) {
  expect_chains<double, TypeParam>(1500, 1409, 2, 0);
  expect_chains<float, TypeParam>(1409, 1500, 1, 3);
  expect_chains<double, TypeParam>(60, 64, 20, 2, 400);
  expect_chains<double, TypeParam>(5, 7, 0, 0);
}

// On a chip whose tensor cores round in another order, this fails for the tensor form alone.
TYPED_TEST(TileProduct, EveryFormWorksInsideATeam) {
  const TypeParam exec;
  if constexpr (detail::runs_on_host<TypeParam>) {
    const RandomProducts<double, TypeParam> products(1200, 9, 20, 1, 3);
    const detail::Workers<TypeParam> workers(exec, "scratch", detail::HostProduct<double>::scratch_bytes(1200, 9));
    workers.for_each_task("idem::test::product", exec, 3, [&](const detail::Worker& worker) {
      detail::multiply_in(worker, products.describe(worker.index));
    });
    products.expect_chains();
  } else {
    const auto launch = [&](const detail::League& league, const auto& kernel) {
      detail::for_each_warp_team("idem::test::product", exec, league, kernel);
    };
    if (3 * detail::DeviceProduct<double, detail::LargeTeam>::buffer_bytes <= detail::scratch_limit(exec))
      expect_chains_in_teams<double, TypeParam, detail::LargeTeam, false>(launch);
    expect_chains_in_teams<double, TypeParam, detail::MediumTeam, false>(launch);
    expect_chains_in_teams<double, TypeParam, detail::MediumTeam, true>(launch);
  }
}

}  // namespace
}  // namespace idem::test
