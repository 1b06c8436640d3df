#include <idem/conjugate_gradient.hpp>
#include <idem/fingerprint.hpp>
#include <idem/multigrid.hpp>

#include "cg/job.hpp"
#include "common/report.hpp"
#include "common/transfer.hpp"

namespace idem::app {
namespace {

/// Puts the operator's inputs on the device, and returns the function that builds it from them.
template <class Exec>
std::function<CutCellOperator<Exec>()> stage_cut_cells(const Exec& exec, const Settings& settings, const Job& job) {
  if (!job.coefficients)
    return [exec, faces = PressureFaces(exec, settings.built_in())] { return faces.make_operator(exec); };
  const CoefficientArrays& arrays = *job.coefficients;
  CutCellCoefficients<Exec> c;
  std::vector<detail::Array<double, Exec>> kept;
  const auto stage = [&](auto& field, const std::vector<double>& values) {
    if (!values.empty()) field = kept.emplace_back(upload<double>(exec, values));
  };
  const std::array faces{&c.x_faces, &c.y_faces, &c.z_faces};
  const std::array sides{&c.west, &c.east, &c.south, &c.north, &c.bottom, &c.top};
  for (std::size_t axis = 0; axis < faces.size(); ++axis) stage(*faces[axis], arrays.faces[axis]);
  for (std::size_t side = 0; side < sides.size(); ++side) stage(*sides[side], arrays.sides[side]);
  stage(c.diagonal, arrays.diagonal);
  const auto mask = upload<unsigned char>(exec, arrays.mask);
  if (!arrays.mask.empty()) c.mask = mask;
  if (arrays.links) c.links = upload<double>(exec, *arrays.links);
  const Grid grid{arrays.extent(0), arrays.extent(1), arrays.extent(2), settings.walls};
  return [exec, grid, c, kept, mask] { return CutCellOperator(exec, grid, c); };
}

template <class Exec>
struct Solver {
  LinearOperator<double, Exec> a;
  ConjugateGradient<double, Exec> cg;
  double setup_ms;
};

template <class Exec, class Build>
Solver<Exec> set_up(const Exec& exec, const Settings& settings, const Build& build) {
  detail::fence(exec, "idem::app::stage");
  const Stopwatch stopwatch;
  const auto a = build();
  const auto with = [&](const auto& m) {
    ConjugateGradient cg(exec, a, m, settings.options);
    detail::fence(exec, "idem::app::set_up");
    return Solver<Exec>{a, std::move(cg), stopwatch.milliseconds()};
  };
  if (settings.preconditioner == Preconditioner::none) return with(NoPreconditioner{});
  if constexpr (std::is_same_v<decltype(build()), CutCellOperator<Exec>>) {
    const MultigridOptions options{.always_double = settings.precision == CyclePrecision::always_double};
    if (settings.preconditioner != Preconditioner::jacobi) return with(Multigrid(exec, a, options));
  }
  return with(Jacobi(exec, a));
}

template <class Exec>
Solver<Exec> make_solver(const Exec& exec, const Settings& settings, Job& job) {
  if (job.matrix) {
    const auto matrix = upload<double>(exec, *std::exchange(job.matrix, {}));
    return set_up(exec, settings, [&] { return CsrOperator(exec, matrix); });
  }
  const double host_bytes_per_cell = detail::runs_on_host<Exec> ? 140 : 8;
  io::require_memory(detail::concatenate("a grid of ", job.rows, " cells"),
                     host_bytes_per_cell * static_cast<double>(job.rows));
  return set_up(exec, settings, stage_cut_cells(exec, settings, job));
}

template <class Exec>
detail::Array<double, Exec> right_hand_side(const Exec& exec, const Settings& settings, const Job& job,
                                            const LinearOperator<double, Exec>& a) {
  if (job.b) return upload<double>(exec, job.b->values);
  if (settings.problem != PressureProblem::none) return right_hand_side(exec, settings.built_in());
  detail::Array<double, Exec> b("b", job.rows), ones("ones", job.rows);
  Kokkos::deep_copy(exec, ones, 1.0);
  a.apply(ones, b);
  detail::fence(exec, "idem::app::row_sums");
  return b;
}

/// Several right-hand sides are summed up by the worst of them.
CgResult worst_of(const std::vector<CgResult>& results) {
  CgResult worst{.status = CgStatus::converged};
  for (const CgResult& result : results) {
    if (worst.converged()) worst.status = result.status;
    worst.inconsistency = std::max(worst.inconsistency, result.inconsistency);
    worst.iterations = std::max(worst.iterations, result.iterations);
    if (result.residual > worst.residual || std::isnan(result.residual)) worst.residual = result.residual;
  }
  return worst;
}

template <class Exec>
ExitCode solve(const Exec& exec, const Settings& settings, Job& job, bool json) {
  const std::int64_t rows = job.rows, columns = job.columns;
  Solver<Exec> solver = make_solver(exec, settings, job);
  const auto b = right_hand_side(exec, settings, job, solver.a);
  const auto x = job.guess ? upload<double>(exec, job.guess->values) : detail::Array<double, Exec>("x", rows * columns);
  using Columns = Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space>;

  std::optional<ProgressBar> bar(std::in_place);
  solver.cg.options().monitor = [&](const CgProgress& progress) {
    const double share = std::clamp(std::log(progress.residual) / std::log(settings.options.tolerance), 0.0, 1.0);
    bar->update((static_cast<double>(progress.column) + share) / static_cast<double>(columns));
  };
  detail::fence(exec, "idem::app::stage");
  const Stopwatch stopwatch;
  const std::vector<CgResult> results =
      solver.cg.solve(Columns(b.data(), rows, columns), Columns(x.data(), rows, columns));
  const double solve_ms = stopwatch.milliseconds();
  bar.reset();

  const io::Array solution{job.shape, download(exec, x)};
  if (!settings.solution.empty()) io::write_array(settings.solution, solution);
  Fingerprint fingerprint;
  for (const CgResult& result : results) fingerprint.add_integer(result.iterations);
  const CgResult worst = worst_of(results);
  Report report;
  report.add("status", std::string(to_string(worst.status)));
  report.add("iterations", worst.iterations);
  report.add("residual", worst.residual);
  report.add("inconsistency", worst.inconsistency);
  report.add("rows", rows);
  report.add("right_hand_sides", columns);
  report.add_run(Exec::name(), fingerprint.add(solution.values).hex(), solver.setup_ms, solve_ms);
  report.print(json);
  return worst.converged() ? success : fell_short;
}

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  Settings settings;
  const About about{"idem-cg", "Solves Ax = b by conjugate gradients, with the same bits on every back end."};
  return run_app(about, schema_for(settings), argc, argv, [&](const Invocation& invocation) {
    Job job = load(settings);
    return on_backend(invocation, settings.backend,
                      [&](const auto& exec) { return solve(exec, settings, job, invocation.json); });
  });
}
