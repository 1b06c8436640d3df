#include "multigrid/slabs.hpp"

namespace idem::detail {

Slabs checked_slabs(const Grid& grid, const Slab& slab) {
  const char* const who = "idem::CutCellOperator: ";
  const std::int64_t nx = grid.nx, ny = grid.ny, nz = grid.nz;
  require(nx >= 1 && ny >= 1 && nz >= 1, who, "the grid is ", nx, " by ", ny, " by ", nz,
          "; each extent must be at least 1");
  for (int low = 0; low < 6; low += 2) {
    require((grid.walls[low] == Wall::periodic) == (grid.walls[low + 1] == Wall::periodic), who, "walls ", low, " and ",
            low + 1, " face each other, so both or neither must be periodic");
  }
  const auto real = [](std::int64_t n) { return static_cast<double>(n); };
  const double cells = real(nx) * real(ny) * real(nz), plane = cells / real(grid.planes());
  const auto require_room = [&](double own_cells) {
    require(own_cells <= 1e9 && cells <= Partition::most_entries && grid.planes() <= INT32_MAX, who, "the grid is ", nx,
            " by ", ny, " by ", nz, "; the limit is 1e9 cells",
            slab.ranks.size() > 1 ? " on a rank, and 2^33 in all" : "");
  };
  require_room(plane);
  const std::int64_t planes = slab.planes.value_or(slab.ranks.share_of(grid.planes()).size());
  require(planes >= 0, who, "the slab has ", planes, " planes");
  require_room(plane * real(min(planes + 2, grid.planes())));
  require(is_same_everywhere(slab.ranks, grid), who, "the ranks' grids differ");
  const std::vector<std::int64_t> starts = starts_of(slab.ranks, planes);
  require(starts.back() == grid.planes(), who, "the slabs have ", starts.back(), " planes in all, but the grid has ",
          grid.planes());
  const int axis = nz > 1 ? 2 : ny > 1 ? 1 : 0;
  return {{{static_cast<int>(nx), static_cast<int>(ny), static_cast<int>(nz)}},
          axis,
          {starts.begin(), starts.end()},
          slab.ranks.rank()};
}

}  // namespace idem::detail
