// What differs between Kokkos 3.4 and modern Kokkos.
#pragma once

#include <idem/detail/huge_pages.hpp>

#include <Kokkos_Core.hpp>

#include <string>

namespace idem::detail {

/// Gives a reducer the `volatile` join that Kokkos called before 3.7.
template <class Value>
struct JoinByAddition {
  KOKKOS_INLINE_FUNCTION void join(Value& total, const Value& part) const { total += part; }
#if KOKKOS_VERSION < 30700
  KOKKOS_INLINE_FUNCTION void join(volatile Value& total, const volatile Value& part) const {
    const_cast<Value&>(total) += const_cast<const Value&>(part);
  }
#endif
};

/// Host memory that the kernels of `Exec` can reach.
template <class Exec>
#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
using PinnedSpace = std::conditional_t<Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                                       Kokkos::HostSpace, Kokkos::SharedHostPinnedSpace>;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class Exec>
void fence(const Exec& exec, [[maybe_unused]] const char* label) {
#if KOKKOS_VERSION < 30700
  exec.fence();
#else
  exec.fence(label);
#endif
}

/// Before 3.7 Kokkos does not say, and can be started again.
inline bool kokkos_has_ended() {
#if KOKKOS_VERSION < 30700
  return false;
#else
  return Kokkos::is_finalized();
#endif
}

/// Allocates on `exec` without writing to the memory.
template <class View, class Exec, class... Extents>
View allocate([[maybe_unused]] const Exec& exec, const std::string& label, Extents... extents) {
#if KOKKOS_VERSION < 30700
  View view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
#else
  View view(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...);
#endif
  if (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>)
    ask_for_huge_pages(view.data(), view.span() * sizeof(typename View::value_type));
  return view;
}

/// Rewrites a command-line flag that Kokkos has since renamed.
inline std::string& spell_for_kokkos(std::string& flag) {
#if KOKKOS_VERSION < 30700
  if (flag.starts_with("--kokkos-num-threads")) flag.erase(flag.find("num-"), 4);
#endif
  return flag;
}

}  // namespace idem::detail
