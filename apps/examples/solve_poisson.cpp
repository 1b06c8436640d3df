// Solves -u'' = 2 with u(0) = u(1) = 0, without a matrix, and compares with the exact u = t(1 - t).
#include <idem/conjugate_gradient.hpp>
#include <idem/order_free_sum.hpp>

#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;
using ConstVector = Kokkos::View<const double*>;

constexpr int n = 1023;
constexpr double h = 1.0 / (n + 1);

void second_difference(const Exec& exec, const ConstVector& x, const Vector& y) {
  Kokkos::parallel_for(
      "second_difference", Kokkos::RangePolicy<Exec>(exec, 0, n),
      KOKKOS_LAMBDA(int i) { y(i) = 2 * x(i) - (i > 0 ? x(i - 1) : 0) - (i + 1 < n ? x(i + 1) : 0); });
}

double squared_error(const Exec& exec, const ConstVector& u) {
  idem::OrderFreeAccumulator<double> total;
  Kokkos::parallel_reduce(
      "squared_error", Kokkos::RangePolicy<Exec>(exec, 0, n),
      KOKKOS_LAMBDA(int i, idem::OrderFreeAccumulator<double>& sum) {
        const double t = (i + 1) * h;
        const double error = u(i) - t * (1 - t);
        sum += h * error * error;
      },
      idem::OrderFreeSum<double>(total));
  return total.value();
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Exec exec;
  const Vector b("b", n), u("u", n);
  Kokkos::deep_copy(exec, b, 2 * h * h);

  idem::ConjugateGradient cg(exec, idem::matrix_free<double>(exec, n, second_difference), {.tolerance = 1e-9});
  const idem::CgResult result = cg.solve(b, u);

  const double error = squared_error(exec, u);
  std::printf("%s after %ld iterations, squared error %.1e\n", std::string(idem::to_string(result.status)).c_str(),
              static_cast<long>(result.iterations), error);
  return result.succeeded() && error < 1e-18 ? 0 : 1;
}
