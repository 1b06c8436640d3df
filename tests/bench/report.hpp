// Turns the times of one run into the tables and the chart of the performance page.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace idem::bench {

struct Measurement {
  std::string name, arguments;
  double milliseconds;
  std::string counters;
};

/// Writes performance.md and performance.svg.
void write_report(const std::filesystem::path& folder, const std::string& machine, bool on_gpu,
                  const std::vector<Measurement>& measurements);

}  // namespace idem::bench
