// How a grid is dealt out: each rank holds a run of planes across one axis, the last that has more than one cell.
#pragma once

#include <idem/cut_cell_operator.hpp>

#include "multigrid/box.hpp"
#include "ranks/halo.hpp"

#include <algorithm>

namespace idem::detail {

template <class Real>
struct LinksToAGhost {
  Links<Real> links;
  Numbering numbering;
  /// How far past a node a stencil reads, whatever its weights.
  int reach;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t node) const {
    bool any = numbering.far_count > 0 && node + reach >= numbering.first_far();
    links.for_each(node, [&](int other, Real) { any = any || !numbering.is_own(other); });
    return any;
  }
};

struct Slabs {
  /// Its cells may be too many for an int.
  Box whole;
  int axis;
  /// Each rank's first plane, and then the number of planes.
  std::vector<int> starts;
  int rank;

  bool is_shared() const { return starts.size() > 2; }
  int plane_cells() const { return (axis > 0 ? whole.extent[0] : 1) * (axis > 1 ? whole.extent[1] : 1); }
  std::int64_t whole_cells() const { return std::int64_t{plane_cells()} * whole.extent[axis]; }

  Range own() const { return {starts[rank], starts[rank + 1]}; }
  /// With a plane of ghosts on each side that has a neighbour.
  Range window() const {
    if (own().size() == 0) return own();
    return {max(starts[rank] - 1, 0), min(starts[rank + 1] + 1, whole.extent[axis])};
  }

  Box box_of(Range planes) const {
    Box box = whole;
    box.extent[axis] = static_cast<int>(planes.size());
    return box;
  }

  /// Local numbers count from the plane `zero`.
  Numbering numbering(std::int64_t zero) const {
    const auto run_of = [&](Range planes) {
      return Run{planes.first * plane_cells(), (planes.first - zero) * plane_cells(), planes.size() * plane_cells()};
    };
    return {run_of(own()), run_of(window())};
  }

  int owner_of(std::int64_t cell) const {
    return static_cast<int>(std::ranges::upper_bound(starts, cell / plane_cells()) - starts.begin()) - 1;
  }
};

/// Throws unless the grid is sound and the ranks' slabs make it up.
Slabs checked_slabs(const Grid& grid, const Slab& slab);

}  // namespace idem::detail
