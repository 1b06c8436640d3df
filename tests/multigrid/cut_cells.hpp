#pragma once

#include <idem/multigrid.hpp>

#include "cg/solve.hpp"

namespace idem::test {

/// A HostGrid's arrays on the device.
template <class Exec>
struct DeviceGrid {
  Grid grid;
  CutCellCoefficients<Exec> coefficients;

  explicit DeviceGrid(const HostGrid& host) : grid{host.extent[0], host.extent[1], host.extent[2]} {
    for (int side = 0; side < 6; ++side) grid.walls[side] = static_cast<Wall>(host.walls[side]);
    coefficients = CutCellCoefficients<Exec>{.x_faces = keep(host.faces[0]),
                                             .y_faces = keep(host.faces[1]),
                                             .z_faces = keep(host.faces[2]),
                                             .mask = keep(host.mask)};
    if (!host.links.empty()) coefficients.links = upload<double>(Exec{}, host.link_matrix());
    if (host.top.empty()) return;
    coefficients.top_neighbour = keep(host.top);
    coefficients.bottom_neighbour = keep(host.bottom);
  }

  template <class T>
  detail::Array<T, Exec> keep(const std::vector<T>& values) {
    auto array = upload<T>(Exec{}, values);
    kept_.push_back(std::make_shared<decltype(array)>(array));
    return array;
  }

  CutCellOperator<Exec> make() const { return {Exec{}, grid, coefficients}; }

 private:
  std::vector<std::shared_ptr<void>> kept_;
};

template <class Exec>
Outcome solve_grid(const HostGrid& grid, const Values& b, const CgOptions<>& options = {}) {
  ConjugateGradient cg(Exec{}, DeviceGrid<Exec>(grid).make(), options);
  return solve_with(cg, b);
}

inline HostGrid uniform_grid(Index3 extent) {
  return {extent, [](int, const Point&) { return 1.0; }};
}

/// Any mix of walls, closed faces, inactive cells, links and vertical tables.
inline HostGrid random_grid(Random& random, int longest) {
  const auto extent = [&] { return 1 + static_cast<int>(random.below(longest)); };
  HostGrid grid({extent(), extent(), extent()},
                [&](int, const Point&) { return random.below(8) == 0 ? 0 : 1.1 + random.uniform(); });
  const int cells = grid.cells();
  for (int low = 0; low < 6; low += 2) {
    const bool periodic = random.below(3) == 0;
    for (const int side : {low, low + 1})
      grid.walls[side] = periodic ? HostGrid::periodic : static_cast<HostGrid::WallKind>(random.below(2));
    for (int g = 0; g < cells && periodic; ++g) {
      grid.faces[low / 2][grid.face_index(grid.neighbour(g, low + 1), low)] =
          grid.faces[low / 2][grid.face_index(g, low + 1)];
    }
  }
  for (int& active : grid.mask) active = random.below(7) == 0 ? 0 : 1;
  for (auto count = random.below(2) * cells / 9; count > 0; --count)
    grid.links.push_back({random.below(cells), random.below(cells), 2 + random.uniform()});
  if (random.below(3) == 0) {
    // Each layer is sheared by one cell against the one below.
    std::vector<int> top(cells, -1), bottom(cells, -1);
    for (int g = 0; g < cells; ++g) {
      const int above = grid.neighbour(g, 5);
      if (above < 0) continue;
      top[g] = above - grid.cell(g)[0] + (grid.cell(g)[0] + 1) % grid.extent[0];
      bottom[top[g]] = g;
    }
    grid.top = top;
    grid.bottom = bottom;
  }
  return grid;
}

}  // namespace idem::test
