// idem-gram's least-squares fit and its rank analysis.
#pragma once

#include <idem/identifiability.hpp>
#include <idem/least_squares.hpp>

#include "gram/results.hpp"
#include "gram/stacked_rows.hpp"

namespace idem::app {

template <class Exec>
void fit(const Exec& exec, const GramSettings& settings, const GramJob& job, Results& results) {
  const Stopwatch setup;
  const StackedRows stacked(job);
  const Ranks::Range own = results.ranks.share_of(job.channels * job.rows);
  const std::int64_t n = own.size(), p = job.columns;
  const auto own_rows = [&](const std::vector<double>& values, std::int64_t width) {
    const std::int64_t skipped = (own.first - job.held.first) * width;
    return Shown<Exec>(exec, values.empty() ? std::span(values) : std::span(values).subspan(skipped, n * width), n,
                       width);
  };
  const Shown<Exec> x = own_rows(stacked.design(), p), y = own_rows(stacked.response(), job.responses);
  const Shown<Exec> weights = own_rows(stacked.weights(), 1), penalty(exec, job.penalty, p, p);
  FitTerms<Exec> terms;
  if (!settings.weights.empty()) terms.weights = weights.table;
  if (!job.penalty.empty()) terms.penalty = penalty.table;
  const Table<Exec, double> coefficients("coefficients", p, job.responses), errors("errors", p, job.responses);
  LeastSquares<Exec> solver(exec, n, p, LeastSquaresOptions{static_cast<int>(job.responses), settings.rank_tolerance},
                            results.ranks);
  results.setup_ms += setup.milliseconds();

  const Stopwatch solve;
  const FitResult result = solver.solve(x.table, y.table, FitOutputs<Exec>{coefficients, errors}, terms);
  results.solve_ms += solve.milliseconds();
  if (!result.succeeded()) return results.fall_short(to_string(result.status));
  results.publish(exec, coefficients, settings.coefficients, job.response_is_vector);
  results.publish(exec, errors, settings.standard_errors, job.response_is_vector);
  results.details.add("rank", std::int64_t{result.rank});
  results.details.add("residual_dof", result.residual_degrees_of_freedom);
  if (job.responses == 1) results.details.add("residual_squares", result.residual_sums_of_squares.front());
}

template <class Exec>
void analyse_rank(const Exec& exec, const GramSettings& settings, const GramJob& job,
                  const Table<Exec, double>& structural, const Table<Exec, double>& weighted, Results& results) {
  const Stopwatch solve;
  const Identifiability<Exec> found =
      identify(exec, structural, weighted, std::vector<int>(job.blocks.begin(), job.blocks.end()));
  results.solve_ms += solve.milliseconds();
  if (!found.succeeded()) return results.fall_short(to_string(found.status));
  results.publish(exec, found.basis, settings.basis);
  Report::Table table{{"block", "width", "rank", "lost_to_design", "lost_to_weights"}, {}};
  for (const BlockRank& block : found.blocks)
    table.rows.push_back(
        {std::ssize(table.rows) + 1, block.width, block.rank, block.lost_to_design, block.lost_to_weights});
  results.details.add(settings.fits() ? "basis_rank" : "rank", std::int64_t{found.rank()});
  results.details.add("blocks", table);
}

}  // namespace idem::app
