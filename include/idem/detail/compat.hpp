// What differs between Kokkos 3.4 and modern Kokkos.
#pragma once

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

template <class Exec>
void fence(const Exec& exec, [[maybe_unused]] const char* label) {
#if KOKKOS_VERSION < 30700
  exec.fence();
#else
  exec.fence(label);
#endif
}

/// Allocates on `exec` without writing to the memory.
template <class View, class Exec, class... Extents>
View allocate([[maybe_unused]] const Exec& exec, const std::string& label, Extents... extents) {
#if KOKKOS_VERSION < 30700
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), extents...);
#else
  return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), extents...);
#endif
}

/// Rewrites a command-line flag that Kokkos has since renamed.
inline std::string& spell_for_kokkos(std::string& flag) {
#if KOKKOS_VERSION < 30700
  if (flag.starts_with("--kokkos-num-threads")) flag.erase(flag.find("num-"), 4);
#endif
  return flag;
}

}  // namespace idem::detail
