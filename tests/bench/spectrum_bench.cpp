// Spectra of n × n patterns with 8n random entries. The peer fills a dense array and transforms that.
#include <idem/pattern_spectrum.hpp>

#include "core/algorithms.hpp"
#include "core/hash.hpp"
#include "timing.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cufft.h>
#else
#include <fftw3.h>
#endif

#include <numeric>
#include <optional>

namespace idem::bench {

constexpr bool on_host = detail::runs_on_host<Exec>;

enum class Use { by_columns, by_rows, summary, picture };

/// With `hubs`, the rows' lengths follow a power law.
struct RandomGraph {
  detail::Array<int, Exec> offsets, indices;

  RandomGraph(std::int64_t n, std::int64_t per_row, bool hubs = false) {
    std::vector<int> starts(n + 1), columns(per_row * n);
    for (std::int64_t k = 0; k < per_row * n; ++k) {
      const double x = (detail::hashed_uniform(2 * k) + 1) / 2;
      const auto rank = static_cast<std::uint64_t>(static_cast<double>(n) * (hubs ? x * x * x : x));
      ++starts[1 + rank * 1'000'003 % n];
      columns[k] = static_cast<int>(detail::hash(2 * k + 1) % n);
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    offsets = app::upload<int>(Exec(), starts);
    indices = app::upload<int>(Exec(), columns);
  }
};

/// The arguments are n and the entries in each row.
template <class Scalar>
void spectrum(benchmark::State& state, Use use, bool hubs) {
  const std::int64_t n = state.range(0), half_columns = n / 2 + 1;
  const RandomGraph graph(n, state.range(1), hubs);
  const SpectrumOptions options{.picture_side = use == Use::picture ? 1025 : 0};
  std::optional<PatternSpectrum<Scalar, Exec>> solver;
  static double bytes;
  bytes = 0;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t size) {
        bytes += static_cast<double>(size);
      });
  state.counters["setup_ms"] =
      1e3 * seconds_for([&] { solver.emplace(Exec(), graph.offsets, graph.indices, n, options); });
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  state.counters["MB"] = bytes / 1e6;
  using Complex = Kokkos::complex<Scalar>;
  if (use == Use::by_columns) {
    const Kokkos::View<Complex**, Kokkos::LayoutLeft> y("y", n, half_columns);
    time_runs(state, [&] { solver->transform(y); });
  } else if (use == Use::by_rows) {
    const Kokkos::View<Complex**, Kokkos::LayoutRight> y("y", n, half_columns);
    time_runs(state, [&] { solver->transform(y); });
  } else {
    time_runs(state, [&] {
      if (solver->summarize().status != SpectrumStatus::success) state.SkipWithError("the energy is wrong");
    });
  }
}

/// FFTW takes minutes to measure its plans for the largest sizes.
void spectrum_peer(benchmark::State& state) {
  const auto n = static_cast<int>(state.range(0));
  const RandomGraph graph(n, state.range(1));
  const detail::Array<float, Exec> x("x", std::size_t{1} * n * n), y("y", std::size_t{2} * n * (n / 2 + 1));
  const auto offsets = graph.offsets, indices = graph.indices;
  const auto write_row = KOKKOS_LAMBDA(std::int64_t row) {
    for (int k = offsets(row); k < offsets(row + 1); ++k) x(row * n + indices(k)) = 1;
  };
#ifdef KOKKOS_ENABLE_CUDA
  cufftHandle plan;
  if (cufftPlan2d(&plan, n, n, CUFFT_R2C) != CUFFT_SUCCESS) return state.SkipWithError("cuFFT is out of memory");
  cufftSetStream(plan, Exec().cuda_stream());
  const auto transform = [&] { cufftExecR2C(plan, x.data(), reinterpret_cast<float2*>(y.data())); };
  const auto destroy = cufftDestroy;
#else
  fftwf_init_threads();
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only before Kokkos 4
  fftwf_plan_with_nthreads(Exec().concurrency());
  auto* const plan = fftwf_plan_dft_r2c_2d(n, n, x.data(), reinterpret_cast<fftwf_complex*>(y.data()), FFTW_MEASURE);
  fftwf_plan_with_nthreads(1);
  const auto transform = [&] { fftwf_execute(plan); };
  const auto destroy = fftwf_destroy_plan;
#endif
  time_runs(state, [&] {
    // A CPU's deep_copy would clear the array on one thread.
    on_host ? detail::fill("spectrum_peer", Exec(), x.data(), x.size(), 0) : Kokkos::deep_copy(Exec(), x, 0.0F);
    detail::for_each_index("spectrum_peer", Exec(), n, write_row);
    transform();
  });
  destroy(plan);
}

namespace {

void with(benchmark::internal::Benchmark* benchmark, const std::vector<std::int64_t>& sizes,
          const std::vector<std::int64_t>& per_row = {8}) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->ArgsProduct({sizes, per_row});
}

void table_sizes(benchmark::internal::Benchmark* benchmark) {
  with(benchmark, {101, 1000, 2708, 8192, 8219});
  if (!on_host) with(benchmark, {16384, 19717, 32768});
}

void two_sizes(benchmark::internal::Benchmark* benchmark) { with(benchmark, {8192, 8219}); }
void fuller(benchmark::internal::Benchmark* benchmark) { with(benchmark, {4096}, {40, 400}); }
void beyond_the_peer(benchmark::internal::Benchmark* benchmark) { with(benchmark, {on_host ? 19717 : 52329}); }
void largest(benchmark::internal::Benchmark* benchmark) { with(benchmark, {on_host ? 52329 : 250'000}); }

const auto spectrum_f32 = spectrum<float>;
const auto spectrum_f64 = spectrum<double>;

BENCHMARK_CAPTURE(spectrum_f32, idem, Use::by_columns, false)
    ->Apply(table_sizes)
    ->Apply(beyond_the_peer)
    ->Apply(fuller);
BENCHMARK_CAPTURE(spectrum_f32, summary, Use::summary, false)
    ->Apply(table_sizes)
    ->Apply(beyond_the_peer)
    ->Apply(largest);
BENCHMARK_CAPTURE(spectrum_f32, picture, Use::picture, false)->Apply(two_sizes);
BENCHMARK_CAPTURE(spectrum_f32, by_rows, Use::by_rows, false)->Apply(two_sizes);
BENCHMARK_CAPTURE(spectrum_f32, hubs, Use::by_columns, true)->Apply(two_sizes);
BENCHMARK_CAPTURE(spectrum_f64, idem, Use::by_columns, false)->Apply(two_sizes);
BENCHMARK(spectrum_peer)->Apply(table_sizes)->Apply(fuller);

}  // namespace
}  // namespace idem::bench
