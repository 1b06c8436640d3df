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

/// Kokkos has no type for it.
inline bool is_lack_of_memory(const std::exception& error) {
  const std::string_view text = error.what();
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         text.find("failed to allocate") != std::string_view::npos ||
         text.find("does not fit in memory") != std::string_view::npos;
}

}  // namespace idem::detail
