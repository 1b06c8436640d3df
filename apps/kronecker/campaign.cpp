#include "kronecker/campaign.hpp"

#include "common/interrupt.hpp"
#include "io/files.hpp"
#include "kronecker/checkpoint.hpp"

#include <algorithm>

namespace idem::app {

Campaign::Campaign(const KroneckerSettings& settings, const Ranks& ranks)
    : settings_(settings),
      ranks_(ranks),
      census_(static_cast<int>(settings.n)),
      first_(settings.slabs.empty() ? 0 : static_cast<int>(settings.slabs[0]) - 1),
      end_(static_cast<int>(settings.slabs.empty() ? std::ssize(census_.done) : settings.slabs[1])) {
  if (std::filesystem::exists(settings.checkpoint)) census_ = load_checkpoint(settings.checkpoint, census_.n);
  for (const io::Path& path : settings.merge) {
    const Census other = load_checkpoint(path, census_.n);
    // The same command, run again, finds it taken in already.
    if (std::equal(other.done.begin(), other.done.end(), census_.done.begin(), std::less_equal{})) continue;
    try {
      census_.merge(other);
    } catch (const std::invalid_argument& error) {
      io::fail(path, error.what());
    }
  }
  const auto done =
      ranks.gather([&] { return std::vector{std::count(census_.done.begin(), census_.done.end(), true)}; });
  detail::require(std::ranges::min(done) == std::ranges::max(done),
                  "the ranks see different checkpoints; they must share the files");
}

int Campaign::next_slab(int from) const {
  return static_cast<int>(std::find(census_.done.begin() + from, census_.done.begin() + end_, false) -
                          census_.done.begin());
}

void Campaign::save() const {
  if (!settings_.checkpoint.empty() && ranks_.rank() == 0) save_checkpoint(settings_.checkpoint, census_);
}

void Campaign::advance(const std::function<Census(int, int)>& run) {
  double work = 0, done = 0;
  for (int slab = first_; slab < end_; ++slab) work += census_.done[slab] ? 0 : census_.share_of(slab);
  ProgressBar bar;
  Stopwatch since_save;
  const Stopwatch since_start;
  const double step_ms = std::min(250.0, 1000 * settings_.checkpoint_interval);
  for (int first = next_slab(first_); first < end_; first = next_slab(first)) {
    // As much as took a step's time so far, so that signals are answered soon. All ranks follow the least goal.
    const double own_goal =
        was_interrupted() ? -1 : done + std::min(4 * done, done * step_ms / since_start.milliseconds());
    const double goal = std::ranges::min(ranks_.gather([&] { return std::vector{own_goal}; }));
    if (goal < 0) break;
    int last = first;
    while (last < end_ && !census_.done[last] && (last < first + ranks_.size() || done < goal))
      done += census_.share_of(last++);
    census_.merge(run(first, last));
    bar.update(done / work);
    if (since_save.milliseconds() < 1000 * settings_.checkpoint_interval) continue;
    save();
    since_save = {};
  }
  save();
}

std::string Campaign::status() const {
  if (has_work()) return "interrupted";
  if (!census_.is_complete()) return "partial";
  return census_.passes_check() ? "success" : "check_failed";
}

void Campaign::describe(Report& report) const {
  report.add("slabs", std::ssize(census_.done));
  report.add("slabs_done", std::count(census_.done.begin(), census_.done.end(), true));
  if (status() == "check_failed") return;
  report.add("nonzero", std::to_string(census_.nonzero));
  report.add("sum", to_string(census_.sum));
  report.add("max", to_string(census_.max));
  const std::vector<Partition> partitions = partitions_of(census_.n);
  std::string triple;
  for (const int number : census_.max_at)
    triple.append(triple.empty() ? "" : " ").append(to_string(partitions.at(number)));
  if (census_.max > 0) report.add("max_at", triple);
  Report::Table histogram{{"binary_digits", "coefficients_of_that_size"}, {}};
  for (int size = 0; size < Census::sizes; ++size) {
    if (census_.histogram[size] > 0) histogram.rows.push_back({std::int64_t{size}, census_.histogram[size]});
  }
  report.add("histogram", histogram);
}

}  // namespace idem::app
