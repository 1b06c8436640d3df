// The built-in pressure problems on the unit cube; docs/cg.md defines them.
#pragma once

#include <idem/io.hpp>

#include "core/hash.hpp"
#include "core/math.hpp"

namespace idem::app {

struct PressureProblem {
  enum Kind { none, box, drops, spheres };

  Kind kind;
  int n;

  /// What the face on the low side of cell (i, j, k) along `axis` adds to a diagonal. That index may be n.
  KOKKOS_INLINE_FUNCTION double face(int axis, int i, int j, int k) const {
    const int cell[3] = {i, j, k};
    const bool on_wall = cell[axis] == 0 || cell[axis] == n;
    if (kind == box) return on_wall ? 2 : 1;
    if (on_wall && i != n) return 0;
    double squared_distance = 0;
    for (int d = 0; d < 3; ++d) {
      const double p = (cell[d] + (d == axis ? 0 : 0.5)) / n;
      const double to_centre = p - (detail::min(static_cast<int>(4 * p), 3) + 0.5) / 4;
      squared_distance += to_centre * to_centre;
    }
    const double opening = detail::min(detail::max(0.5 + n * (detail::sqrt(squared_distance) - 0.09), 0.0), 1.0);
    return (on_wall ? 2 : 1) * (kind == spheres ? opening : 1 / (opening + 1000 * (1 - opening)));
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

  /// With a unit row for each closed cell.
  io::SparseMatrix matrix() const {
    io::SparseMatrix a{cells(), cells(), {0}, {}, {}};
    a.indices.reserve(7 * cells());
    a.values.reserve(7 * cells());
    for (int g = 0; g < cells(); ++g) {
      const int i = g % n, j = g / n % n, k = g / n / n;
      const auto add = [&](bool inside, int distance, double value) {
        if (!inside || value == 0) return;
        a.indices.push_back(g + distance);
        a.values.push_back(value);
      };
      const double centre = diagonal(i, j, k);
      add(k > 0, -n * n, -face(2, i, j, k));
      add(j > 0, -n, -face(1, i, j, k));
      add(i > 0, -1, -face(0, i, j, k));
      add(true, 0, centre == 0 ? 1 : centre);
      add(i + 1 < n, 1, -face(0, i + 1, j, k));
      add(j + 1 < n, n, -face(1, i, j + 1, k));
      add(k + 1 < n, n * n, -face(2, i, j, k + 1));
      a.offsets.push_back(std::ssize(a.values));
    }
    return a;
  }

  std::vector<double> right_hand_side() const {
    std::vector<double> b(cells());
    for (std::int64_t g = 0; g < cells(); ++g) b[g] = right_hand_side(g);
    return b;
  }
};

}  // namespace idem::app
