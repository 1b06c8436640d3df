// The operator as the kernels see it:  (Ax)[g] = excess[g] · x[g] + Σ weight · (x[g] − x[neighbour]).
// Differences keep the digits that a large diagonal would cancel, and make constants exact null vectors. Whatever is
// not a regular neighbour, periodic faces included, is a link, so the stencil itself needs no coordinates.
#pragma once

#include "multigrid/cut_cell_inputs.hpp"

namespace idem::detail {

/// Bits 0 to 5 of a cell's flags say which of its regular faces are open.
inline constexpr unsigned has_excess_flag = 1U << 6, active_flag = 1U << 7;

struct StencilView {
  Box box;
  const double* faces[3];
  unsigned char* flags;
  /// Valid where the flag is set.
  double* excess;
  ActiveBits active;
  Links<double> links;

  KOKKOS_FORCEINLINE_FUNCTION double excess_of(std::int64_t g) const {
    return (flags[g] & has_excess_flag) != 0 ? excess[g] : 0;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_coupling(int g, const Visit& visit) const {
    const unsigned open = flags[g];
    for (int axis = 2; axis >= 0; --axis) {
      if ((open >> 2 * axis & 1) != 0) visit(g - box.stride(axis), faces[axis][g - box.stride(axis)]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      if ((open >> 2 * axis & 2) != 0) visit(g + box.stride(axis), faces[axis][g]);
    }
    links.for_each(g, visit);
  }

  KOKKOS_FORCEINLINE_FUNCTION double diagonal(int g) const {
    double sum = excess_of(g);
    for_each_coupling(g, [&](int, double weight) { sum += weight; });
    return sum;
  }

  // What NullSpace asks of a graph.
  KOKKOS_FORCEINLINE_FUNCTION bool is_grounded(int g) const {
    return (flags[g] & (active_flag | has_excess_flag)) != active_flag;
  }
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_neighbour(int g, const Visit& visit) const {
    for_each_coupling(g, [&](int other, double) { visit(other); });
  }
};

template <class Exec>
class CutCellStencil {
 public:
  CutCellStencil(const Exec& exec, const InputsView& inputs);

  /// Throws, naming a cell, if a weight in use is negative, not finite or not symmetric.
  void derive(const Exec& exec, const CutCellInputs<Exec>& given);

  const StencilView& view() const { return view_; }
  int link_count() const { return link_count_; }
  /// Binary exponents of the smallest and largest active diagonal entry.
  int least_exponent() const { return least_exponent_; }
  int greatest_exponent() const { return greatest_exponent_; }

 private:
  StencilView view_{};
  Array<unsigned char, Exec> flags_;
  Array<double, Exec> excess_, link_weights_;
  Array<std::uint32_t, Exec> active_;
  Array<int, Exec> link_offsets_, link_columns_;
  int link_count_ = 0, least_exponent_ = 0, greatest_exponent_ = 0;
};

}  // namespace idem::detail
