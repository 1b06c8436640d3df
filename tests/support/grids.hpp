// A cut-cell problem on the host, assembled face by face from the manual's definition without any library code.
#pragma once

#include "support/support.hpp"

#include <array>
#include <functional>

namespace idem::test {

using Point = std::array<double, 3>;
using Index3 = std::array<int, 3>;

struct HostGrid {
  enum WallKind { closed, dirichlet, periodic };

  Index3 extent;
  std::array<WallKind, 6> walls = {};
  std::array<Values, 3> faces;
  std::vector<int> mask, top, bottom;
  /// Each pair once.
  std::vector<Entry> links;

  /// `weight(axis, centre)` is called for each face of the unit cube's grid.
  HostGrid(Index3 cells_along, const std::function<double(int, const Point&)>& weight);

  int cells() const { return extent[0] * extent[1] * extent[2]; }
  Index3 cell(int g) const { return {g % extent[0], g / extent[0] % extent[1], g / extent[0] / extent[1]}; }
  Point centre(int g) const;
  /// Sides run west, east, south, north, bottom, top.
  int face_index(int g, int side) const;
  int neighbour(int g, int side) const;

  io::SparseMatrix link_matrix() const;
  /// With a unit row for each inactive cell.
  io::SparseMatrix matrix() const;
  /// Zero for inactive cells.
  Values diagonal() const;
  /// The diagonal times hashed numbers in [-1, 1).
  Values right_hand_side() const;

 private:
  std::vector<Entry> entries() const;
};

/// The distance to the nearest of the 64 spheres of the pressure problems, as an opening from 0 to 1.
double sphere_opening(const Point& p, int n);
HostGrid pressure_grid(const std::string& name, int n);

}  // namespace idem::test
