// Watches the library through the Kokkos Tools callbacks.
#pragma once

#include "support/spaces.hpp"

namespace idem::test {

template <class Work>
void expect_no_allocation_and_labelled_kernels(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> allocations, kernels;
  allocations.clear();
  kernels.clear();
  const auto on_kernel = [](const char* label, std::uint32_t, std::uint64_t*) { kernels.emplace_back(label); };
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  // Kokkos 4.6 reports an allocation of no bytes for every launch of a team kernel.
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (bytes > 0) allocations.emplace_back(label);
      });
  work();
  tools::set_callbacks(before);
  EXPECT_THAT(allocations, testing::IsEmpty());
  EXPECT_FALSE(kernels.empty());
  EXPECT_THAT(kernels, testing::Each(testing::StartsWith("idem::")));
}

/// The bytes that `work` allocates through Kokkos, whether or not it frees them again.
template <class Work>
double bytes_allocated_by(const Work& work) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::uint64_t total;
  total = 0;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t bytes) { total += bytes; });
  work();
  tools::set_callbacks(before);
  return static_cast<double>(total);
}

}  // namespace idem::test
