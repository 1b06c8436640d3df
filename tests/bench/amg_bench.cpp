// CG with algebraic multigrid on plain CSR matrices. Set-up runs from the matrix on the device to a solver ready to
// use.
#include <idem/algebraic_multigrid.hpp>
#include <idem/conjugate_gradient.hpp>

#include "amg/matrices.hpp"
#include "cg/pressure_problem.hpp"
#include "timing.hpp"

#include <optional>

namespace idem::bench {

using app::PressureProblem;
using Crs = app::Matrix<double, Exec, int>;

struct AmgProblem {
  Crs a;
  Vector b = {}, motions = {};
};

AmgProblem pressure_system(PressureProblem::Kind kind, int n) {
  const PressureProblem problem{kind, n};
  return {app::PressureFaces(Exec(), problem).make_operator(Exec()).to_crs<Crs>(),
          app::right_hand_side(Exec(), problem)};
}

AmgProblem with_random_load(const io::SparseMatrix& a) {
  std::vector<double> b(a.rows);
  for (std::int64_t i = 0; i < a.rows; ++i) b[i] = detail::hashed_uniform(i);
  return {app::upload<double, int>(Exec(), a), app::upload<double>(Exec(), b)};
}

AmgProblem renumbered_spheres(int n) {
  const Exec exec;
  const AmgProblem spheres = pressure_system(PressureProblem::spheres, n);
  const std::vector<int> offsets = app::download(exec, spheres.a.graph.row_map),
                         order = test::shuffled(spheres.a.numRows());
  const io::SparseMatrix a{spheres.a.numRows(),
                           spheres.a.numRows(),
                           {offsets.begin(), offsets.end()},
                           app::download(exec, spheres.a.graph.entries),
                           app::download(exec, spheres.a.values)};
  const std::vector<double> load = app::download(exec, spheres.b);
  std::vector<double> b(load.size());
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = load[order[i]];
  return {app::upload<double, int>(exec, test::renumbered(a, order)), app::upload<double>(exec, b)};
}

AmgProblem elasticity(int n) {
  const test::ElasticBody body = test::elastic_cube(n);
  AmgProblem problem = with_random_load(body.stiffness);
  problem.motions = app::upload<double>(Exec(), body.motions);
  return problem;
}

/// The time is the solve's. Set-up and refresh are the best of three.
void amg(benchmark::State& state, const std::function<AmgProblem(int)>& make) {
  const Exec exec;
  const AmgProblem problem = make(static_cast<int>(state.range(0)));
  std::optional<AlgebraicMultigrid<Exec>> m;
  std::optional<ConjugateGradient<double, Exec>> cg;
  double set_up = 1e30, refresh = 1e30;
  const auto values = problem.a.values;
  for (int repeat = 0; repeat < 3; ++repeat) {
    cg.reset();
    m.reset();
    set_up = std::min(set_up, seconds_for([&] {
                        if (problem.motions.size() == 0) {
                          m.emplace(exec, problem.a);
                        } else {
                          m.emplace(exec, problem.a, AmgOptions{.block_size = 3},
                                    app::Table<Exec>(problem.motions.data(), problem.b.size(), 6));
                        }
                        cg.emplace(exec, problem.a, *m);
                      }));
    detail::for_each_index("scale", exec, values.size(), KOKKOS_LAMBDA(std::int64_t k) { values(k) *= 4; });
    refresh = std::min(refresh, seconds_for([&] { m->refresh(); }));
  }
  const Vector x("x", problem.b.size());
  CgResult result;
  time_runs(state, [&] { Kokkos::deep_copy(exec, x, 0); }, [&] { result = cg->solve(problem.b, x); });
  if (!result.converged()) state.SkipWithError("not converged");
  count_iterations(state, result.iterations);
  state.counters["set_up_ms"] = 1e3 * set_up;
  state.counters["refresh_ms"] = 1e3 * refresh;
  state.counters["complexity"] = m->hierarchy().complexity();
}

namespace {

/// Each size has up to ten times the rows of the one before.
void sizes(benchmark::internal::Benchmark* benchmark, std::vector<int> edges) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(3);
  if (detail::runs_on_host<Exec>) edges.pop_back();
  for (const int n : edges) benchmark->Arg(n);
}
void seven_points(benchmark::internal::Benchmark* benchmark) { sizes(benchmark, {59, 128, 256}); }
void more_points(benchmark::internal::Benchmark* benchmark) { sizes(benchmark, {37, 80, 172}); }
void blocks(benchmark::internal::Benchmark* benchmark) { sizes(benchmark, {20, 43, 80}); }

BENCHMARK_CAPTURE(amg, box, [](int n) { return pressure_system(PressureProblem::box, n); })->Apply(seven_points);
BENCHMARK_CAPTURE(amg, drops, [](int n) { return pressure_system(PressureProblem::drops, n); })->Apply(seven_points);
BENCHMARK_CAPTURE(amg, spheres, [](int n) {
  return pressure_system(PressureProblem::spheres, n);
})->Apply(seven_points);
BENCHMARK_CAPTURE(amg, renumbered, renumbered_spheres)->Apply(seven_points);
BENCHMARK_CAPTURE(amg, anisotropic, [](int n) {
  return with_random_load(test::anisotropic_matrix(n, {1, 1e-2, 1e-4}));
})->Apply(seven_points);
BENCHMARK_CAPTURE(amg, twenty_seven, [](int n) {
  return with_random_load(test::twenty_seven_point_matrix(n));
})->Apply(more_points);
BENCHMARK_CAPTURE(amg, elasticity, elasticity)->Apply(blocks);

}  // namespace
}  // namespace idem::bench
