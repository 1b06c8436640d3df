#include <idem/least_squares.hpp>

#include "blas.hpp"
#include "core/team.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cusolverDn.h>
#else
// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
extern "C" void dgels_(const char*, const int*, const int*, const int*, double*, const int*, double*, const int*,
                       double*, const int*, int*, std::size_t);
#endif

namespace idem::bench {
namespace {

/// The arguments are n and p. The peer overwrites its inputs, which are restored outside the timing.
void fit_qr(benchmark::State& state) {
  const auto n = static_cast<int>(state.range(0)), p = static_cast<int>(state.range(1));
  const Vector x = random_vector(std::int64_t{n} * p, 0), y = random_vector(n, 1), a("a", x.size()), b("b", n);
  const auto restore = [&] {
    Kokkos::deep_copy(a, x);
    Kokkos::deep_copy(b, y);
  };
#ifdef KOKKOS_ENABLE_CUDA
  cusolverDnHandle_t solver{};
  cublasHandle_t blas{};
  cusolverDnCreate(&solver);
  cublasCreate(&blas);
  cusolverDnSetStream(solver, Exec().cuda_stream());
  cublasSetStream(blas, Exec().cuda_stream());
  const Vector tau("tau", p);
  int to_factor = 0, to_apply = 0;
  cusolverDnDgeqrf_bufferSize(solver, n, p, a.data(), n, &to_factor);
  cusolverDnDormqr_bufferSize(solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, n, 1, p, a.data(), n, tau.data(), b.data(), n,
                              &to_apply);
  const int length = std::max(to_factor, to_apply);
  const Vector work("work", length);
  const Kokkos::View<int> info("info");
  time_runs(state, restore, [&] {
    if (cusolverDnDgeqrf(solver, n, p, a.data(), n, tau.data(), work.data(), length, info.data()) != 0 ||
        cusolverDnDormqr(solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, n, 1, p, a.data(), n, tau.data(), b.data(), n,
                         work.data(), length, info.data()) != 0)
      state.SkipWithError("cuSOLVER failed");
    cublasDtrsv(blas, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, p, a.data(), n, b.data(), 1);
  });
  cublasDestroy(blas);
  cusolverDnDestroy(solver);
#else
  const int one = 1, length = 256 * p + 8192;
  const Vector work("work", length);
  int info = 0;
  time_runs(state, restore,
            [&] { dgels_("N", &n, &p, &one, a.data(), &n, b.data(), &n, work.data(), &length, &info, 1); });
  name_peer(state);
#endif
}

/// A third argument of 1 repeats a column, which takes the slowest route.
template <class Layout>
void fit_idem(benchmark::State& state) {
  const std::int64_t n = state.range(0), p = state.range(1);
  const Vector entries = random_vector(n * p, 0), y = random_vector(n, 1), beta("beta", p), errors("errors", p);
  const Kokkos::View<double**, Layout> x(entries.data(), n, p);
  if (state.range(2) != 0) Kokkos::deep_copy(Kokkos::subview(x, Kokkos::ALL, 0), Kokkos::subview(x, Kokkos::ALL, 1));
  LeastSquares solver(Exec(), n, p);
  time_runs(state, [&] { solver.solve(x, y, {beta, errors}); });
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond);
  benchmark->Args({1'000'000, 64, 0})->Args({1'000'000, 64, 1})->Args({20'000, 47, 0})->Args({50'000, 500, 0});
}

BENCHMARK_TEMPLATE(fit_idem, Kokkos::LayoutLeft)->Apply(sizes);
BENCHMARK_TEMPLATE(fit_idem, Kokkos::LayoutRight)->Apply(sizes);
BENCHMARK(fit_qr)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond)
    ->Args({1'000'000, 64})
    ->Args({20'000, 47})
    ->Args({50'000, 500});

}  // namespace
}  // namespace idem::bench
