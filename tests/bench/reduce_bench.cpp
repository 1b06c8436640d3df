#include <idem/order_free_sum.hpp>
#include <idem/reductions.hpp>

#include "core/hash.hpp"
#include "kernels_cg.hpp"

namespace idem::bench {

Vector random_vector(std::int64_t size, std::int64_t seed) {
  Vector x("x", size);
  Kokkos::parallel_for(size, KOKKOS_LAMBDA(std::int64_t i) { x(i) = detail::hashed_uniform(seed * size + i); });
  return x;
}

double plain_sum(const Vector& x) {
  double total = 0;
  Kokkos::parallel_reduce(x.size(), KOKKOS_LAMBDA(int i, double& sum) { sum += x(i); }, total);
  return total;
}

double order_free_sum(const Vector& x) {
  OrderFreeAccumulator<double> total;
  Kokkos::parallel_reduce(
      x.size(), KOKKOS_LAMBDA(int i, OrderFreeAccumulator<double>& sum) { sum += x(i); }, OrderFreeSum<double>(total));
  return total.value();
}

namespace {

double fixed_order_sum(const Vector& x) { return idem::sum(Exec(), x); }
double fixed_order_dot(const Vector& x, const Vector& y) { return idem::dot(Exec(), x, y); }

void sum_of(benchmark::State& state, double (*function)(const Vector&)) {
  const Vector x = random_vector(state.range(0), 0);
  time_runs(state, [&] { benchmark::DoNotOptimize(function(x)); });
}

void dot_of(benchmark::State& state, double (*function)(const Vector&, const Vector&)) {
  const Vector x = random_vector(state.range(0), 0), y = random_vector(state.range(0), 1);
  time_runs(state, [&] { benchmark::DoNotOptimize(function(x, y)); });
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMicrosecond)->Arg(1000)->Arg(1'000'003)->Arg(1 << 24);
}

BENCHMARK_CAPTURE(sum_of, plain_parallel_reduce, plain_sum)->Apply(sizes);
BENCHMARK_CAPTURE(sum_of, order_free_reducer, order_free_sum)->Apply(sizes);
BENCHMARK_CAPTURE(sum_of, idem, fixed_order_sum)->Apply(sizes);
BENCHMARK_CAPTURE(dot_of, idem, fixed_order_dot)->Apply(sizes);
BENCHMARK_CAPTURE(dot_of, kokkos_kernels, kernels_dot)->Apply(sizes);

}  // namespace
}  // namespace idem::bench
