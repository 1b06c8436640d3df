#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace idem::detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Reports misuse. The message is built only on failure.
template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) throw std::invalid_argument(concatenate(message...));
}

}  // namespace idem::detail
