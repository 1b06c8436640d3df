// What an app tells its user: a summary or JSON at the end, and progress on the way.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace idem::app {

class Report {
 public:
  struct Table {
    std::vector<std::string> columns;
    std::vector<std::vector<std::variant<std::int64_t, double>>> rows;
  };
  using Value = std::variant<std::string, std::int64_t, double, Table>;

  void add(std::string key, Value value) { entries_.emplace_back(std::move(key), std::move(value)); }
  void add(const Report& other) { entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end()); }
  /// The keys with which every app ends.
  void add_run(const std::string& backend, const std::string& fingerprint, double setup_ms, double solve_ms);
  void print(bool json) const;

 private:
  std::vector<std::pair<std::string, Value>> entries_;
};

class Stopwatch {
 public:
  double milliseconds() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Appears on a terminal's standard error once the work has taken a second, and is erased at the end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(double fraction);

 private:
  Stopwatch stopwatch_;
  double next_draw_ms_ = 1000;
  bool on_terminal_;
  bool drawn_ = false;
};

}  // namespace idem::app
