#include <idem/character_table.hpp>
#include <idem/detail/error.hpp>

#include "kronecker/shapes.hpp"
#include "kronecker/tally.hpp"

#include <algorithm>
#include <numeric>

namespace idem {
namespace detail::kronecker {

TileTotals totals_of(const Census& census) {
  const Wide squares{Wide::Half{census.squares[1]} << 64 | census.squares[0], census.squares[2]};
  TileTotals totals{{census.sum, census.max, squares, key_of(census.max_at[0], census.max_at[1], census.max_at[2])}};
  std::ranges::copy(census.histogram, totals.histogram);
  return totals;
}

int first_slab_of(const Census& census, int first, int last, int part, int parts) {
  if (part == parts) return last;
  double work = 0, before = 0;
  for (int slab = first; slab < last; ++slab) work += census.share_of(slab);
  while (first < last && before + census.share_of(first) / 2 < work * part / parts) before += census.share_of(first++);
  return first;
}

void add_to(Census& census, const TileTotals& totals) {
  Tally tally = totals_of(census).tally;
  tally.join(totals.tally);
  census.sum = tally.sum;
  census.max = tally.largest;
  for (int k = 0; k < 3; ++k) census.max_at[k] = static_cast<int>(tally.largest_at >> (40 - 20 * k) & 0xFFFFF);
  census.squares = {static_cast<std::uint64_t>(tally.squares.low), static_cast<std::uint64_t>(tally.squares.low >> 64),
                    tally.squares.high};
  for (int size = 0; size < Census::sizes; ++size) census.histogram[size] += totals.histogram[size];
  census.nonzero = std::accumulate(census.histogram.begin() + 1, census.histogram.end(), std::int64_t{0});
}

}  // namespace detail::kronecker

namespace kronecker = detail::kronecker;

Census::Census(int order) : n(order) {
  kronecker::check_order("a census", n, largest_character_table);
  // Self-conjugate partitions are as many as those into distinct odd parts.
  std::vector<std::size_t> self_conjugate(n + 1);
  self_conjugate[0] = 1;
  for (int part = 1; part <= n; part += 2) {
    for (int size = n; size >= part; --size) self_conjugate[size] += self_conjugate[size - part];
  }
  done.resize((static_cast<std::size_t>(kronecker::count_partitions(n, n)) + self_conjugate[n]) / 2);
}

void Census::merge(const Census& other) {
  detail::require(other.n == n && other.done.size() == done.size(), "a census for n = ", other.n,
                  " cannot join one for n = ", n);
  for (std::size_t slab = 0; slab < done.size(); ++slab)
    detail::require(!done[slab] || !other.done[slab], "slab ", slab + 1, " (counting from 1) would be counted twice");
  for (std::size_t slab = 0; slab < done.size(); ++slab) done[slab] = done[slab] || other.done[slab];
  kronecker::add_to(*this, kronecker::totals_of(other));
}

bool Census::is_complete() const { return std::ranges::find(done, false) == done.end(); }

bool Census::passes_check() const {
  kronecker::Wide expected;
  for (const kronecker::Beads rho : kronecker::shapes_of(n)) {
    std::array<kronecker::Wide::Half, 2> halves{1, 1};
    for (const int factor : kronecker::centraliser_factors(rho)) halves[halves[1] < halves[0] ? 1 : 0] *= factor;
    expected.add_product(halves[0], halves[1]);
  }
  const kronecker::Wide found = kronecker::totals_of(*this).tally.squares;
  return found.low == expected.low && found.high == expected.high;
}

double Census::share_of(int slab) const {
  const auto slabs = static_cast<double>(done.size());
  return 6 * (slab + 1) * (slabs - slab) / (slabs * (slabs + 1) * (slabs + 2));
}

}  // namespace idem
