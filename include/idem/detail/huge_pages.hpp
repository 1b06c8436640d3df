#pragma once

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cstddef>
#include <cstdint>

namespace idem::detail {

/// As NumPy does. Faulting in small pages would otherwise take a fifth of a CPU's set-up.
inline void ask_for_huge_pages([[maybe_unused]] const void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 1 << 16;
  const std::size_t skipped = page - reinterpret_cast<std::uintptr_t>(data) % page;
  if (bytes >= 1 << 22)
    ::madvise(static_cast<char*>(const_cast<void*>(data)) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

/// An empty vector or string with room for `count` items.
template <class Container>
Container with_room_for(std::size_t count) {
  Container container;
  container.reserve(count);
  ask_for_huge_pages(container.data(), count * sizeof(*container.data()));
  return container;
}

}  // namespace idem::detail
