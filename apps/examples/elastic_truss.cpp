// A cantilever truss under its own weight. Its rigid motions tell algebraic multigrid what the coarse levels must be
// able to do.
#include <idem/algebraic_multigrid.hpp>
#include <idem/conjugate_gradient.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

#include <iostream>

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Exec::memory_space>, void, int>;

constexpr int length = 240, height = 30, rows = 2 * length * height;

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& values) {
  Kokkos::View<T*> view("truss", values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// Bars join each node to its eight neighbours, and the first nodes to a wall. Repeated columns add up.
Matrix stiffness() {
  std::vector<int> offsets{0}, columns;
  std::vector<double> values;
  for (int row = 0; row < rows; ++row) {
    const int node = row / 2, x = node / height, y = node % height;
    for (int bar = 0; bar < 9; ++bar) {
      const int step[2] = {bar / 3 - 1, bar % 3 - 1};
      if (x + step[0] == length || y + step[1] < 0 || y + step[1] == height) continue;
      for (int j = 0; j < 2; ++j) {
        columns.push_back(2 * node + j);
        values.push_back(step[row % 2] * step[j]);
        if (x + step[0] < 0) continue;
        columns.push_back(2 * (node + step[0] * height + step[1]) + j);
        values.push_back(-step[row % 2] * step[j]);
      }
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  return {"truss", rows, rows, offsets.back(), on_device(values), on_device(offsets), on_device(columns)};
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Matrix a = stiffness();
  std::vector<double> motions, weight;
  for (int x = 0; x < length; ++x) {
    for (int y = 0; y < height; ++y) {
      motions.insert(motions.end(), {1, 0, -1.0 * y, 0, 1, 1.0 * x});
      weight.insert(weight.end(), {0, -1e-6});
    }
  }
  const auto stored = on_device(motions);
  const Kokkos::View<const double**, Kokkos::LayoutRight> rigid_motions(stored.data(), rows, 3);

  const idem::AlgebraicMultigrid m(exec, a, {.block_size = 2}, rigid_motions);
  idem::ConjugateGradient cg(exec, a, m, {.tolerance = 1e-6});
  const idem::CgResult result = cg.solve(on_device(weight), Kokkos::View<double*>("displacement", rows));

  std::cout << m.hierarchy() << idem::to_string(result.status) << " after " << result.iterations << " iterations\n";
  return result.converged() && result.iterations < 40 ? 0 : 1;
}
