#include "kernels_cg.hpp"

#include <idem/jacobi.hpp>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosSparse_spmv.hpp>

namespace idem::bench {

double kernels_dot(const Vector& x, const Vector& y) { return KokkosBlas::dot(x, y); }

void time_kernels_cg(benchmark::State& state, const Matrix& a, const Vector& b, std::int64_t limit) {
  const std::size_t n = b.size();
  const Vector x("x", n), r("r", n), z("z", n), p("p", n), q("q", n), inverse_diagonal("inverse diagonal", n);
  Kokkos::deep_copy(r, 1);
  Jacobi(Exec(), a).apply(r, inverse_diagonal);
#if KOKKOS_VERSION >= 40300
  KokkosSparse::SPMVHandle<Exec, Matrix, Vector, Vector> handle;
  const auto multiply = [&] { KokkosSparse::spmv(Exec(), &handle, "N", 1.0, a, p, 0.0, q); };
#else
  const auto multiply = [&] { KokkosSparse::spmv("N", 1.0, a, p, 0.0, q); };
#endif

  std::int64_t iterations = 0;
  const auto reset = [&] {
    Kokkos::deep_copy(x, 0);
    Kokkos::deep_copy(r, b);
  };
  time_runs(state, reset, [&] {
    const double target = 1e-16 * KokkosBlas::dot(b, b);
    double rz = 1;
    for (iterations = 0; iterations < limit && KokkosBlas::dot(r, r) > target; ++iterations) {
      KokkosBlas::mult(0.0, z, 1.0, inverse_diagonal, r);
      const double previous_rz = std::exchange(rz, KokkosBlas::dot(r, z));
      KokkosBlas::axpby(1.0, z, iterations == 0 ? 0 : rz / previous_rz, p);
      multiply();
      const double alpha = rz / KokkosBlas::dot(p, q);
      KokkosBlas::axpy(alpha, p, x);
      KokkosBlas::axpy(-alpha, q, r);
    }
  });
  count_iterations(state, iterations);
}

}  // namespace idem::bench
