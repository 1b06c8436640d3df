// Gauss-Legendre quadrature by Golub and Welsch's method: the nodes are the eigenvalues of a tridiagonal matrix, and
// the weights come from the first row of its eigenvectors.
#include <idem/tridiagonal_eigensolver.hpp>

#include <cmath>
#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const int n = 200;
  const Kokkos::View<double*> diagonal("diagonal", n), off_diagonal("off-diagonal", n - 1), nodes("nodes", n);
  const Kokkos::View<double**> vectors("vectors", n, n);
  const auto recurrence = Kokkos::create_mirror_view(off_diagonal);
  for (int k = 1; k < n; ++k) recurrence(k - 1) = k / std::sqrt(4.0 * k * k - 1);
  Kokkos::deep_copy(off_diagonal, recurrence);

  if (!idem::eigh_tridiagonal(exec, diagonal, off_diagonal, nodes, vectors).succeeded()) return 1;

  const auto x = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), nodes);
  const auto q = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), vectors);
  double integral = 0;
  for (int j = 0; j < n; ++j) integral += 2 * q(0, j) * q(0, j) * std::cos(100 * x(j));
  const double error = std::abs(integral - std::sin(100.0) / 50);
  std::printf("The integral of cos(100 x) over [-1, 1] is %.15f, off by %.1e\n", integral, error);
  return error < 1e-13 ? 0 : 1;
}
