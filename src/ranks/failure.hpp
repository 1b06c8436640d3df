#pragma once

#include <idem/ranks.hpp>

namespace idem::detail {

/// Of an exception from one process or from several.
inline SharedFailure::Cause cause_of(const std::exception& error) {
  if (const auto* const shared = dynamic_cast<const SharedFailure*>(&error)) return shared->cause();
  if (dynamic_cast<const std::logic_error*>(&error) != nullptr) return SharedFailure::misuse;
  // Kokkos has no type for it.
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
                            std::string_view(error.what()).find("failed to allocate") != std::string_view::npos;
  return lacks_memory ? SharedFailure::lack_of_memory : SharedFailure::other;
}

}  // namespace idem::detail
