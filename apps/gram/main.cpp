#include "common/backend.hpp"
#include "gram/fit.hpp"
#include "gram/pieces.hpp"

namespace idem::app {
namespace {

template <class Exec>
void assemble(const Exec& exec, const GramSettings& settings, const GramJob& job, Results& results) {
  // With no file named, both Grams are still made, for the fingerprint and the time.
  const bool for_weighted = !settings.weighted_gram.empty() || !settings.moments.empty();
  GramOptions options;
  options.weighted = for_weighted || settings.structural_gram.empty() || !settings.basis.empty();
  options.structural = !for_weighted || !settings.structural_gram.empty() || !settings.basis.empty();
  options.most_rows = job.rows;
  std::int64_t height = job.columns, width = job.columns;
  if (!settings.pair.empty()) {
    options.block_pair = {static_cast<int>(settings.pair[0] - 1), static_cast<int>(settings.pair[1] - 1)};
    height = job.blocks[settings.pair[0] - 1];
    width = job.blocks[settings.pair[1] - 1];
  }
  io::require_memory(detail::concatenate("a Gram matrix of ", height, " by ", width),
                     48.0 * static_cast<double>(height) * static_cast<double>(width + job.responses));

  const Stopwatch setup;
  Pieces<Exec> pieces(exec, job);
  GramAssembler<double, Exec> gram(exec, pieces.shape(), options, results.ranks);
  const Table<Exec, double> weighted("weighted", options.weighted ? height : 0, width);
  const Table<Exec, double> structural("structural", options.structural ? height : 0, width);
  const Table<Exec, double> moments("moments", options.weighted ? height : 0, job.responses);
  GramOutputs<double, Exec> outputs;
  if (weighted.size() > 0) outputs.weighted = weighted;
  if (structural.size() > 0) outputs.structural = structural;
  if (moments.size() > 0) outputs.moments = moments;
  results.setup_ms += setup.milliseconds();

  const Stopwatch solve;
  pieces.assemble(gram, outputs, results.ranks);
  detail::fence(exec, "idem::app::assemble");
  results.solve_ms += solve.milliseconds();

  for (const auto& [table, path] : {std::pair{weighted, settings.weighted_gram},
                                    {structural, settings.structural_gram},
                                    {moments, settings.moments}}) {
    if (!results.publish(exec, table, path)) results.fall_short("overflow");
  }
  if (!settings.basis.empty() && results.status == "success")
    analyse_rank(exec, settings, job, structural, weighted, results);
}

template <class Exec>
ExitCode run(const Exec& exec, const GramSettings& settings, const GramJob& job, const Invocation& invocation) {
  Results results;
  results.ranks = invocation.ranks;
  if (settings.names_a_gram() || !settings.basis.empty() || !settings.fits()) assemble(exec, settings, job, results);
  if (settings.fits()) fit(exec, settings, job, results);
  Report report;
  report.add("status", results.status);
  report.add("rows", job.rows);
  report.add("columns", job.columns);
  report.add("channels", job.channels);
  report.add(results.details);
  report.add_run(Exec::name(), results.fingerprint.hex(), results.setup_ms, results.solve_ms);
  if (invocation.leads()) report.print(invocation.json);
  return results.status == "success" ? success : fell_short;
}

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  const About about{
      "idem-gram",
      "Assembles a design's Gram matrices, finds its rank or fits it, with the same bits on every back end."};
  return run_app_with<GramSettings>(
      about, argc, argv, [](const GramSettings& settings, const Invocation& invocation, Backend backend) {
        const GramJob job = load(settings, invocation.ranks);
        return on_backend(invocation, backend, [&](const auto& exec) { return run(exec, settings, job, invocation); });
      });
}
