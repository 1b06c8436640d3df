#include <idem/fingerprint.hpp>
#include <idem/kronecker_census.hpp>

#include "common/backend.hpp"
#include "common/interrupt.hpp"
#include "kronecker/campaign.hpp"
#include "kronecker/tables.hpp"

#include <algorithm>
#include <numeric>

namespace idem::app {
namespace {

struct Outcome {
  std::string status = "success", backend = "host";
  Report details;
  Fingerprint fingerprint;
  double setup_ms = 0, solve_ms = 0;

  void note(Int128 value) {
    fingerprint.add_integer(static_cast<std::int64_t>(value)).add_integer(static_cast<std::int64_t>(value >> 64));
  }

  ExitCode print(bool json) const {
    Report report;
    report.add("status", status);
    report.add(details);
    report.add_run(backend, fingerprint.hex(), setup_ms, solve_ms);
    report.print(json);
    return status == "success" || status == "partial" ? success : fell_short;
  }
};

Outcome query(const KroneckerSettings& settings) {
  const auto partition = [](const std::vector<std::int64_t>& parts) { return Partition(parts.begin(), parts.end()); };
  const Partition lambda = partition(settings.lambda), mu = partition(settings.mu);
  Outcome outcome;
  const Stopwatch solve;
  const std::vector<Int128> g = settings.nu.empty()
                                    ? kronecker_decomposition(lambda, mu)
                                    : std::vector{kronecker_coefficient(lambda, mu, partition(settings.nu))};
  outcome.solve_ms = solve.milliseconds();
  for (const Int128 value : g) outcome.note(value);
  if (!settings.nu.empty()) {
    outcome.details.add("coefficient", to_string(g.front()));
    return outcome;
  }
  if (!settings.table.empty()) write_decomposition(settings.table, std::accumulate(mu.begin(), mu.end(), 0), g);
  outcome.details.add("nonzero", std::to_string(std::ssize(g) - std::count(g.begin(), g.end(), 0)));
  outcome.details.add("sum", to_string(std::accumulate(g.begin(), g.end(), Int128{0})));
  outcome.details.add("max", to_string(*std::ranges::max_element(g)));
  return outcome;
}

template <class Tables, class Exec>
void require_room(int n) {
  if (detail::runs_on_host<Exec>)
    io::require_memory("the character table for n = " + std::to_string(n), Tables::bytes_needed(n));
}

template <class Exec>
void take_census(const Exec& exec, const KroneckerSettings& settings, const Ranks& ranks, Campaign& campaign,
                 Outcome& outcome) {
  if (!settings.table.empty()) check_room_for_coefficients(settings.table, campaign.census().n);
  const Stopwatch setup;
  std::optional<KroneckerCensus<Exec>> engine;
  if (campaign.has_work() || !settings.table.empty()) {
    require_room<KroneckerCensus<Exec>, Exec>(campaign.census().n);
    engine.emplace(exec, campaign.census().n);
  }
  outcome.setup_ms = setup.milliseconds();
  catch_interrupts();
  const Stopwatch solve;
  campaign.advance([&](int first, int last) { return engine->run(first, last, ranks); });
  outcome.solve_ms = solve.milliseconds();
  outcome.status = campaign.status();
  campaign.describe(outcome.details);
  const Census& census = campaign.census();
  for (const Int128 value : {Int128{census.nonzero}, census.sum, census.max}) outcome.note(value);
  for (const std::int64_t count : census.histogram) outcome.note(count);
  if (outcome.status == "success" && !settings.table.empty() && ranks.rank() == 0)
    write_coefficients(settings.table, census, [&](const TakeCoefficients& take) { engine->each_coefficient(take); });
}

template <class Exec>
void write_side_tables(const Exec& exec, const KroneckerSettings& settings) {
  const auto n = static_cast<int>(settings.n);
  if (!settings.partitions.empty()) write_partitions(settings.partitions, n);
  if (settings.characters.empty()) return;
  require_room<CharacterTable<Exec>, Exec>(n);
  const CharacterTable<Exec> table(exec, n);
  catch_interrupts();
  write_characters(settings.characters, n, [&](int rho) { return table.characters_at(rho); });
}

template <class Exec>
Outcome run(const Exec& exec, const KroneckerSettings& settings, const Ranks& ranks,
            std::optional<Campaign>& campaign) {
  Outcome outcome;
  outcome.backend = Exec::name();
  const auto is_completed = [&](const auto& work) {
    try {
      work();
    } catch (const Interrupted&) {
      outcome.status = "interrupted";
    }
    return outcome.status != "interrupted";
  };
  const auto goes_on = ranks.gather([&] {
    return std::vector{ranks.rank() > 0 || is_completed([&] { write_side_tables(exec, settings); }) ? 1 : 0};
  });
  if (goes_on.front() != 0 && campaign) is_completed([&] { take_census(exec, settings, ranks, *campaign, outcome); });
  return outcome;
}

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  const About about{"idem-kronecker", "Computes Kronecker coefficients of the symmetric group, exactly."};
  return run_app_with<KroneckerSettings>(
      about, argc, argv, [](KroneckerSettings& settings, const Invocation& invocation, Backend backend) {
        check(settings);
        if (settings.is_query()) return invocation.leads() ? query(settings).print(invocation.json) : success;
        std::optional<Campaign> campaign;
        if (settings.wants_census()) campaign.emplace(settings, invocation.ranks);
        return on_backend(invocation, backend, [&](const auto& exec) {
          const Outcome outcome = run(exec, settings, invocation.ranks, campaign);
          return invocation.leads() ? outcome.print(invocation.json) : success;
        });
      });
}
