#include "blas.hpp"
#include "dense/product.hpp"

namespace idem::bench {
namespace {

/// The arguments are n, and whether k is the operands' fast index.
void product(benchmark::State& state, bool is_peer) {
  const auto n = static_cast<int>(state.range(0));
  const bool by_depth = state.range(1) != 0;
  const Vector a = random_vector(n * n, 0), b = random_vector(n * n, 1), c("c", n * n);
  if (is_peer) {
    const Blas blas;
    time_runs(state, [&] { blas.gemm(by_depth, n, n, a.data(), b.data(), c.data()); });
    name_peer(state);
  } else {
    const detail::Multiplier<double, Exec> multiplier(Exec(), n, n);
    const int index_stride = by_depth ? n : 1, depth_stride = by_depth ? 1 : n;
    const detail::Product<double, detail::StoreTo<double>> job{
        n, n, n, {a.data(), index_stride, depth_stride}, {b.data(), index_stride, depth_stride}, {c.data(), 1, n}};
    time_runs(state, [&] { multiplier.multiply("idem::bench::product", job); });
  }
  state.counters["flops"] = benchmark::Counter(2.0 * n * n * n, benchmark::Counter::kIsIterationInvariantRate);
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->ArgsProduct({{4096, 4095, 1000, 200}, {0, 1}});
}

BENCHMARK_CAPTURE(product, idem, false)->Apply(sizes);
BENCHMARK_CAPTURE(product, blas, true)->Apply(sizes);

}  // namespace
}  // namespace idem::bench
