// Writes (index, value) lists so that the last of a repeated index wins, in any order of execution. The destinations
// themselves hold the contest: each entry bids its position in the list, disguised as a NaN that no value can equal.
#pragma once

#include <idem/detail/field.hpp>

#include "core/algorithms.hpp"
#include "multigrid/cut_cell_inputs.hpp"

#include <cstring>

namespace idem::detail {

/// The storage behind an entry of the user's face array. Both faces of a periodic wall are one.
struct LocateFace {
  InputsView in;
  int axis;

  KOKKOS_INLINE_FUNCTION double* operator()(std::int64_t index) const {
    Cell cell = faces_of(in.box, axis).cell(static_cast<int>(index));
    if (cell.at[axis] > 0) {
      --cell.at[axis];
      return in.faces[axis] + in.box.index(cell);
    }
    const int g = in.box.index(cell);
    return in.face(g, cell, 2 * axis, in.regular_neighbour(g, cell, 2 * axis));
  }
};

struct LocateSide {
  InputsView in;
  int side;

  KOKKOS_INLINE_FUNCTION double* operator()(std::int64_t index) const {
    const auto g = static_cast<int>(index);
    const Cell cell = in.box.cell(g);
    return in.face(g, cell, side, in.neighbour(g, cell, side));
  }
};

struct LocateEntry {
  double* values;
  KOKKOS_INLINE_FUNCTION double* operator()(std::int64_t index) const { return values + index; }
};

inline constexpr std::int64_t lowest_bid = 0x7FFC'0000'0000'0000;

template <class Locate, class Indices, class Values>
struct ScatterRound {
  enum Round { clear, bid, write } round;
  Locate locate;
  Indices indices;
  Values values;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    auto* const slot = reinterpret_cast<std::int64_t*>(locate(indices[k]));
    if (slot == nullptr) return;
    if (round == clear) Kokkos::atomic_exchange(slot, lowest_bid);
    if (round == bid) Kokkos::atomic_fetch_max(slot, lowest_bid + k);
    if (round != write) return;
    const auto value = static_cast<double>(values[k]);
    std::int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    Kokkos::atomic_compare_exchange(slot, lowest_bid + k, min(bits, lowest_bid - 1));
  }
};

template <class Indices>
struct IndexOutside {
  Indices indices;
  std::int64_t least, bound;
  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t k) const { return indices[k] < least || indices[k] >= bound; }
};

template <class Field>
struct EntryOf {
  Field field;
  std::int64_t index;
  KOKKOS_INLINE_FUNCTION auto operator()() const { return field[index]; }
};

template <class Exec>
void check_indices(const Exec& exec, const char* what, const IntegerField<Exec>& indices, std::int64_t bound,
                   std::int64_t least = 0) {
  const char* const label = "idem::CutCellOperator::check_indices";
  const std::int64_t k =
      find_first(label, exec, indices.size(), IndexOutside<IntegerField<Exec>>{indices, least, bound});
  if (k == indices.size()) return;
  require(false, "idem::CutCellOperator: entry ", k, " of ", what, " is ",
          evaluate<std::int64_t>(label, exec, EntryOf<IntegerField<Exec>>{indices, k}), ", outside 0 to ", bound - 1);
}

/// `locate(index)` is the double to write, or null. Nothing is written unless all indices are below `bound`.
template <class Exec, class Values, class Locate>
void scatter_last_wins(const Exec& exec, const Ranks& ranks, const IntegerField<Exec>& indices, const Values& values,
                       std::int64_t bound, Locate locate) {
  require(indices.size() == values.size(), "idem::CutCellOperator: ", indices.size(), " indices came with ",
          values.size(), " values");
  check_indices(exec, "the indices", indices, bound);
  meet(ranks);
  using Kernel = ScatterRound<Locate, IntegerField<Exec>, Values>;
  for (const auto round : {Kernel::clear, Kernel::bid, Kernel::write}) {
    for_each_index("idem::CutCellOperator::scatter", exec, indices.size(), Kernel{round, locate, indices, values});
  }
}

}  // namespace idem::detail
