#include <idem/fingerprint.hpp>

#include "core/hash.hpp"

#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

namespace idem {

Fingerprint& Fingerprint::add_integer(std::int64_t value) {
  state_ = detail::hash(state_ ^ static_cast<std::uint64_t>(value));
  return *this;
}

Fingerprint& Fingerprint::add(double value) {
  std::int64_t bits = -1;
  if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
  return add_integer(bits);
}

Fingerprint& Fingerprint::add(std::span<const double> values) {
  for (const double value : values) add(value);
  return *this;
}

Fingerprint& Fingerprint::add(std::span<const float> values) {
  for (const float value : values) add(value);
  return *this;
}

std::string Fingerprint::hex() const {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::hex << std::setw(16) << std::setfill('0') << state_;
  return text.str();
}

}  // namespace idem
