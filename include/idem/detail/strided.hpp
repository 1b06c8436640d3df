// Views are checked at the door and passed inward in this plain form, so one compiled kernel serves every layout.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

namespace idem::detail {

template <class T>
struct Strided {
  T* data = nullptr;
  std::int64_t size = 0;
  std::int64_t stride = 1;

  KOKKOS_INLINE_FUNCTION T& operator[](std::int64_t i) const { return data[i * stride]; }
  bool is_contiguous() const { return stride == 1 || size <= 1; }
  Strided<const T> as_const() const { return {data, size, stride}; }
};

template <class T, class Exec, class View>
constexpr void check_view() {
  static_assert(Kokkos::is_view<View>::value, "Idem takes arrays as Kokkos::View");
  static_assert(std::is_same_v<std::remove_const_t<T>, typename View::non_const_value_type>,
                "This View holds another scalar type than the solver or the other arguments");
  static_assert(std::is_const_v<T> || !std::is_const_v<typename View::value_type>, "An output View must not be const");
  static_assert(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible,
                "The execution space cannot access this View's memory");
}

template <class T, class Exec, class View>
Strided<T> strided(const View& view) {
  check_view<T, Exec, View>();
  static_assert(View::rank == 1, "A vector must be a View of rank 1");
  return {view.data(), static_cast<std::int64_t>(view.extent(0)), static_cast<std::int64_t>(view.stride(0))};
}

template <class T, class Exec, class View>
Strided<T> column(const View& view, std::size_t j) {
  check_view<T, Exec, View>();
  return {view.data() + j * view.stride(1), static_cast<std::int64_t>(view.extent(0)),
          static_cast<std::int64_t>(view.stride(0))};
}

/// Whether two vectors share an element. Interleaved columns of one array do not.
template <class T>
bool overlap(Strided<const T> a, Strided<const T> b) {
  if (a.size == 0 || b.size == 0) return false;
  const auto address = [](const T* p) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(p) / sizeof(T));
  };
  const std::int64_t gap = address(b.data) - address(a.data);
  if (gap > (a.size - 1) * a.stride || -gap > (b.size - 1) * b.stride) return false;
  return a.stride != b.stride || a.stride <= 1 || gap % a.stride == 0;
}

}  // namespace idem::detail
