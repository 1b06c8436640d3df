// Prints the fingerprint of a solve, and of an order-free sum in this file's own kernel. The inputs are small integers,
// so no flag can change them.
#include <idem/conjugate_gradient.hpp>
#include <idem/fingerprint.hpp>
#include <idem/order_free_sum.hpp>

#include <KokkosSparse_CrsMatrix.hpp>

#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Exec, Exec::memory_space>, void, int>;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int n = 5000;
  const Kokkos::View<int*> offsets("offsets", n + 1), columns("columns", 3 * n);
  const Kokkos::View<double*> values("values", 3 * n), b("b", n), x("x", n);
  Kokkos::parallel_for(
      n, KOKKOS_LAMBDA(int i) {
        offsets(i + 1) = 3 * (i + 1);
        b(i) = i % 13 - 6;
        for (int k = 0; k < 3; ++k) {
          columns(3 * i + k) = (i + n + k - 1) % n;
          values(3 * i + k) = k != 1 ? -1 : i % 97 == 0 ? 3 : 2;
        }
      });
  const idem::CgResult result =
      idem::ConjugateGradient(Exec(), Matrix("A", n, n, 3 * n, values, offsets, columns)).solve(b, x);

  idem::OrderFreeAccumulator<double> total;
  Kokkos::parallel_reduce(
      n, KOKKOS_LAMBDA(int i, idem::OrderFreeAccumulator<double>& sum) { sum += x(i); },
      idem::OrderFreeSum<double>(total));
  const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  std::puts(idem::Fingerprint()
                .add(std::span<const double>(on_host.data(), n))
                .add(result.residual)
                .add(total.value())
                .hex()
                .c_str());
  return result.converged() ? 0 : 1;
}
