#include "support/grids.hpp"

#include <algorithm>
#include <cmath>

namespace idem::test {

HostGrid::HostGrid(Index3 cells_along, const std::function<double(int, const Point&)>& weight)
    : extent(cells_along), mask(cells(), 1) {
  for (int axis = 0; axis < 3; ++axis) {
    Index3 count = extent;
    ++count[axis];
    for (int f = 0; f < count[0] * count[1] * count[2]; ++f) {
      const Index3 at{f % count[0], f / count[0] % count[1], f / count[0] / count[1]};
      Point p{};
      for (int d = 0; d < 3; ++d) p[d] = (at[d] + (d == axis ? 0 : 0.5)) / extent[d];
      faces[axis].push_back(weight(axis, p));
    }
  }
}

Point HostGrid::centre(int g) const {
  const Index3 at = cell(g);
  return {(at[0] + 0.5) / extent[0], (at[1] + 0.5) / extent[1], (at[2] + 0.5) / extent[2]};
}

int HostGrid::face_index(int g, int side) const {
  Index3 at = cell(g), count = extent;
  at[side / 2] += side % 2;
  ++count[side / 2];
  return at[0] + count[0] * (at[1] + count[1] * at[2]);
}

int HostGrid::neighbour(int g, int side) const {
  if (side >= 4 && !top.empty()) return side == 5 ? top[g] : bottom[g];
  Index3 at = cell(g);
  int& along = at[side / 2];
  along += side % 2 == 1 ? 1 : -1;
  if (walls[side] == periodic) along = (along + extent[side / 2]) % extent[side / 2];
  return along < 0 || along == extent[side / 2] ? -1 : at[0] + extent[0] * (at[1] + extent[1] * at[2]);
}

std::vector<Entry> HostGrid::entries() const {
  std::vector<Entry> all;
  const auto couple = [&](std::int64_t a, std::int64_t b, double w) {
    if (mask[a] != 0 && mask[b] != 0 && a != b && w != 0)
      all.insert(all.end(), {{a, b, -w}, {b, a, -w}, {a, a, w}, {b, b, w}});
  };
  for (int g = 0; g < cells(); ++g) {
    for (int side = 0; side < 6; ++side) {
      const double weight = faces[side / 2][face_index(g, side)];
      const int other = neighbour(g, side);
      if (other >= 0 && side % 2 == 1) couple(g, other, weight);
      const bool at_wall = cell(g)[side / 2] == (side % 2) * (extent[side / 2] - 1);
      if (other < 0 && at_wall && walls[side] == dirichlet && mask[g] != 0) all.push_back({g, g, 2 * weight});
    }
  }
  for (const Entry& link : links) couple(link.row, link.column, link.value);
  return all;
}

io::SparseMatrix HostGrid::link_matrix() const {
  std::vector<Entry> both = links;
  for (const Entry& link : links) both.push_back({link.column, link.row, link.value});
  return from_entries(cells(), both);
}

Values HostGrid::diagonal() const {
  Values sums(cells());
  for (const Entry& entry : entries()) sums[entry.row] += entry.row == entry.column ? entry.value : 0;
  return sums;
}

// The diagonal stays in its separate terms, so that the matrix is exact.
io::SparseMatrix HostGrid::matrix() const {
  std::vector<Entry> all = entries();
  const Values sums = diagonal();
  for (int g = 0; g < cells(); ++g) {
    if (sums[g] == 0) all.push_back({g, g, 1});
  }
  return from_entries(cells(), all);
}

Values HostGrid::right_hand_side() const {
  Values b = diagonal();
  std::uint64_t state = 0;
  for (double& value : b) {
    std::uint64_t z = state += 0x9E3779B97F4A7C15ULL;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL;
    value *= static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
  }
  return b;
}

double sphere_opening(const Point& p, int n) {
  double squared = 0;
  for (const double x : p) {
    const double nearest =
        std::min({std::abs(x - 0.125), std::abs(x - 0.375), std::abs(x - 0.625), std::abs(x - 0.875)});
    squared += nearest * nearest;
  }
  return std::clamp(0.5 + n * (std::sqrt(squared) - 0.09), 0.0, 1.0);
}

HostGrid pressure_grid(const std::string& name, int n) {
  const bool box = name == "box", drops = name == "drops";
  HostGrid grid({n, n, n}, [&](int, const Point& p) {
    const double opening = box ? 1 : sphere_opening(p, n);
    return drops ? 1 / (opening + 1000 * (1 - opening)) : opening;
  });
  if (box) grid.walls.fill(HostGrid::dirichlet);
  grid.walls[1] = HostGrid::dirichlet;
  return grid;
}

}  // namespace idem::test
