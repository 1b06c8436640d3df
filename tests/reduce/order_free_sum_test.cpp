#include <idem/order_free_sum.hpp>

#include "support/spaces.hpp"

#include <algorithm>
#include <cmath>

namespace idem::test {

template <class Scalar, class Exec>
Scalar range_sum(const Exec& exec, const Values& terms) {
  const auto x = upload<Scalar>(exec, terms);
  OrderFreeAccumulator<Scalar> total;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<Exec>(exec, 0, x.size()),
      KOKKOS_LAMBDA(int i, OrderFreeAccumulator<Scalar>& sum) { sum += x(i); }, OrderFreeSum<Scalar>(total));
  return total.value();
}

template <class Scalar, class Exec>
Scalar team_sum(const Exec& exec, const Values& terms, int teams, int team_size) {
  using Policy = Kokkos::TeamPolicy<Exec>;
  using Total = OrderFreeAccumulator<Scalar>;
  const auto x = upload<Scalar>(exec, terms);
  const auto n = static_cast<int>(terms.size());
  Total total;
  Kokkos::parallel_reduce(
      Policy(exec, teams, team_size),
      KOKKOS_LAMBDA(const typename Policy::member_type& team, Total& sum) {
        const int first = n * team.league_rank() / teams, last = n * (team.league_rank() + 1) / teams;
        Total part;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, first, last), [&](int i, Total& inner) { inner += x(i); },
            OrderFreeSum<Scalar>(part));
        if (team.team_rank() == 0) sum += part;
      },
      OrderFreeSum<Scalar>(total));
  return total.value();
}

namespace {

template <class Scalar = double>
Scalar serial_sum(const Values& terms) {
  OrderFreeAccumulator<Scalar> total;
  for (const double term : terms) total += static_cast<Scalar>(term);
  return total.value();
}

Values spread_terms(Random& random, int count, int lowest_exponent, int exponents) {
  Values terms = random.uniforms(count);
  for (double& term : terms) term = std::ldexp(term, lowest_exponent + static_cast<int>(random.below(exponents)));
  return terms;
}

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largest = std::numeric_limits<double>::max();

TEST(OrderFreeAccumulator, NonFiniteTermsDecideTheSum) {
  EXPECT_EQ(serial_sum({1, infinity, -largest}), infinity);
  EXPECT_EQ(serial_sum<float>({-infinity, 3}), -infinity);
  EXPECT_TRUE(std::isnan(serial_sum({infinity, 1, -infinity})));
  EXPECT_TRUE(std::isnan(serial_sum({largest, std::nan(""), infinity})));
}

TEST(OrderFreeAccumulator, OnlyTheTotalCanOverflow) {
  EXPECT_EQ(serial_sum({largest, largest, -largest}), largest);
  EXPECT_EQ(serial_sum({-largest, -largest}), -infinity);
  EXPECT_EQ(serial_sum({largest, 0x1p970}), infinity);
}

TEST(OrderFreeAccumulator, SubnormalsAndZeros) {
  EXPECT_EQ(serial_sum({0x1p-1074, 0x1p-1074, 0x1p-1073}), 0x1p-1072);
  EXPECT_EQ(serial_sum({0x1p-1022, -0x1p-1074}), 0x1p-1022 - 0x1p-1074);
  EXPECT_EQ(serial_sum<float>({0x1p-149, 0x1p-148}), 0x1.8p-148F);
  EXPECT_EQ(serial_sum({}), 0);
  EXPECT_FALSE(std::signbit(serial_sum({-1, 1, -0.0})));
}

TEST(OrderFreeAccumulator, RoundsOnceToNearestEven) {
  EXPECT_EQ(serial_sum({1, 0x1p-53}), 1);
  EXPECT_EQ(serial_sum({1, 0x1p-53, 0x1p-80}), 1 + 0x1p-52);
  EXPECT_EQ(serial_sum({-1, -0x1p-52, -0x1p-53}), -1 - 0x1p-51);
}

TEST(OrderFreeAccumulator, EqualsTheRoundedIntegerSum) {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const int scale = static_cast<int>(random.below(1900)) - 1000;
    __int128 exact = 0;
    Values terms;
    for (auto count = random.below(30); count >= 0; --count) {
      const std::int64_t digits = random.below(1L << 53) - (1L << 52);
      const auto shift = static_cast<int>(random.below(30));
      exact += static_cast<__int128>(digits) * (1L << shift);
      terms.push_back(std::ldexp(static_cast<double>(digits), shift + scale));
    }
    ASSERT_EQ(serial_sum(terms), std::ldexp(static_cast<double>(exact), scale)) << "trial " << trial;
  }
}

TEST(OrderFreeAccumulator, TwoFloatsAddAsTheHardwareDoes) {
  Random random(2);
  for (int trial = 0; trial < 20000; ++trial) {
    const Values pair = rounded_to<float>(spread_terms(random, 2, static_cast<int>(random.below(240)) - 150, 37));
    ASSERT_EQ(serial_sum<float>(pair), static_cast<float>(pair[0]) + static_cast<float>(pair[1])) << "trial " << trial;
  }
}

IDEM_TEST_ON_EACH_SPACE(OrderFreeReducer);

TYPED_TEST(OrderFreeReducer, CancellationUnderEveryPermutation) {
  Values terms{-1e16, 1, 1, 1e16};
  do {
    EXPECT_EQ(range_sum<double>(TypeParam{}, terms), 2);
    EXPECT_EQ(range_sum<float>(TypeParam{}, terms), 2);
  } while (std::ranges::next_permutation(terms).found);
}

template <class Scalar, class Exec>
void check_any_order_and_split(const Exec& exec, int exponents, const std::string& name) {
  Random random(3);
  Values terms = spread_terms(random, 50'001, -exponents / 2, exponents);
  // Cancelling the large terms exposes whatever was done with the small ones.
  for (int i = 0; i < 50'001; ++i) {
    if (std::abs(terms[i]) > std::ldexp(1.0, exponents / 2 - 60)) terms.push_back(-terms[i]);
  }
  const auto expected = serial_sum<Scalar>(terms);
  const int widest = detail::runs_on_host<Exec> ? exec.concurrency() : 96;
  for (const int teams : {1, 7, 300}) {
    std::shuffle(terms.begin(), terms.end(), std::mt19937(teams));
    EXPECT_EQ(range_sum<Scalar>(exec, terms), expected);
    EXPECT_EQ(team_sum<Scalar>(exec, terms, teams, teams == 7 ? std::min(widest, 32) : 1), expected);
  }
  EXPECT_NE(expected, 0);
  expect_fingerprint(name, Fingerprint().add(expected).hex());
}

TYPED_TEST(OrderFreeReducer, AnyOrderAndSplit) {
  check_any_order_and_split<double>(TypeParam{}, 400, "order_free.double");
  check_any_order_and_split<float>(TypeParam{}, 200, "order_free.float");
}

TYPED_TEST(OrderFreeReducer, NanSurvivesTheJoins) {
  Values terms(5000, 1);
  terms[17] = infinity;
  EXPECT_EQ(range_sum<double>(TypeParam{}, terms), infinity);
  terms[4900] = -infinity;
  EXPECT_TRUE(std::isnan(range_sum<double>(TypeParam{}, terms)));
}

}  // namespace
}  // namespace idem::test
