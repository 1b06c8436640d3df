#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace idem {

/// A 64-bit hash of a sequence of results on the host, for comparing runs. Every NaN hashes alike, because chips
/// differ in the NaN they produce. A float hashes as the double of the same value.
class Fingerprint {
 public:
  Fingerprint& add_integer(std::int64_t value);
  Fingerprint& add(double value);
  Fingerprint& add(std::span<const double> values);
  Fingerprint& add(std::span<const float> values);

  /// Sixteen hexadecimal digits.
  std::string hex() const;

 private:
  std::uint64_t state_ = 0;
};

}  // namespace idem
