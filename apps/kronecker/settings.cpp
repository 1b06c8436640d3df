#include "kronecker/settings.hpp"

#include <idem/census.hpp>

#include "common/outputs.hpp"

#include <numeric>

namespace idem::app {
namespace {

using detail::require;

void check_extension(const io::Path& path, bool allows_npy) {
  const std::string extension = io::lowercase(path.extension().string());
  if (!path.empty() && extension != ".csv" && !(allows_npy && extension == ".npy"))
    io::fail(path, "the extension must be .csv", allows_npy ? " or .npy" : "");
}

void check_query(const KroneckerSettings& settings) {
  require(!settings.lambda.empty() && !settings.mu.empty(), "a query needs --lambda and --mu, such as 5,3,1");
  require(settings.checkpoint.empty() && settings.slabs.empty() && settings.merge.empty() &&
              settings.characters.empty() && settings.partitions.empty(),
          "a query takes only --lambda, --mu, and --nu or --table");
  require(settings.nu.empty() || settings.table.empty(), "--table lists every nu, so leave out --nu");
  for (const auto& parts : {settings.lambda, settings.mu, settings.nu}) {
    for (const std::int64_t part : parts)
      require(part <= largest_kronecker_query, "a part is ", part, ", but n is at most ", largest_kronecker_query);
  }
  const std::int64_t size = std::accumulate(settings.lambda.begin(), settings.lambda.end(), std::int64_t{0});
  require(settings.n == 0 || settings.n == size, "--n is ", settings.n, ", but the parts of lambda add up to ", size);
}

void check_census(const KroneckerSettings& settings) {
  require(settings.n > 0, "give --n=N, or --lambda and --mu; see --help");
  if (!settings.wants_census() && settings.characters.empty()) return;
  const std::int64_t slabs = std::ssize(Census(static_cast<int>(settings.n)).done);
  if (settings.slabs.empty()) return;
  require(settings.slabs.size() == 2 && settings.slabs[0] <= settings.slabs[1] && settings.slabs[1] <= slabs,
          "--slabs takes the first and the last, which for n = ", settings.n, " lie from 1 to ", slabs);
  require(settings.table.empty(), "--table needs the whole census, so leave out --slabs");
}

}  // namespace

void bind(params::Schema& schema, KroneckerSettings& settings) {
  schema.add("N", settings.n, "Take the census of all coefficients of S_n", 0, largest_kronecker_query);
  schema.add("Lambda", settings.lambda, "The first partition of a query");
  schema.add("Mu", settings.mu, "The second");
  schema.add("Nu", settings.nu, "The third; without it, the whole product is decomposed");
  schema.add("Table", settings.table, "Where to write the nonzero coefficients: .csv, or .npy for a census");
  schema.add("Characters", settings.characters, "Where to write the character table, as .csv");
  schema.add("Partitions", settings.partitions, "Where to write the numbered partitions, as .csv");
  schema.add("Checkpoint", settings.checkpoint, "Where a census keeps its progress; the same command resumes it");
  schema.add("Checkpoint Interval", settings.checkpoint_interval, "Seconds between checkpoints");
  schema.add("Slabs", settings.slabs, "Only the slabs from the first to the last of these, counted from 1");
  schema.add("Merge", settings.merge, "Checkpoints of other slabs to take in");
}

void check(const KroneckerSettings& settings) {
  settings.is_query() ? check_query(settings) : check_census(settings);
  check_extension(settings.table, !settings.is_query());
  check_extension(settings.characters, false);
  check_extension(settings.partitions, false);
  check_outputs(settings.merge, {settings.table, settings.characters, settings.partitions, settings.checkpoint},
                io::check_writable);
}

}  // namespace idem::app
