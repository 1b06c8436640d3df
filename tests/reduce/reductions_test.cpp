#include <idem/reductions.hpp>

#include "support/spaces.hpp"

#include <bit>
#include <cmath>
#include <set>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Reductions);

template <class Scalar, class Exec>
void check_against_long_double(const Exec& exec, const std::string& name) {
  Random random(4);
  Fingerprint fingerprint;
  for (const std::int64_t n : {0, 1, 31, 256, 513, 20'011, 1'600'003}) {
    const Values a = rounded_to<Scalar>(random.uniforms(n)), b = rounded_to<Scalar>(random.uniforms(n));
    long double products = 0, values = 0, magnitudes = 0, squares = 0;
    double largest = 0;
    for (std::int64_t i = 0; i < n; ++i) {
      const long double value = a[i];
      products += value * b[i];
      values += value;
      magnitudes += std::abs(value);
      squares += value * value;
      largest = std::max(largest, std::abs(a[i]));
    }
    const auto x = upload<Scalar>(exec, a), y = upload<Scalar>(exec, b);
    const Values results{dot(exec, x, y), sum(exec, x), norm1(exec, x), norm2(exec, x), norm_max(exec, x)};
    const auto expected = {products, values, magnitudes, std::sqrt(squares), static_cast<long double>(largest)};
    for (std::size_t k = 0; k < results.size(); ++k) {
      const auto exact = static_cast<double>(expected.begin()[k]);
      EXPECT_NEAR(results[k], exact, 1e-15 * (std::abs(exact) + std::sqrt(static_cast<double>(n))))
          << "n = " << n << ", k = " << k;
    }
    const auto both = upload<Scalar>(exec, interleaved(a, b));
    EXPECT_EQ(dot(exec, column_of(both, 2, 0), column_of(both, 2, 1)), results[0]);
    fingerprint.add(results);
  }
  expect_fingerprint(name, fingerprint.hex());
}

TYPED_TEST(Reductions, AgreeWithLongDouble) {
  check_against_long_double<double>(TypeParam{}, "reductions.double");
  check_against_long_double<float>(TypeParam{}, "reductions.float");
}

TYPED_TEST(Reductions, TwoNormNeitherOverflowsNorUnderflows) {
  const TypeParam exec;
  for (const double scale : {0x1p-1074, 0x1p-600, 0x1p600, 0x1p1020}) {
    EXPECT_EQ(norm2(exec, upload<double>(exec, Values{3 * scale, 0, -4 * scale})), 5 * scale);
  }
}

TYPED_TEST(Reductions, NanIsNeverHidden) {
  const TypeParam exec;
  const auto x = upload<double>(exec, Values{1, -std::nan(""), HUGE_VAL});
  for (const double result : {sum(exec, x), norm1(exec, x), norm2(exec, x), norm_max(exec, x)})
    EXPECT_TRUE(std::isnan(result));
}

TYPED_TEST(Reductions, ADigestNoticesAnyBitAndAnySwap) {
  const TypeParam exec;
  const auto digest_of = [&](const Values& values) { return digest(exec, upload<double>(exec, values)); };
  const Values values = rounded_to<float>(Random(5).uniforms(1001));
  std::set<std::int64_t> seen{digest_of(values)};
  for (int k = 0; k < 64; ++k) {
    Values changed = values, swapped = values;
    changed[15 * k] = std::bit_cast<double>(std::bit_cast<std::uint64_t>(values[15 * k]) ^ std::uint64_t{1} << k);
    std::swap(swapped[k], swapped[1000 - k]);
    seen.insert({digest_of(changed), digest_of(swapped)});
  }
  EXPECT_EQ(seen.size(), 129);
  EXPECT_NE(digest_of({1}), digest_of({1, 0}));
  EXPECT_EQ(digest_of({1, std::nan("")}), digest_of({1, -std::nan("7")}));
  EXPECT_EQ(digest(exec, column_of(upload<float>(exec, interleaved(values, values)), 2, 1)), digest_of(values));
  expect_fingerprint("reductions.digest", Fingerprint().add_integer(digest_of(values)).hex());
}

TYPED_TEST(Reductions, DifferentLengthsAreRefused) {
  const TypeParam exec;
  EXPECT_THAT(message_of([&] { dot(exec, upload<double>(exec, Values(2)), upload<double>(exec, Values(3))); }),
              HasSubstr("x has 2 entries but y has 3"));
}

}  // namespace
}  // namespace idem::test
