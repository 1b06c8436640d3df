// A census across interruptions: what is stored, what is left, and the loop that saves as it goes.
#pragma once

#include <idem/census.hpp>
#include <idem/ranks.hpp>

#include "common/report.hpp"
#include "kronecker/settings.hpp"

namespace idem::app {

class Campaign {
 public:
  /// Reads the checkpoint, if there is one, and those to merge.
  Campaign(const KroneckerSettings& settings, const Ranks& ranks);

  const Census& census() const { return census_; }
  bool has_work() const { return next_slab(first_) < end_; }
  /// Calls `run(first, last)` until the work is done or a signal comes, and saves.
  void advance(const std::function<Census(int, int)>& run);
  /// `success`, `partial`, `interrupted` or `check_failed`.
  std::string status() const;
  void describe(Report& report) const;

 private:
  int next_slab(int from) const;
  void save() const;

  const KroneckerSettings& settings_;
  Ranks ranks_;
  Census census_;
  int first_, end_;
};

}  // namespace idem::app
