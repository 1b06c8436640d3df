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

  /// Along one axis, from a cell's low face or else its middle to the nearest sphere's.
  KOKKOS_FORCEINLINE_FUNCTION double square_to_centre(int cell, bool from_face) const {
    const double p = (cell + (from_face ? 0 : 0.5)) / n;
    const double to_centre = p - (detail::min(static_cast<int>(4 * p), 3) + 0.5) / 4;
    return to_centre * to_centre;
  }

  /// The weight of the face on the low side of cell (i, j, k) along `axis`. That index may be n.
  KOKKOS_FORCEINLINE_FUNCTION double weight(int axis, int i, int j, int k) const {
    if (kind == box) return 1;
    const double squared_distance =
        square_to_centre(i, axis == 0) + square_to_centre(j, axis == 1) + square_to_centre(k, axis == 2);
    const double opening = detail::min(detail::max(0.5 + n * (detail::sqrt(squared_distance) - 0.09), 0.0), 1.0);
    return kind == spheres ? opening : 1 / (opening + 1000 * (1 - opening));
  }

  /// What that face adds to a diagonal.
  KOKKOS_FORCEINLINE_FUNCTION double face(int axis, int i, int j, int k) const {
    const int place = axis == 0 ? i : axis == 1 ? j : k;
    const double at_a_wall = kind == box || i == n ? 2 : 0;
    return weight(axis, i, j, k) * (place != 0 && place != n ? 1 : at_a_wall);
  }

  KOKKOS_FORCEINLINE_FUNCTION double diagonal(int i, int j, int k) const {
    return face(0, i, j, k) + face(0, i + 1, j, k) + face(1, i, j, k) + face(1, i, j + 1, k) + face(2, i, j, k) +
           face(2, i, j, k + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION double right_hand_side(int i, int j, int k) const {
    return diagonal(i, j, k) * detail::hashed_uniform(i + n * (j + std::int64_t{n} * k));
  }

  std::int64_t cells() const { return std::int64_t{n} * n * n; }
};

/// Fills an array of `nx` by `ny` by some planes with `value(i, j, k)`. A CPU thread takes whole lines, along which
/// most of the arithmetic does not change.
template <class Value, bool ByLines>
struct FillPlanes {
  unsigned nx, ny;
  int first_plane;
  Value value;
  double* array;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto line = static_cast<unsigned>(ByLines ? index : index / nx);
    const auto j = static_cast<int>(line % ny), k = first_plane + static_cast<int>(line / ny);
    const auto first = static_cast<int>(ByLines ? 0 : index % nx), last = ByLines ? static_cast<int>(nx) : first + 1;
    double* const to = array + std::int64_t{line} * nx;
    const Value own = value;
    IDEM_SIMD_LOOP
    for (int i = first; i < last; ++i) to[i] = own(i, j, k);
  }
};

template <class Exec, class Value>
detail::Array<double, Exec> tabulate(const char* label, const Exec& exec, unsigned nx, unsigned ny, Ranks::Range planes,
                                     const Value& value) {
  constexpr bool by_lines = detail::runs_on_host<Exec>;
  const std::int64_t lines = planes.size() * ny;
  auto array = detail::allocate<detail::Array<double, Exec>>(exec, label, lines * nx);
  detail::for_each_index(label, exec, by_lines ? lines : lines * nx,
                         FillPlanes<Value, by_lines>{nx, ny, static_cast<int>(planes.first), value, array.data()});
  return array;
}

struct FaceWeight {
  PressureProblem problem;
  int axis;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k) const { return problem.weight(axis, i, j, k); }
};

struct Load {
  PressureProblem problem;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k) const { return problem.right_hand_side(i, j, k); }
};

/// Of this rank's share of the planes.
template <class Exec>
struct PressureFaces {
  Grid grid;
  Ranks ranks;
  std::array<detail::Array<double, Exec>, 3> faces;

  PressureFaces(const Exec& exec, const PressureProblem& problem, const Ranks& among = {})
      : grid(problem.grid()), ranks(among) {
    const Ranks::Range planes = ranks.share_of(problem.n);
    for (int axis = 0; axis < 3; ++axis) {
      faces[axis] = tabulate("idem::app::faces", exec, problem.n + (axis == 0 ? 1 : 0), problem.n + (axis == 1 ? 1 : 0),
                             {planes.first, planes.last + (axis == 2 ? 1 : 0)}, FaceWeight{problem, axis});
    }
  }

  CutCellCoefficients<Exec> coefficients() const {
    return {.x_faces = faces[0], .y_faces = faces[1], .z_faces = faces[2]};
  }
  CutCellOperator<Exec> make_operator(const Exec& exec) const { return {exec, grid, coefficients(), Slab{ranks}}; }
};

template <class Exec>
detail::Array<double, Exec> right_hand_side(const Exec& exec, const PressureProblem& problem, const Ranks& ranks = {}) {
  return tabulate("idem::app::b", exec, problem.n, problem.n, ranks.share_of(problem.n), Load{problem});
}

}  // namespace idem::app
