#include "common/report.hpp"

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>

namespace idem::app {

void Report::print(bool json) const {
  if (json) {
    nlohmann::ordered_json object;
    for (const auto& entry : entries_)
      std::visit([&](const auto& value) { object[entry.first] = value; }, entry.second);
    std::cout << object.dump() << '\n';
    return;
  }
  for (const auto& [key, value] : entries_) {
    std::cout << std::left << std::setw(18) << key << std::setprecision(4);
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
  std::cerr << "\r[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " + std::to_string(percent) +
                   "% ";
  drawn_ = true;
  next_draw_ms_ = stopwatch_.milliseconds() + 100;
}

}  // namespace idem::app
