#include <idem/kronecker_census.hpp>

#include "blas.hpp"

namespace idem::bench {
namespace {

/// The character table is included.
void kronecker_idem(benchmark::State& state) {
  time_runs(state, [&] {
    KroneckerCensus<Exec> engine(Exec(), static_cast<int>(state.range(0)));
    if (!engine.run(0, engine.slabs()).passes_check()) state.SkipWithError("the check failed");
  });
}

/// One product of the table's size for each μ, timed on a few and scaled up. It has no table to make, and no
/// statistics.
void kronecker_blas(benchmark::State& state) {
  const auto count = static_cast<int>(partitions_of(static_cast<int>(state.range(0))).size());
  const Vector a = random_vector(count * count, 0), b = random_vector(count * count, 1), c("c", count * count);
  const Blas blas;
  const auto multiply = [&] { blas.gemm(true, count, count, a.data(), b.data(), c.data()); };
  multiply();
  for ([[maybe_unused]] auto run : state)
    state.SetIterationTime(count * std::min({seconds_for(multiply), seconds_for(multiply), seconds_for(multiply)}));
  name_peer(state);
}

constexpr int order = detail::runs_on_host<Exec> ? 22 : 30;
BENCHMARK(kronecker_idem)->UseManualTime()->Unit(benchmark::kMillisecond)->Arg(order);
BENCHMARK(kronecker_blas)->UseManualTime()->Unit(benchmark::kMillisecond)->Arg(order);

}  // namespace
}  // namespace idem::bench
