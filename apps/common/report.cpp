#include "common/report.hpp"

#include <idem/detail/error.hpp>

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>

namespace idem::app {

constexpr int key_width = 18;

static void to_json(nlohmann::ordered_json& json, const Report::Table& table) {
  json = nlohmann::ordered_json::array();
  for (const auto& row : table.rows) {
    auto& object = json.emplace_back();
    for (std::size_t j = 0; j < row.size(); ++j)
      std::visit([&](auto cell) { object[table.columns[j]] = cell; }, row[j]);
  }
}

static std::ostream& operator<<(std::ostream& out, const Report::Table& table) {
  std::vector<std::vector<std::string>> lines{table.columns};
  for (const auto& row : table.rows) {
    auto& line = lines.emplace_back();
    for (const auto& cell : row)
      line.push_back(std::visit([](auto number) { return detail::concatenate(number); }, cell));
  }
  std::vector<int> widths(table.columns.size());
  for (const auto& line : lines) {
    for (std::size_t j = 0; j < line.size(); ++j) widths[j] = std::max(widths[j], static_cast<int>(line[j].size()));
  }
  for (const auto& line : lines) {
    if (&line != lines.data()) out << '\n' << std::string(key_width, ' ');
    for (std::size_t j = 0; j < line.size(); ++j)
      out << std::right << std::setw(widths[j] + (j == 0 ? 0 : 2)) << line[j];
  }
  return out;
}

void Report::add_run(const std::string& backend, const std::string& fingerprint, double setup_ms, double solve_ms) {
  add("backend", backend);
  add("fingerprint", fingerprint);
  add("setup_ms", setup_ms);
  add("solve_ms", solve_ms);
}

void Report::print(bool json) const {
  if (json) {
    nlohmann::ordered_json object;
    for (const auto& entry : entries_)
      std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
    std::cout << object.dump() << '\n';
    return;
  }
  for (const auto& [key, value] : entries_) {
    std::cout << std::left << std::setw(key_width) << key << std::setprecision(4);
    std::visit([](const auto& shown) { std::cout << shown << '\n'; }, value);
  }
}

ProgressBar::ProgressBar() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << "\r\033[K";
}

void ProgressBar::update(double fraction) {
  if (!on_terminal_ || stopwatch_.milliseconds() < next_draw_ms_) return;
  constexpr int width = 40;
  const int percent = fraction > 0 ? static_cast<int>(100 * std::min(fraction, 1.0)) : 0;
  const int filled = percent * width / 100;
  std::string line =
      "\r[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " + std::to_string(percent) + "%";
  if (fraction > 0 && fraction < 1) {
    const auto seconds =
        static_cast<std::int64_t>(std::min(stopwatch_.milliseconds() / 1000 * (1 / fraction - 1), 1e9));
    line += ", about " + (seconds < 120 ? std::to_string(seconds + 1) + " s" : std::to_string(seconds / 60) + " min") +
            " left";
  }
  std::cerr << line + "\033[K";
  drawn_ = true;
  next_draw_ms_ = stopwatch_.milliseconds() + 100;
}

}  // namespace idem::app
