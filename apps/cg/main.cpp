#include <idem/fingerprint.hpp>
#include <idem/reductions.hpp>

#include "cg/solver.hpp"

#include <algorithm>

namespace idem::app {
namespace {

template <class Exec>
detail::Array<double, Exec> right_hand_side(const Exec& exec, const Settings& settings, const Job& job,
                                            const LinearOperator<double, Exec>& a) {
  if (job.b) return upload<double>(exec, *job.b);
  if (settings.problem != PressureProblem::none) return right_hand_side(exec, settings.built_in(), job.ranks);
  detail::Array<double, Exec> b("b", a.size()), ones("ones", a.size());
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
struct Attempt {
  Preconditioner preconditioner;
  std::vector<CgResult> results;
  detail::Array<double, Exec> x;
};

template <class Exec>
class Run {
 public:
  Run(const Exec& exec, const Settings& settings, Job& job)
      : exec_(exec),
        settings_(settings),
        job_(job),
        system_(exec, settings, job),
        b_(right_hand_side(exec, settings, job, system_.a())) {}

  ExitCode solve_and_report(bool json) {
    const bool is_free =
        settings_.preconditioner == Preconditioner::automatic && job_.preconditioner == Preconditioner::amg;
    Attempt<Exec> kept = is_free ? amg_or_else_jacobi() : attempt(job_.preconditioner);
    Fingerprint fingerprint;
    for (const CgResult& result : kept.results) fingerprint.add_integer(result.iterations);
    fingerprint.add_integer(digest(exec_, kept.x, job_.ranks));
    if (!settings_.solution.empty()) write_parts(exec_, job_.ranks, kept.x, settings_.solution, job_.shape);
    const CgResult worst = worst_of(kept.results);
    Report report;
    report.add("status", std::string(to_string(worst.status)));
    report.add("iterations", worst.iterations);
    report.add("residual", worst.residual);
    report.add("inconsistency", worst.inconsistency);
    report.add("rows", job_.rows);
    report.add("right_hand_sides", job_.columns);
    report.add("preconditioner", preconditioner_names[static_cast<int>(kept.preconditioner)]);
    if (kept.preconditioner == Preconditioner::amg) {
      Report::Table levels{{"rows", "entries"}, {}};
      for (const AmgLevel& level : system_.hierarchy().levels) levels.rows.push_back({level.rows, level.entries});
      report.add("levels", levels);
    }
    report.add_run(Exec::name(), fingerprint.hex(), system_.setup_ms(), solve_ms_);
    if (job_.ranks.rank() == 0) report.print(json);
    return worst.converged() ? success : fell_short;
  }

 private:
  Attempt<Exec> attempt(Preconditioner kind) {
    const std::int64_t rows = job_.own_rows.size(), columns = job_.columns;
    ConjugateGradient<double, Exec> cg = system_.solver(kind);
    const auto x = job_.guess ? upload<double>(exec_, *job_.guess) : detail::Array<double, Exec>("x", rows * columns);
    ProgressBar bar;
    cg.options().monitor = [&](const CgProgress& progress) {
      const double share = std::clamp(std::log(progress.residual) / std::log(settings_.options.tolerance), 0.0, 1.0);
      if (job_.ranks.rank() == 0)
        bar.update((static_cast<double>(progress.column) + share) / static_cast<double>(columns));
    };
    job_.ranks.together([&] { detail::fence(exec_, "idem::app::stage"); });
    const Stopwatch stopwatch;
    std::vector<CgResult> results =
        cg.solve(Table<Exec>(b_.data(), rows, columns), Table<Exec, double>(x.data(), rows, columns));
    solve_ms_ += stopwatch.milliseconds();
    return {kind, std::move(results), x};
  }

  /// Whatever Jacobi would solve must be solved, even without the memory for a hierarchy.
  Attempt<Exec> amg_or_else_jacobi() {
    std::optional<Attempt<Exec>> first;
    try {
      first = attempt(Preconditioner::amg);
    } catch (const std::exception&) {
      return attempt(Preconditioner::jacobi);
    }
    const auto is_settled = [](const CgResult& result) {
      return result.converged() || result.status == CgStatus::inconsistent;
    };
    if (std::ranges::all_of(first->results, is_settled)) return std::move(*first);
    Attempt<Exec> second = attempt(Preconditioner::jacobi);
    const bool blames_amg = worst_of(first->results).status == CgStatus::indefinite_preconditioner;
    return std::move(blames_amg || std::ranges::all_of(second.results, is_settled) ? second : *first);
  }

  Exec exec_;
  const Settings& settings_;
  const Job& job_;
  System<Exec> system_;
  detail::Array<double, Exec> b_;
  double solve_ms_ = 0;
};

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  Settings settings;
  const About about{"idem-cg", "Solves Ax = b by conjugate gradients, with the same bits on every back end."};
  return run_app(about, schema_for(settings), argc, argv, [&](const Invocation& invocation) {
    Job job = load(settings, invocation.ranks);
    if (job.is_left_to_another_rank) return success;
    return on_backend(invocation, settings.backend, [&]<class Exec>(const Exec& exec) {
      return Run<Exec>(exec, settings, job).solve_and_report(invocation.json);
    });
  });
}
