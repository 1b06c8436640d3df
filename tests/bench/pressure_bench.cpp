// The pressure problems by CG with multigrid. Set-up runs from the face weights on the device to a solver ready to use.
#include <idem/conjugate_gradient.hpp>
#include <idem/multigrid.hpp>

#include "cg/pressure_problem.hpp"
#include "timing.hpp"

#include <optional>

namespace idem::bench {
namespace {

using app::PressureProblem;

enum Phase { set_up, refresh, solve };

void time_solves(benchmark::State& state, const CutCellOperator<Exec>& a, const Multigrid<Exec>& m, const Vector& b) {
  const Exec exec;
  const Vector x("x", b.size());
  ConjugateGradient cg(exec, a, m);
  CgResult result;
  time_runs(state, [&] { Kokkos::deep_copy(exec, x, 0); }, [&] { result = cg.solve(b, x); });
  if (!result.converged()) state.SkipWithError("not converged");
  count_iterations(state, result.iterations);
}

void pressure(benchmark::State& state, PressureProblem::Kind kind, Phase phase) {
  const Exec exec;
  const PressureProblem problem{kind, static_cast<int>(state.range(0))};
  const app::PressureFaces faces(exec, problem);
  if (phase == set_up) {
    std::optional<ConjugateGradient<double, Exec>> cg;
    return time_runs(state, [&] { cg.reset(); }, [&] { cg.emplace(exec, faces.make_operator(exec)); });
  }
  const auto a = faces.make_operator(exec);
  const Multigrid m(exec, a);
  state.counters["levels"] = static_cast<double>(m.levels().size());
  if (phase == refresh) return time_runs(state, [&] { a.assign(faces.coefficients()); }, [&] { m.refresh(); });

  time_solves(state, a, m, app::right_hand_side(exec, problem));
}

/// `box` with only the given percentage of its layers active.
void partly_solid(benchmark::State& state) {
  const Exec exec;
  const PressureProblem problem{PressureProblem::box, detail::runs_on_host<Exec> ? 128 : 256};
  const app::PressureFaces faces(exec, problem);
  const detail::Array<unsigned char, Exec> mask("mask", problem.cells());
  Kokkos::deep_copy(
      Kokkos::subview(mask, std::pair<std::int64_t, std::int64_t>(0, problem.cells() * state.range(0) / 100)), 1);
  auto coefficients = faces.coefficients();
  coefficients.mask = mask;
  const CutCellOperator a(exec, faces.grid, coefficients);
  time_solves(state, a, Multigrid(exec, a), app::right_hand_side(exec, problem));
}

/// `box` with every wall periodic, and so singular.
void periodic(benchmark::State& state) {
  const Exec exec;
  const PressureProblem problem{PressureProblem::box, static_cast<int>(state.range(0))};
  app::PressureFaces faces(exec, problem);
  faces.grid.walls.fill(Wall::periodic);
  const auto a = faces.make_operator(exec);
  const Vector b("b", problem.cells());
  a.apply(app::right_hand_side(exec, problem), b);
  time_solves(state, a, Multigrid(exec, a), b);
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->Arg(64);
  detail::runs_on_host<Exec> ? benchmark->Arg(101)->Arg(128) : benchmark->Arg(203)->Arg(256);
}

BENCHMARK_CAPTURE(pressure, box_solve, PressureProblem::box, solve)->Apply(sizes);
BENCHMARK_CAPTURE(pressure, drops_solve, PressureProblem::drops, solve)->Apply(sizes);
BENCHMARK_CAPTURE(pressure, spheres_solve, PressureProblem::spheres, solve)->Apply(sizes);
BENCHMARK_CAPTURE(pressure, box_set_up, PressureProblem::box, set_up)->Apply(sizes);
BENCHMARK_CAPTURE(pressure, drops_set_up, PressureProblem::drops, set_up)->Apply(sizes);
BENCHMARK_CAPTURE(pressure, spheres_set_up, PressureProblem::spheres, set_up)->Apply(sizes);
BENCHMARK_CAPTURE(pressure, spheres_refresh, PressureProblem::spheres, refresh)->Apply(sizes);
BENCHMARK(periodic)->Apply(sizes);
BENCHMARK(partly_solid)->UseManualTime()->Unit(benchmark::kMillisecond)->Arg(50)->Arg(25);

}  // namespace
}  // namespace idem::bench
