#include <idem/csr_operator.hpp>
#include <idem/jacobi.hpp>

#include "support/grids.hpp"
#include "support/spaces.hpp"

#include <cmath>

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(Csr);

template <class Scalar, class Offset = std::int64_t, class Exec>
Values multiply(const Exec& exec, const io::SparseMatrix& a, const Values& x) {
  const auto y = upload<Scalar>(exec, Values(x.size(), std::nan("")));
  CsrOperator(exec, upload<Scalar, Offset>(exec, a)).apply(upload<Scalar>(exec, x), y);
  return doubles(exec, y);
}

template <class Scalar>
Values chained_product(const io::SparseMatrix& a, const Values& x) {
  Values y;
  for (std::int64_t i = 0; i < a.rows; ++i) {
    Scalar sum = 0;
    for (auto k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      sum = std::fma(static_cast<Scalar>(a.values[k]), static_cast<Scalar>(x[a.indices[k]]), sum);
    }
    y.push_back(sum);
  }
  return y;
}

/// Bands in any order, some of them repeated, with entries missing here and there.
io::SparseMatrix random_banded(Random& random, std::int64_t n) {
  std::vector<std::int64_t> bands(1 + random.below(20));
  for (auto& band : bands) band = random.below(41) - 20;
  const std::int64_t gaps = 2 + random.below(30);
  std::vector<Entry> entries;
  for (std::int64_t i = 0; i < n; ++i) {
    for (const auto band : bands) {
      if (i + band >= 0 && i + band < n && random.below(gaps) != 0) entries.push_back({i, i + band, random.uniform()});
    }
  }
  return from_entries(n, entries);
}

TYPED_TEST(Csr, EachShortRowIsOneChainWhateverTheLayout) {
  const TypeParam exec;
  Random random(5);
  std::vector<io::SparseMatrix> matrices{pressure_grid("spheres", 29).matrix(), from_entries(40, {{3, 9, 2}})};
  for (int trial = 0; trial < 12; ++trial) {
    matrices.push_back(random_banded(random, 1 + random.below(700)));
    matrices.push_back(random_spd(random, 1 + random.below(400), trial, trial % 2));
  }
  for (const auto& a : matrices) {
    const Values x = random.uniforms(a.rows);
    EXPECT_EQ((multiply<double, int>(exec, a, x)), chained_product<double>(a, x));
    EXPECT_EQ((multiply<float, std::size_t>(exec, a, x)), chained_product<float>(a, x));
  }
}

TYPED_TEST(Csr, LongRows) {
  Random random(6);
  const auto a = random_spd(random, 9001, 2, 3);
  const Values x = random.uniforms(a.rows);
  const Values y = multiply<double>(TypeParam{}, a, x);
  EXPECT_THAT(y, testing::Pointwise(testing::DoubleNear(1e-12), product(a, x)));
  expect_fingerprint("csr.long_rows", Fingerprint().add(y).hex());
}

TYPED_TEST(Csr, StridedVectors) {
  const TypeParam exec;
  const auto both = upload<double>(exec, Values{1, 0, 2, 0});
  const CsrOperator a(exec, upload<double>(exec, diagonal_matrix({3, 5})));
  a.apply(column_of(both, 2, 0), column_of(both, 2, 1));
  EXPECT_EQ(doubles(exec, both), (Values{1, 3, 2, 10}));
  EXPECT_THAT(message_of([&] { a.apply(column_of(both, 2, 0), column_of(both, 2, 0)); }), HasSubstr("overlap"));
}

TYPED_TEST(Csr, BadStructureIsNamed) {
  const TypeParam exec;
  const auto complaint = [&](const io::SparseMatrix& a) {
    return message_of([&] { CsrOperator(exec, upload<double>(exec, a)); });
  };
  EXPECT_THAT(complaint(from_entries(3, {{0, 0, 1}, {2, 3, 1}})), HasSubstr("row 2 of the matrix has column 3"));
  EXPECT_THAT(complaint({2, 2, {0, 2, 1}, {0}, {1}}), HasSubstr("row 0 of the matrix runs from offset 0 to 2"));
  EXPECT_THAT(complaint({1, 2, {0, 1}, {0}, {1}}), HasSubstr("1 by 2"));
}

TYPED_TEST(Csr, JacobiSumsRepeatsAndStaysPositive) {
  const TypeParam exec;
  const auto a = upload<double>(exec, from_entries(3, {{0, 0, 1}, {0, 1, 9}, {0, 0, 3}, {1, 1, -2}, {2, 0, 9}}));
  const auto ones = upload<double>(exec, Values(3, 1)), z = upload<double>(exec, Values(3));
  Jacobi(exec, a).apply(ones, z);
  EXPECT_EQ(doubles(exec, z), (Values{0.25, 0.5, 1}));
  Jacobi(exec, upload<double>(exec, Values{8, 0, -1})).apply(ones, z);
  EXPECT_EQ(doubles(exec, z), (Values{0.125, 1, 1}));
}

}  // namespace
}  // namespace idem::test
