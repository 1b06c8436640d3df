// Entries reach their new rows in any order, through integer atomics, and are then sorted.
#include "amg/level.hpp"

namespace idem::detail::amg {

struct Arrivals {
  /// Of each: its place and row in the original, and its row in the transpose.
  int *sources, *old_rows, *new_rows;
};

template <class Exec>
void sort_arrivals(const char* label, const Exec& exec, const Arrivals& arrivals, const Transposed& t) {
  // A CPU's threads deliver a few ascending runs, which insertion hardly has to touch.
  const auto insert = KOKKOS_LAMBDA(std::int64_t row) {
    for (std::int64_t first = t.offsets[row], k = first; k < t.offsets[row + 1]; ++k) {
      std::int64_t place = k;
      for (; place > first && t.sources[place - 1] > arrivals.sources[k]; --place) {
        t.sources[place] = t.sources[place - 1];
        t.columns[place] = t.columns[place - 1];
      }
      t.sources[place] = arrivals.sources[k];
      t.columns[place] = arrivals.old_rows[k];
    }
  };
  const auto rank = KOKKOS_LAMBDA(std::int64_t k) {
    const int source = arrivals.sources[k], row = arrivals.new_rows[k];
    const auto first = static_cast<int>(t.offsets[row]), last = static_cast<int>(t.offsets[row + 1]);
    int place = first;
    for (int other = first; other < last; ++other) place += arrivals.sources[other] < source ? 1 : 0;
    t.sources[place] = source;
    t.columns[place] = arrivals.old_rows[k];
  };
  runs_on_host<Exec> ? for_each_index(label, exec, t.rows, insert) : for_each_index(label, exec, t.entries, rank);
}

template <class Exec>
Transposed Transpose<Exec>::of(Workspace<Exec>& work, const Sparse& a, std::int64_t columns) {
  const char* const label = "idem::AlgebraicMultigrid::transpose";
  if (a.entries > INT32_MAX)
    throw std::length_error(
        concatenate("idem::AlgebraicMultigrid: a transfer has ", a.entries, " entries; the limit is 2^31"));
  work.passing.clear();
  int *const counts = work.template borrow<int>(columns + 1), *const tickets = work.template borrow<int>(a.entries);
  fill(label, work.exec, counts, columns + 1, 0);
  for_each_index(
      label, work.exec, a.entries, KOKKOS_LAMBDA(std::int64_t k) {
        if (a.columns[k] >= 0) tickets[k] = Kokkos::atomic_fetch_add(counts + a.columns[k], 1);
      });
  Transposed t;
  t.rows = columns;
  std::int64_t* const offsets = t.offsets = work.template keep<std::int64_t>(columns + 1);
  t.entries = lay_out(
      label, work.exec, columns + 1, KOKKOS_LAMBDA(std::int64_t row) { return counts[row]; },
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t start) { offsets[row] = start; });
  t.columns = work.template keep<int>(t.entries);
  t.sources = work.template keep<int>(t.entries);
  const Arrivals arrivals{work.template borrow<int>(t.entries), work.template borrow<int>(t.entries),
                          work.template borrow<int>(runs_on_host<Exec> ? 0 : t.entries)};
  for_each_index(
      label, work.exec, a.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const std::int64_t last = a.offsets == nullptr ? row + 1 : a.offsets[row + 1];
        for (std::int64_t k = a.offsets == nullptr ? row : a.offsets[row]; k < last; ++k) {
          if (a.columns[k] < 0) continue;
          const std::int64_t place = offsets[a.columns[k]] + tickets[k];
          arrivals.sources[place] = static_cast<int>(k);
          arrivals.old_rows[place] = static_cast<int>(row);
          if (!runs_on_host<Exec>) arrivals.new_rows[place] = a.columns[k];
        }
      });
  sort_arrivals(label, work.exec, arrivals, t);
  return t;
}

IDEM_INSTANTIATE_ON_SPACES(struct Transpose)

}  // namespace idem::detail::amg
