#include "multigrid/cut_cell_stencil.hpp"

#include "core/algorithms.hpp"
#include "reduce/sweep.hpp"

#include <algorithm>
#include <cstring>

namespace idem::detail {

inline constexpr const char* derive_label = "idem::CutCellOperator::refresh";

enum class Fault { none, weight, diagonal, link, table };

/// What the inputs say about one cell.
struct CellSurvey {
  unsigned flags = 0;
  /// A cell that is its own neighbour has that weight in a whole diagonal, where it cancels.
  double couplings = 0, with_itself = 0, excess = 0;
  Fault fault = Fault::none;
  double faulty_value = 0;

  KOKKOS_FORCEINLINE_FUNCTION void check(bool condition, Fault kind, double value) {
    if (condition) return;
    fault = kind;
    faulty_value = value;
  }

  KOKKOS_FORCEINLINE_FUNCTION double checked(double weight) {
    check(weight >= 0 && is_finite(weight), Fault::weight, weight);
    return weight;
  }

  template <class Link>
  KOKKOS_FORCEINLINE_FUNCTION void add_side(const InputsView& in, int g, const Cell& cell, int side, const Link& link) {
    const int other = in.neighbour(g, cell, side);
    if (other == no_node) {
      const bool dirichlet = !in.whole_diagonal && in.walls[side] == Wall::dirichlet && in.is_wall(cell, side);
      if (dirichlet) excess += 2 * checked(*in.face(g, cell, side, other));
      return;
    }
    const double weight = *in.face(g, cell, side, other);
    if (in.mask[other] == 0) return;
    if (side >= 4 && in.vertical[0] != nullptr)
      check(in.vertical[1 - side % 2][other] == in.numbering.own.global + g, Fault::table, other);
    (other == g ? with_itself : couplings) += checked(weight);
    if (weight == 0 || other == g) return;
    if (!in.is_wall(cell, side) && other == g + (side % 2 == 1 ? 1 : -1) * in.box.stride(side / 2)) {
      flags |= 1U << side;
    } else {
      link(other, weight);
    }
  }

  /// The common case, without branches: six regular neighbours and sound weights. It changes nothing if it is not met.
  KOKKOS_FORCEINLINE_FUNCTION bool add_inner_sides(const InputsView& in, int g, const Cell& cell) {
    bool is_inner = in.vertical[0] == nullptr;
    for (int axis = 0; axis < 3; ++axis)
      is_inner = is_inner && cell.at[axis] > 0 && cell.at[axis] + 1 < in.box.extent[axis];
    if (!is_inner) return false;
    const int strides[3] = {1, in.box.extent[0], in.box.extent[0] * in.box.extent[1]};
    unsigned open = 0;
    double sum = 0, least = 0;
    IDEM_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int other = side % 2 == 1 ? g + strides[side / 2] : g - strides[side / 2];
      const double weight = kept_if(in.mask[other], in.faces[side / 2][side % 2 == 1 ? g : other]);
      sum += weight;
      least = min(least, weight);
      open |= (weight != 0 ? 1U : 0U) << side;
    }
    if (least < 0 || !is_finite(sum)) return false;
    flags = open;
    couplings = sum;
    return true;
  }

  template <class Link>
  KOKKOS_FORCEINLINE_FUNCTION void add_links(const InputsView& in, int g, const Link& link) {
    in.links.for_each(g, [&](int other, double weight) {
      if (in.mask[other] == 0) return;
      if (in.numbering.is_own(other))
        check(!differ(in.links.total(g, other), in.links.total(other, g)), Fault::link, other);
      (other == g ? with_itself : couplings) += checked(weight);
      if (weight != 0 && other != g) link(other, weight);
    });
  }
};

/// Calls `link(neighbour, weight)` for each coupling outside the stencil.
template <class Link>
KOKKOS_FORCEINLINE_FUNCTION CellSurvey survey(const InputsView& in, int g, const Link& link) {
  CellSurvey s;
  if (in.mask[g] == 0) return s;
  const Cell cell = in.box.cell(g);
  if (!s.add_inner_sides(in, g, cell)) {
    IDEM_UNROLL
    for (int side = 0; side < 6; ++side) s.add_side(in, g, cell, side, link);
  }
  s.add_links(in, g, link);
  const double given = in.diagonal != nullptr ? in.diagonal[g] : 0;
  s.check(given >= 0 && is_finite(given + s.excess + s.couplings), s.fault == Fault::none ? Fault::diagonal : s.fault,
          s.fault == Fault::none ? given : s.faulty_value);
  s.excess += in.whole_diagonal ? given - s.with_itself - s.couplings : given;
  // A diagonal that is the sum of its row, in whatever order that was taken, grounds nothing.
  if (in.whole_diagonal && abs(s.excess) <= 0x1p-49 * given) s.excess = 0;
  if (s.excess != 0) s.flags |= has_excess_flag;
  if (s.excess != 0 || s.couplings != 0) s.flags |= active_flag;
  return s;
}

struct IgnoreLink {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int /*neighbour*/, double /*weight*/) const {}
};

template <class Exec>
std::int64_t global_number(const Exec& exec, const Numbering& numbering, int local) {
  return evaluate<std::int64_t>(derive_label, exec, KOKKOS_LAMBDA() { return numbering.global_of(local); });
}

template <class Exec>
void report_fault(const Exec& exec, const InputsView& in) {
  const auto g = static_cast<int>(find_first(
      derive_label, exec, in.box.cells(), KOKKOS_LAMBDA(std::int64_t index) {
        return survey(in, static_cast<int>(index), IgnoreLink{}).fault != Fault::none;
      }));
  const auto s = evaluate<CellSurvey>(derive_label, exec, KOKKOS_LAMBDA() { return survey(in, g, IgnoreLink{}); });
  const std::string start = "idem::CutCellOperator: " + in.name_of_own(g);
  const auto other = [&] { return global_number(exec, in.numbering, static_cast<int>(s.faulty_value)); };
  if (s.fault == Fault::link)
    throw std::invalid_argument(concatenate(start, " has a link to cell ", other(), " without an equal one back"));
  if (s.fault == Fault::table)
    throw std::invalid_argument(
        concatenate(start, " has vertical neighbour ", other(), ", which does not name it in return"));
  throw std::invalid_argument(concatenate(start, " has ", s.fault == Fault::weight ? "a weight" : "a diagonal", " of ",
                                          s.faulty_value, "; it must be finite and not negative"));
}

using ExponentRange = Kokkos::MinMax<int>::value_type;
inline constexpr int fault_exponent = 1 << 20;

/// Writes the flags, the excess and the number of links of each cell.
template <class Exec>
ExponentRange survey_cells(const Exec& exec, const InputsView& in, const StencilView& out, int* link_counts) {
  ExponentRange range;
  Kokkos::parallel_reduce(
      derive_label, light_weight(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(exec, 0, in.box.cells())),
      KOKKOS_LAMBDA(int g, ExponentRange& seen) {
        int links = 0;
        const CellSurvey s = survey(in, g, [&](int, double) { ++links; });
        out.flags[g] = static_cast<unsigned char>(s.flags);
        if (s.excess != 0) out.excess[g] = s.excess;
        if (link_counts != nullptr) link_counts[g] = links;
        if (s.flags == 0 && s.fault == Fault::none) return;
        const double diagonal = s.couplings + max(s.excess, 0.0);
        std::uint64_t bits;
        memcpy(&bits, &diagonal, sizeof bits);
        const int exponent = s.fault != Fault::none ? fault_exponent : static_cast<int>(bits >> 52) - 1023;
        seen.min_val = min(seen.min_val, exponent);
        seen.max_val = max(seen.max_val, exponent);
      },
      Kokkos::MinMax<int>(range));
  return range;
}

/// Returns the number of active cells.
template <class Exec>
int gather_active_bits(const Exec& exec, const StencilView& stencil, std::uint32_t* active) {
  const auto* const flags = reinterpret_cast<const std::uint64_t*>(stencil.flags);
  int total = 0;
  Kokkos::parallel_reduce(
      derive_label, IndexRange<Exec>(exec, 0, divide_up(stencil.box.cells(), strip_lanes)),
      KOKKOS_LAMBDA(std::int64_t strip, int& count) {
        std::uint64_t words[strip_lanes / 8];
        memcpy(words, flags + strip * (strip_lanes / 8), sizeof words);
        std::uint32_t bits = 0;
        for (int lane = 0; lane < strip_lanes; ++lane) {
          const auto bit = static_cast<std::uint32_t>(words[lane / 8] >> (lane % 8 * 8 + 7) & 1);
          bits |= bit << lane;
          count += static_cast<int>(bit);
        }
        active[strip] = bits;
      },
      total);
  return total;
}

template <class Exec>
void gather_links(const Exec& exec, const InputsView& in, const Links<double>& links) {
  for_each_index(
      derive_label, exec, in.box.cells(), KOKKOS_LAMBDA(std::int64_t g) {
        int next = links.offsets[g];
        if (next == links.offsets[g + 1]) return;
        survey(in, static_cast<int>(g), [&](int other, double weight) {
          links.columns[next] = other;
          links.weights[next++] = weight;
        });
      });
}

template <class Exec>
CutCellStencil<Exec>::CutCellStencil(const Exec& exec, const InputsView& inputs) {
  const std::int64_t padded = whole_strips(inputs.box.cells());
  flags_ = allocate<decltype(flags_)>(exec, "idem::CutCellOperator::flags", padded);
  excess_ = allocate<decltype(excess_)>(exec, "idem::CutCellOperator::excess", padded);
  active_ = allocate<decltype(active_)>(exec, "idem::CutCellOperator::active", padded / strip_lanes);
  Kokkos::deep_copy(exec, flags_, 0);
  view_ = {inputs.box, {}, flags_.data(), excess_.data(), active_.data(), {}};
}

template <class Exec>
void CutCellStencil<Exec>::derive(const Exec& exec, const CutCellInputs<Exec>& given) {
  given.share(exec);
  const InputsView& inputs = given.view();
  std::copy_n(inputs.faces, 3, view_.faces);
  const std::int64_t rows = whole_strips(inputs.box.cells());
  const bool may_link = inputs.links.offsets != nullptr || inputs.vertical[0] != nullptr ||
                        std::find(inputs.walls, inputs.walls + 6, Wall::periodic) != inputs.walls + 6;
  if (may_link && link_offsets_.size() == 0)
    link_offsets_ = allocate<Array<int, Exec>>(exec, "idem::CutCellOperator::offsets", rows + 1);
  if (may_link) Kokkos::deep_copy(exec, link_offsets_, 0);

  const ExponentRange range = survey_cells(exec, inputs, view_, may_link ? link_offsets_.data() : nullptr);
  if (range.max_val == fault_exponent) report_fault(exec, inputs);
  given.check_crossing_links(exec);
  const auto least = static_cast<int>(-greatest(given.ranks(), -std::int64_t{range.min_val}));
  const auto most = static_cast<int>(greatest(given.ranks(), range.max_val));
  least_exponent_ = least <= most ? least : 0;
  greatest_exponent_ = least <= most ? most : 0;
  view_.active = gather_active_bits(exec, view_, active_.data()) == view_.box.cells() ? nullptr : active_.data();

  view_.links = {};
  link_count_ = may_link ? counts_to_offsets(derive_label, exec, link_offsets_.data(), rows) : 0;
  if (link_count_ == 0) return;
  reserve(exec, link_columns_, "idem::CutCellOperator::columns", link_count_);
  reserve(exec, link_weights_, "idem::CutCellOperator::weights", link_count_);
  view_.links = {link_offsets_.data(), link_columns_.data(), link_weights_.data()};
  gather_links(exec, inputs, view_.links);
}

IDEM_INSTANTIATE_ON_SPACES(class CutCellStencil)

}  // namespace idem::detail
