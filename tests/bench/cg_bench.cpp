// Whole Jacobi-CG solves on a CSR matrix. Idem's time includes copying the values and checking the true residual.
#include <idem/conjugate_gradient.hpp>

#include "cg/pressure_problem.hpp"
#include "kernels_cg.hpp"

namespace idem::bench {
namespace {

using app::PressureProblem;

// A CPU would take minutes to finish the largest problem.
constexpr std::int64_t iteration_limit = detail::runs_on_host<Exec> ? 200 : 1000;

enum Solver { ours, kernels };

void jacobi_cg(benchmark::State& state, PressureProblem::Kind kind, Solver solver) {
  const Exec exec;
  const PressureProblem problem{kind, static_cast<int>(state.range(0))};
  const auto a = app::PressureFaces(exec, problem).make_operator(exec).to_crs<Matrix>();
  const Vector b = app::right_hand_side(exec, problem);
  if (solver == kernels) return time_kernels_cg(state, a, b, iteration_limit);

  const Vector x("x", b.size());
  ConjugateGradient cg(exec, a, {.max_iterations = iteration_limit});
  CgResult result;
  time_runs(state, [&] { Kokkos::deep_copy(exec, x, 0); }, [&] { result = cg.solve(b, x); });
  count_iterations(state, result.iterations);
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()
      ->Unit(benchmark::kMillisecond)
      ->Arg(17)
      ->Arg(64)
      ->Arg(101)
      ->Arg(detail::runs_on_host<Exec> ? 128 : 256);
}

BENCHMARK_CAPTURE(jacobi_cg, box_idem, PressureProblem::box, ours)->Apply(sizes);
BENCHMARK_CAPTURE(jacobi_cg, box_kokkos_kernels, PressureProblem::box, kernels)->Apply(sizes);
BENCHMARK_CAPTURE(jacobi_cg, spheres_idem, PressureProblem::spheres, ours)->Apply(sizes);
BENCHMARK_CAPTURE(jacobi_cg, spheres_kokkos_kernels, PressureProblem::spheres, kernels)->Apply(sizes);

}  // namespace
}  // namespace idem::bench
