#include <idem/rank_one_merge.hpp>
#include <idem/symmetric_eigensolver.hpp>
#include <idem/tridiagonal_eigensolver.hpp>

#include "core/hash.hpp"
#include "lapack.hpp"

namespace idem::bench {
namespace {

enum class Route { vendor, by_columns, by_rows, batch_fastest, values, rank_one };

enum Kind { random_tridiagonal, toeplitz, random_dense };

template <class Matrices>
struct FillSymmetric {
  Matrices matrices;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    const std::int64_t n = matrices.extent(1), item = k / (n * n), j = k / n % n, i = k % n;
    matrices(item, j, i) = detail::hashed_uniform((item * n + detail::max(i, j)) * n + detail::min(i, j));
  }
};

template <class Scalar>
EigenBatch<Scalar> make_batch(int n, int items, Kind kind) {
  using Batch = EigenBatch<Scalar>;
  const auto table = [&](int length, Scalar constant, std::uint64_t seed) {
    typename Batch::Table entries("entries", items, length);
    const auto host = Kokkos::create_mirror_view(entries);
    for (std::size_t k = 0; k < host.size(); ++k)
      host.data()[k] = kind == toeplitz ? constant : static_cast<Scalar>(detail::hashed_uniform(2 * k + seed));
    Kokkos::deep_copy(entries, host);
    return entries;
  };
  const typename Batch::Matrices dense("dense", kind == random_dense ? items : 0, n, n);
  detail::for_each_index("fill", Exec(), dense.size(), FillSymmetric<typename Batch::Matrices>{dense});
  return {n,
          items,
          table(n, 2, 0),
          table(n - 1, -1, 1),
          table(n, 0, 1),
          typename Batch::Matrices("vectors", items, n, n),
          dense};
}

/// The arguments are n, the batch, and the Kind.
template <class Scalar>
void eigen(benchmark::State& state, Route route) {
  const auto n = static_cast<int>(state.range(0)), items = static_cast<int>(state.range(1));
  const auto batch = make_batch<Scalar>(n, items, Kind(state.range(2)));
  using Solver = TridiagonalEigensolver<Scalar>;
  typename Solver::Vectors vectors;
  if (route == Route::by_rows) {
    vectors = batch.vectors;
  } else if (route == Route::batch_fastest) {
    vectors = Kokkos::View<Scalar***, Kokkos::LayoutLeft>(batch.vectors.data(), items, n, n);
  } else if (route != Route::values) {
    const Kokkos::LayoutStride like_lapack(items, n * n, n, 1, n, n);
    vectors = Kokkos::View<Scalar***, Kokkos::LayoutStride>(batch.vectors.data(), like_lapack);
  }
  const EigenOptions options{items, route != Route::values};
  if (route == Route::vendor) {
    time_vendor(state, batch);
  } else if (route == Route::rank_one) {
    RankOneMerge<Scalar> merge(Exec(), n, options);
    const typename EigenBatch<Scalar>::Table values("values", items, n);
    time_runs(state, [&] { merge.solve(batch.diagonal, batch.values, 1, values, vectors); });
  } else if (batch.dense.size() > 0) {
    SymmetricEigensolver<Scalar> solver(Exec(), n, options);
    time_runs(state, [&] { solver.solve(batch.dense, batch.values, vectors); });
  } else {
    Solver solver(Exec(), n, options);
    time_runs(state, [&] { solver.solve(batch.diagonal, batch.off_diagonal, batch.values, vectors); });
  }
}

using Sizes = std::vector<std::pair<int, int>>;

/// A CPU gets a sixteenth of each batch.
void add(benchmark::internal::Benchmark* benchmark, const Sizes& sizes) {
  constexpr bool on_host = detail::runs_on_host<Exec>;
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond);
  for (const auto& [n, items] : sizes) {
    for (const Kind kind : {random_tridiagonal, toeplitz, random_dense}) {
      if (!on_host || n < 8192) benchmark->Args({n, on_host ? std::max(items / 16, 1) : items, kind});
    }
  }
}

void table(benchmark::internal::Benchmark* benchmark) {
  add(benchmark,
      {{16, 16384}, {32, 16384}, {64, 4096}, {128, 2048}, {256, 512}, {512, 128}, {1024, 32}, {4096, 1}, {8192, 1}});
}
void odd(benchmark::internal::Benchmark* benchmark) {
  add(benchmark, {{3, 1'000'000},
                  {4, 1'000'000},
                  {8, 262'144},
                  {9, 262'144},
                  {33, 16384},
                  {65, 4096},
                  {100, 2048},
                  {129, 2048},
                  {320, 512},
                  {1000, 32},
                  {100, 1}});
}
void few(benchmark::internal::Benchmark* benchmark) { add(benchmark, {{32, 16384}, {256, 512}, {4096, 1}}); }

const auto eigen_f64 = eigen<double>, eigen_f32 = eigen<float>;
BENCHMARK_CAPTURE(eigen_f64, idem, Route::by_columns)->Apply(table)->Apply(odd);
BENCHMARK_CAPTURE(eigen_f64, vendor, Route::vendor)->Apply(table);
BENCHMARK_CAPTURE(eigen_f32, idem, Route::by_columns)->Apply(table)->Apply(odd);
BENCHMARK_CAPTURE(eigen_f32, vendor, Route::vendor)->Apply(table);
BENCHMARK_CAPTURE(eigen_f64, by_rows, Route::by_rows)->Apply(few);
BENCHMARK_CAPTURE(eigen_f64, batch_fastest, Route::batch_fastest)->Apply(few);
BENCHMARK_CAPTURE(eigen_f64, values, Route::values)->Apply(few);
BENCHMARK_CAPTURE(eigen_f64, rank_one, Route::rank_one)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Args({32, 16384, 0})
    ->Args({256, 512, 0})
    ->Args({4096, 1, 0});

}  // namespace
}  // namespace idem::bench
