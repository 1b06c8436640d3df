// Set-up building blocks that hand one value to the host. Each waits for `exec`.
// They use functors, not lambdas: nvcc miscompiles a device lambda whose function is instantiated in two files.
#pragma once

#include "core/team.hpp"

#include <vector>

namespace idem::detail {

template <class Count, class Place>
struct LayOut {
  using value_type = std::int64_t;
  Count count;
  Place place;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& start, bool final) const {
    const std::int64_t length = count(i);
    if (final) place(i, start);
    start += length;
  }
};

/// Calls `place(i, start)` with the running total of `count(i)`, and returns the total.
template <class Exec, class Count, class Place>
std::int64_t lay_out(const char* label, const Exec& exec, std::int64_t items, const Count& count, const Place& place) {
  std::int64_t total = 0;
  Kokkos::parallel_scan(label, light_weight(IndexRange<Exec>(exec, 0, items)), LayOut<Count, Place>{count, place},
                        total);
  fence(exec, label);
  return total;
}

struct InPlaceCounts {
  int* values;
  std::int64_t items;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t i) const { return i < items ? values[i] : 0; }
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t start) const {
    values[i] = static_cast<int>(start);
  }
};

/// Turns `items` counts into `items` + 1 offsets, and returns the last.
template <class Exec>
int counts_to_offsets(const char* label, const Exec& exec, int* values, std::int64_t items) {
  const std::int64_t total =
      lay_out(label, exec, items + 1, InPlaceCounts{values, items}, InPlaceCounts{values, items});
  if (total > INT32_MAX)
    throw std::length_error(std::string(label) + ": " + std::to_string(total) + " items exceed 2^31");
  return static_cast<int>(total);
}

template <class Predicate>
struct LowestMatch {
  Predicate matches;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t& lowest) const {
    if (matches(i)) lowest = min(lowest, i);
  }
};

/// The lowest i in [0, count) for which `matches(i)`, or `count`.
template <class Exec, class Predicate>
std::int64_t find_first(const char* label, const Exec& exec, std::int64_t count, Predicate matches) {
  std::int64_t lowest = 0;
  Kokkos::parallel_reduce(label, light_weight(IndexRange<Exec>(exec, 0, count)), LowestMatch<Predicate>{matches},
                          Kokkos::Min<std::int64_t>(lowest));
  return min(lowest, count);
}

template <class Exec, class T>
void copy_to_host(const Exec& exec, T* to, const T* from, std::size_t count) {
  Kokkos::deep_copy(exec, Kokkos::View<T*, Kokkos::HostSpace>(to, count), Array<const T, Exec>(from, count));
  fence(exec, "idem::copy_to_host");
}

template <class Exec, class T>
void copy_to_device(const Exec& exec, T* to, const T* from, std::size_t count) {
  Kokkos::deep_copy(exec, Array<T, Exec>(to, count), Kokkos::View<const T*, Kokkos::HostSpace>(from, count));
  fence(exec, "idem::copy_to_device");
}

template <class Exec, class T>
Array<T, Exec> copy_of(const Exec& exec, const char* label, const std::vector<T>& values) {
  auto array = allocate<Array<T, Exec>>(exec, label, values.size());
  copy_to_device(exec, array.data(), values.data(), values.size());
  return array;
}

/// Counts what is added, and stores it if it has room.
template <class T>
struct Collector {
  T* items = nullptr;
  std::int64_t count = 0;

  KOKKOS_INLINE_FUNCTION void add(const T& item) {
    if (items != nullptr) items[count] = item;
    ++count;
  }
};

template <class T, class Visit>
struct Collect {
  Visit visit;
  T* items;

  KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t i) const {
    Collector<T> counter;
    visit(i, counter);
    return counter.count;
  }
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, std::int64_t start) const {
    Collector<T> writer{items, start};
    if (items != nullptr) visit(i, writer);
  }
};

/// All that `visit(i, collector)` adds for i in [0, count), in order, on the host.
template <class T, class Exec, class Visit>
std::vector<T> collect(const char* label, const Exec& exec, std::int64_t count, const Visit& visit) {
  Collect<T, Visit> pass{visit, nullptr};
  std::vector<T> items(lay_out(label, exec, count, pass, pass));
  if (items.empty()) return items;
  const auto on_device = allocate<Array<T, Exec>>(exec, label, items.size());
  pass.items = on_device.data();
  lay_out(label, exec, count, pass, pass);
  copy_to_host(exec, items.data(), on_device.data(), items.size());
  return items;
}

/// A maximum that threads share. Most calls lose, and need no atomic operation.
KOKKOS_FORCEINLINE_FUNCTION void raise(std::uint64_t* word, std::uint64_t value) {
  if (value > *const_cast<const volatile std::uint64_t*>(word)) Kokkos::atomic_fetch_max(word, value);
}

template <class T>
struct Fill {
  T* values;
  T value;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const { values[i] = value; }
};

/// It does not wait.
template <class Exec, class T>
void fill(const char* label, const Exec& exec, T* values, std::int64_t count, std::type_identity_t<T> value) {
  for_each_index(label, exec, count, Fill<T>{values, value});
}

template <class T, class Function>
struct Evaluate {
  T* result;
  Function function;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t /*index*/) const { *result = function(); }
};

/// `function()` as the device sees it. It allocates, so it is for error messages.
template <class T, class Exec, class Function>
T evaluate(const char* label, const Exec& exec, Function function) {
  const auto on_device = allocate<Array<T, Exec>>(exec, label, 1);
  for_each_index(label, exec, 1, Evaluate<T, Function>{on_device.data(), function});
  T result{};
  copy_to_host(exec, &result, on_device.data(), 1);
  return result;
}

/// Makes room for `count` elements, with half as many again to spare if it has to allocate. Contents are lost.
template <class View, class Exec>
void reserve(const Exec& exec, View& array, const char* label, std::int64_t count) {
  if (static_cast<std::int64_t>(array.size()) >= count) return;
  fence(exec, label);
  array = {};
  array = allocate<View>(exec, label, count + count / 2);
}

}  // namespace idem::detail
