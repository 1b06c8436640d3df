// Watches the library through the Kokkos Tools callbacks.
#pragma once

#include "support/spaces.hpp"

namespace idem::test {

struct Event {
  std::string label;
  std::uint32_t instance;
};

struct Events {
  std::vector<Event> kernels, fences;
  std::vector<std::string> allocations;
  /// Whether or not they were freed again.
  double allocated_bytes = 0;
};

inline Events events_of(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static Events events;
  events = Events();
  const auto on_kernel = [](const char* label, std::uint32_t instance, std::uint64_t*) {
    events.kernels.push_back({label, instance});
  };
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  tools::set_begin_parallel_scan_callback(on_kernel);
  tools::set_begin_fence_callback([](const char* label, std::uint32_t instance, std::uint64_t*) {
    // Kokkos fences everything around each call to a tool.
    if (!std::string_view(label).ends_with("Profile Tool Fence")) events.fences.push_back({label, instance});
  });
  // Kokkos 4.6 reports an allocation of no bytes for every launch of a team kernel.
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (bytes > 0) events.allocations.emplace_back(label);
        events.allocated_bytes += static_cast<double>(bytes);
      });
  work();
  tools::set_callbacks(before);
  return events;
}

inline Events expect_no_allocation_and_labelled_kernels(const std::function<void()>& work) {
  Events events = events_of(work);
  EXPECT_THAT(events.allocations, testing::IsEmpty());
  EXPECT_FALSE(events.kernels.empty());
  for (const Event& kernel : events.kernels) EXPECT_THAT(kernel.label, testing::StartsWith("idem::"));
  return events;
}

inline double bytes_allocated_by(const std::function<void()>& work) { return events_of(work).allocated_bytes; }

}  // namespace idem::test
