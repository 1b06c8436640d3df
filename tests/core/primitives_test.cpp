#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "core/sort.hpp"
#include "core/wide_product.hpp"
#include "support/spaces.hpp"

#include <algorithm>
#include <numeric>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Reciprocal);

/// Every mantissa of a float; for a double, hashed ones and those near either end.
struct DiffersFromDivision {
  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t i) const {
    const std::uint64_t random = detail::hash(i), few = random >> 52;
    const auto narrow = detail::bit_cast<float>(static_cast<std::uint32_t>(i | (8 + random % 238) << 23 | few << 31));
    const std::uint64_t mantissa = i % 4 == 0 ? ~(few >> (i >> 2) % 13) : i % 4 == 1 ? few : random;
    const auto wide =
        detail::bit_cast<double>(mantissa << 12 >> 12 | (24 + detail::hash(random) % 1998) << 52 | few << 63);
    return detail::reciprocal(narrow) != 1 / narrow || detail::reciprocal(wide) != 1 / wide;
  }
};

TYPED_TEST(Reciprocal, IsTheCorrectlyRoundedQuotient) {
  const std::int64_t count = detail::runs_on_host<TypeParam> ? 1000 : 1 << 23;
  EXPECT_EQ(detail::find_first("idem::test::reciprocal", TypeParam(), count, DiffersFromDivision{}), count);
}

TEST(WideProduct, CarriesAProductFarOutOfRange) {
  detail::WideProduct<float, float> above, below;
  for (int k = 0; k < 100; ++k) {
    above.absorb(above.mantissa * -0x1p-90F);
    below.absorb(below.mantissa * 0x1p-45F);
  }
  below.multiply(below);
  above.absorb(above.mantissa * 12);
  EXPECT_EQ(above.over(below), 12);
}

TEST(Sort, IsStableAtEveryLength) {
  Random random(71);
  for (const int count : {0, 1, 2, 31, 128, 129, 160, 257, 1000, 4097}) {
    Values keys = random.uniforms(count), sorted(count), spare(count);
    for (double& key : keys) key = std::round(40 * key);
    std::vector<int> origins(count), spare_origins(count), expected(count);
    detail::sort<detail::Solo, double>({}, count, keys.data(), {sorted.data(), origins.data()},
                                       {spare.data(), spare_origins.data()});
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, [&](int a, int b) { return keys[a] < keys[b]; });
    EXPECT_EQ(origins, expected);
    EXPECT_TRUE(std::ranges::is_sorted(sorted));
  }
}

}  // namespace
}  // namespace idem::test
