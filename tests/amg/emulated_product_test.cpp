// The sparse product's GPU form, with a thread for each lane, against sums in a map.
#include "amg/product.hpp"
#include "support/emulated_gpu.hpp"
#include "support/support.hpp"

#include <map>
#include <numeric>

namespace idem::test {
namespace {

using namespace detail::amg;

/// As either factor.
struct Factor {
  const io::SparseMatrix& a;

  Extent extent(int row) const { return {a.offsets[row], static_cast<int>(a.offsets[row + 1] - a.offsets[row])}; }
  Extent terms(int row) const { return extent(row); }
  int column(Extent all, int i) const { return a.indices[all.first + i]; }
  double value(int /*row*/, Extent all, int i) const { return a.values[all.first + i]; }
  Term term(int row, Extent all, int i) const { return {column(all, i), value(row, all, i)}; }
};

io::SparseMatrix square_of(const io::SparseMatrix& a) {
  std::vector<test::Entry> entries;
  for (int i = 0; i < a.rows; ++i) {
    std::map<int, double> row;
    for (auto k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      for (auto l = a.offsets[a.indices[k]]; l < a.offsets[a.indices[k] + 1]; ++l)
        row[a.indices[l]] += a.values[k] * a.values[l];
    }
    for (const auto& [column, value] : row) entries.push_back({i, column, value});
  }
  return from_entries(a.rows, entries);
}

/// Returns the rows that outgrew the first table.
template <bool HasValues>
int run_in_rounds(const io::SparseMatrix& a, const Sparse& c) {
  std::vector<int> overflowed(a.rows);
  int count = 0;
  ProductKernel<Factor, Factor, HasValues> kernel{
      {a}, {a}, c, true, {nullptr, static_cast<int>(a.rows)}, 5, 4, overflowed.data(), &count};
  const auto launch = [&] {
    const detail::League league = kernel.fit_to_gpu(4096);
    emulate(league, kernel);
  };
  launch();
  kernel.list = {overflowed.data(), std::exchange(count, 0)};
  kernel.bits = 8;
  launch();
  EXPECT_EQ(count, 0);
  return kernel.list.count;
}

TEST(EmulatedSparseProduct, GivesTheBitsOfSumsInOrder) {
  Random random(1);
  std::vector<test::Entry> entries;
  for (int i = 0; i < 45; ++i) {
    for (int j = 0; j < 45; ++j) {
      if (random.below(45) < i % 12) entries.push_back({i, j, random.uniform()});
    }
  }
  const io::SparseMatrix a = from_entries(45, entries), expected = square_of(a);
  io::SparseMatrix c{45, 45, std::vector<std::int64_t>(46), std::vector<int>(expected.indices.size()),
                     Values(expected.values.size())};
  const Sparse view{45, 0, c.offsets.data(), c.indices.data(), c.values.data()};
  EXPECT_GT(run_in_rounds<false>(a, view), 0);
  std::exclusive_scan(c.offsets.begin(), c.offsets.end(), c.offsets.begin(), std::int64_t{0});
  ASSERT_EQ(c.offsets, expected.offsets);
  EXPECT_GT(run_in_rounds<true>(a, view), 0);
  EXPECT_EQ(c.indices, expected.indices);
  EXPECT_EQ(c.values, expected.values);
}

}  // namespace
}  // namespace idem::test
