// Runs a sweep whose one sum goes to the host, for callers that own no workspace.
#pragma once

#include "reduce/sweep.hpp"

namespace idem::detail {

/// `launch(partials, result)` queues the sweep.
template <class Exec, class Launch>
double sum_for_host(const char* label, const Exec& exec, const Launch& launch) {
  double result = 0;
  if constexpr (runs_on_host<Exec>) {
    double values[Tiling::most_tiles];
    launch(PartialSums{values, nullptr}, &result);
  } else {
    const SweepWorkspace<Exec> workspace(exec, Tiling::most_tiles);
    const auto on_device = allocate<Array<double, Exec>>(exec, label, 1);
    launch(workspace.partial_sums(), on_device.data());
    Kokkos::deep_copy(exec, Kokkos::View<double*, Kokkos::HostSpace>(&result, 1), on_device);
    fence(exec, label);
  }
  return result;
}

#ifdef KOKKOS_ENABLE_CUDA
/// Borrows the buffers that each instance keeps for `parallel_reduce`, on the same terms: the flag is zero before and
/// after, and the result lands in pinned memory. Allocating would cost more than summing a million numbers.
template <class Launch>
double sum_for_host(const char* label, const Kokkos::Cuda& exec, const Launch& launch) {
  auto* const values = Kokkos::Impl::cuda_internal_scratch_space(exec, Tiling::most_tiles * sizeof(double));
  auto* const flag = Kokkos::Impl::cuda_internal_scratch_flags(exec, sizeof(unsigned));
  auto* const result = reinterpret_cast<double*>(Kokkos::Impl::cuda_internal_scratch_unified(exec, sizeof(double)));
  launch(PartialSums{reinterpret_cast<double*>(values), flag}, result);
  fence(exec, label);
  return *result;
}
#endif

}  // namespace idem::detail
