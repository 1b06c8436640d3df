// The built-in pressure problems on the unit cube; docs/cut-cells.md defines them.
#pragma once

#include <idem/cut_cell_operator.hpp>

#include "core/hash.hpp"
#include "core/team.hpp"

namespace idem::app {

struct PressureProblem {
  enum Kind { none, box, drops, spheres };

  Kind kind;
  int n;

  Grid grid() const {
    Grid cube{n, n, n};
    cube.walls.fill(kind == box ? Wall::dirichlet : Wall::closed);
    cube.walls[1] = Wall::dirichlet;
    return cube;
  }

  /// The weight of the face on the low side of cell (i, j, k) along `axis`. That index may be n.
  KOKKOS_INLINE_FUNCTION double weight(int axis, int i, int j, int k) const {
    if (kind == box) return 1;
    const int cell[3] = {i, j, k};
    double squared_distance = 0;
    for (int d = 0; d < 3; ++d) {
      const double p = (cell[d] + (d == axis ? 0 : 0.5)) / n;
      const double to_centre = p - (detail::min(static_cast<int>(4 * p), 3) + 0.5) / 4;
      squared_distance += to_centre * to_centre;
    }
    const double opening = detail::min(detail::max(0.5 + n * (detail::sqrt(squared_distance) - 0.09), 0.0), 1.0);
    return kind == spheres ? opening : 1 / (opening + 1000 * (1 - opening));
  }

  /// What that face adds to a diagonal.
  KOKKOS_INLINE_FUNCTION double face(int axis, int i, int j, int k) const {
    const int cell[3] = {i, j, k};
    if (cell[axis] != 0 && cell[axis] != n) return weight(axis, i, j, k);
    return kind == box || i == n ? 2 * weight(axis, i, j, k) : 0;
  }

  KOKKOS_INLINE_FUNCTION double diagonal(int i, int j, int k) const {
    return face(0, i, j, k) + face(0, i + 1, j, k) + face(1, i, j, k) + face(1, i, j + 1, k) + face(2, i, j, k) +
           face(2, i, j, k + 1);
  }

  KOKKOS_INLINE_FUNCTION double right_hand_side(std::int64_t g) const {
    return diagonal(static_cast<int>(g % n), static_cast<int>(g / n % n), static_cast<int>(g / n / n)) *
           detail::hashed_uniform(g);
  }

  std::int64_t cells() const { return std::int64_t{n} * n * n; }
};

struct FillFaces {
  PressureProblem problem;
  int axis, first_plane;
  double* faces;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t f) const {
    const int nx = problem.n + (axis == 0 ? 1 : 0), ny = problem.n + (axis == 1 ? 1 : 0);
    faces[f] = problem.weight(axis, static_cast<int>(f % nx), static_cast<int>(f / nx % ny),
                              first_plane + static_cast<int>(f / nx / ny));
  }
};

struct FillRightHandSide {
  PressureProblem problem;
  std::int64_t first_cell;
  double* b;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t g) const { b[g] = problem.right_hand_side(first_cell + g); }
};

/// Of this rank's share of the planes.
template <class Exec>
struct PressureFaces {
  Grid grid;
  Ranks ranks;
  std::array<detail::Array<double, Exec>, 3> faces;

  PressureFaces(const Exec& exec, const PressureProblem& problem, const Ranks& among = {})
      : grid(problem.grid()), ranks(among) {
    const std::int64_t n = problem.n;
    const Ranks::Range planes = ranks.share_of(n);
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t count = axis < 2 ? n * (n + 1) * planes.size() : n * n * (planes.size() + 1);
      faces[axis] = detail::allocate<detail::Array<double, Exec>>(exec, "idem::app::faces", count);
      detail::for_each_index("idem::app::faces", exec, count,
                             FillFaces{problem, axis, static_cast<int>(planes.first), faces[axis].data()});
    }
  }

  CutCellCoefficients<Exec> coefficients() const {
    return {.x_faces = faces[0], .y_faces = faces[1], .z_faces = faces[2]};
  }
  CutCellOperator<Exec> make_operator(const Exec& exec) const { return {exec, grid, coefficients(), Slab{ranks}}; }
};

template <class Exec>
detail::Array<double, Exec> right_hand_side(const Exec& exec, const PressureProblem& problem, const Ranks& ranks = {}) {
  const Ranks::Range planes = ranks.share_of(problem.n);
  const std::int64_t plane = problem.cells() / problem.n;
  auto b = detail::allocate<detail::Array<double, Exec>>(exec, "idem::app::b", planes.size() * plane);
  detail::for_each_index("idem::app::b", exec, b.size(), FillRightHandSide{problem, planes.first * plane, b.data()});
  return b;
}

}  // namespace idem::app
