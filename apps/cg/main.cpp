#include <idem/conjugate_gradient.hpp>
#include <idem/fingerprint.hpp>

#include "cg/inputs.hpp"
#include "cg/parameters.hpp"
#include "cg/pressure_problem.hpp"
#include "common/backend.hpp"
#include "common/report.hpp"
#include "common/transfer.hpp"

namespace idem::app {
namespace {

using detail::require;

enum class Preconditioner { automatic, none, jacobi };

struct Settings {
  std::filesystem::path matrix, right_hand_side, initial_guess, solution;
  PressureProblem::Kind problem = PressureProblem::none;
  std::int64_t size = 64;
  Preconditioner preconditioner = Preconditioner::automatic;
  Backend backend{};
  CgOptions<double> options;
};

params::Schema schema_for(Settings& settings) {
  params::Schema schema;
  schema.add("Matrix", settings.matrix, "A symmetric positive definite matrix");
  schema.add("Problem", settings.problem, {"none", "box", "drops", "spheres"},
             "A built-in pressure problem in place of a matrix");
  schema.add("Size", settings.size, "Cells along each edge of the built-in problem", 1, 1290);
  schema.add("Right-Hand Side", settings.right_hand_side, "A vector, or one in each column; by default A times ones");
  schema.add("Initial Guess", settings.initial_guess, "Shaped like the right-hand side; by default zero");
  schema.add("Solution", settings.solution, "Where to write the last iterate");
  schema.add("Preconditioner", settings.preconditioner, {"auto", "none", "jacobi"}, "The preconditioner");
  params::bind(schema, settings.options);
  bind(schema, settings.backend);
  return schema;
}

struct System {
  io::SparseMatrix a;
  io::Array b, x;
};

System load(const Settings& settings) {
  const bool built_in = settings.problem != PressureProblem::none;
  require(built_in == settings.matrix.empty(), "give either --matrix=FILE or --problem=NAME; see --help");
  if (!settings.solution.empty()) io::check_array_output(settings.solution);
  System system;
  if (built_in) {
    const PressureProblem problem{settings.problem, static_cast<int>(settings.size)};
    io::require_memory(detail::concatenate("a problem of size ", settings.size),
                       320.0 * static_cast<double>(problem.cells()));
    system.a = problem.matrix();
    system.b = {{problem.cells()}, problem.right_hand_side()};
  } else {
    system.a = read_symmetric_matrix(settings.matrix);
    system.b = row_sums(system.a);
  }
  if (!settings.right_hand_side.empty()) system.b = read_vectors(settings.right_hand_side, system.a.rows);
  system.x = {system.b.shape, std::vector<double>(system.b.values.size())};
  if (!settings.initial_guess.empty()) {
    system.x.values = read_vectors(settings.initial_guess, system.a.rows).values;
    require(system.x.values.size() == system.b.values.size(), settings.initial_guess.string(), ": it has ",
            system.x.values.size(), " values, but the right-hand side has ", system.b.values.size());
  }
  return system;
}

/// Several right-hand sides are summed up by the worst of them.
CgResult worst_of(const std::vector<CgResult>& results) {
  CgResult worst{.status = CgStatus::converged};
  for (const CgResult& result : results) {
    if (worst.converged()) worst.status = result.status;
    worst.iterations = std::max(worst.iterations, result.iterations);
    if (result.residual > worst.residual || std::isnan(result.residual)) worst.residual = result.residual;
  }
  return worst;
}

template <class Exec>
ExitCode solve(const Exec& exec, const Settings& settings, System& system, bool json) {
  const std::int64_t rows = system.a.rows, columns = system.b.shape.size() == 2 ? system.b.shape[1] : 1;
  const auto a = upload<double>(exec, std::exchange(system.a, {}));
  const auto b = upload<double>(exec, system.b.values), x = upload<double>(exec, system.x.values);
  using Columns = Kokkos::View<double**, Kokkos::LayoutRight, typename Exec::memory_space>;

  std::optional<ProgressBar> bar(std::in_place);
  CgOptions<double> options = settings.options;
  options.monitor = [&](const CgProgress& progress) {
    const double share = std::clamp(std::log(progress.residual) / std::log(settings.options.tolerance), 0.0, 1.0);
    bar->update((static_cast<double>(progress.column) + share) / static_cast<double>(columns));
  };
  const Stopwatch stopwatch;
  auto cg = settings.preconditioner == Preconditioner::none ? ConjugateGradient(exec, a, NoPreconditioner{}, options)
                                                            : ConjugateGradient(exec, a, options);
  detail::fence(exec, "idem::app::set_up");
  const double setup_ms = stopwatch.milliseconds();
  const std::vector<CgResult> results = cg.solve(Columns(b.data(), rows, columns), Columns(x.data(), rows, columns));
  const double solve_ms = stopwatch.milliseconds() - setup_ms;
  bar.reset();

  system.x.values = download(exec, x);
  if (!settings.solution.empty()) io::write_array(settings.solution, system.x);
  Fingerprint fingerprint;
  for (const CgResult& result : results) fingerprint.add_integer(result.iterations);
  const CgResult worst = worst_of(results);
  Report report;
  report.add("status", std::string(to_string(worst.status)));
  report.add("iterations", worst.iterations);
  report.add("residual", worst.residual);
  report.add("rows", rows);
  report.add("right_hand_sides", columns);
  report.add("backend", Exec::name());
  report.add("fingerprint", fingerprint.add(system.x.values).hex());
  report.add("setup_ms", setup_ms);
  report.add("solve_ms", solve_ms);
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
    System system = load(settings);
    return on_backend(invocation, settings.backend,
                      [&](const auto& exec) { return solve(exec, settings, system, invocation.json); });
  });
}
