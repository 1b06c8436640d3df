#include "gram/assembly.hpp"
#include "gram/device_pass.hpp"
#include "gram/placed_model.hpp"
#include "support/emulated_gpu.hpp"

namespace idem::test {
namespace {

using Exec = Kokkos::DefaultHostExecutionSpace;

BothGrams emulated_grams(const Model& model, Layout layout, std::int64_t scratch, const std::vector<int>& cuts) {
  const auto traverse = [&](const detail::gram::Plan& plan, const detail::gram::Pass<double>& pass) {
    detail::gram::run_device_pass<4>(plan, plan.tiles.data(), pass, scratch,
                                     [](const detail::League& league, const auto& kernel) { emulate(league, kernel); });
  };
  const PlacedModel<double, Exec> placed(model, layout);
  detail::GramAssembly<double, Exec> assembly(Exec(), placed.design(), {}, {},
                                              [&](const auto& /*plan*/) { return traverse; });
  return grams_from(assembly, model, placed, cuts);
}

TEST(EmulatedGpu, GramHasTheBitsOfTheCpu) {
  constexpr std::int64_t hopper = 227 * 1024, little = 64 * 1024;
  const Model narrow(19, 3, 70, {{70}, {15, 4}}), wide(20, 4, 10, {{180}});
  const BothGrams of_narrow = grams_of<double, Exec>(narrow), of_wide = grams_of<double, Exec>(wide);
  EXPECT_TRUE(emulated_grams(narrow, Layout::by_columns, hopper, {}) == of_narrow);
  EXPECT_TRUE(emulated_grams(narrow, Layout::scattered, little, {0, 3, 70}) == of_narrow);
  EXPECT_TRUE(emulated_grams(wide, Layout::by_rows, hopper, {}) == of_wide);
}

}  // namespace
}  // namespace idem::test
