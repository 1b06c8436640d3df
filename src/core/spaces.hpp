// The execution spaces for which kernels are compiled.
#pragma once

#include <idem/detail/compat.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#define IDEM_IF_DEVICE(apply, ...) apply(Kokkos::Cuda, __VA_ARGS__)
#elif defined(KOKKOS_ENABLE_HIP)
#define IDEM_IF_DEVICE(apply, ...) apply(Kokkos::HIP, __VA_ARGS__)
#elif defined(KOKKOS_ENABLE_SYCL)
#define IDEM_IF_DEVICE(apply, ...) apply(Kokkos::SYCL, __VA_ARGS__)
#else
#define IDEM_IF_DEVICE(apply, ...)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS) || defined(KOKKOS_ENABLE_HPX)
#define IDEM_IF_THREADS(apply, ...) apply(Kokkos::DefaultHostExecutionSpace, __VA_ARGS__)
#else
#define IDEM_IF_THREADS(apply, ...)
#endif

#ifdef KOKKOS_ENABLE_SERIAL
#define IDEM_IF_SERIAL(apply, ...) apply(Kokkos::Serial, __VA_ARGS__)
#else
#define IDEM_IF_SERIAL(apply, ...)
#endif

/// Expands `apply(Exec, ...)` for each enabled space, the default one first.
#define IDEM_FOR_EACH_SPACE(apply, ...) \
  IDEM_IF_DEVICE(apply, __VA_ARGS__) IDEM_IF_THREADS(apply, __VA_ARGS__) IDEM_IF_SERIAL(apply, __VA_ARGS__)

#define IDEM_INSTANTIATE_ON(Exec, ...) \
  template __VA_ARGS__<float, Exec>;   \
  template __VA_ARGS__<double, Exec>;

/// `IDEM_INSTANTIATE(class Name)` compiles `Name<Scalar, Exec>` for float and double on each enabled space.
#define IDEM_INSTANTIATE(...) IDEM_FOR_EACH_SPACE(IDEM_INSTANTIATE_ON, __VA_ARGS__)

#define IDEM_INSTANTIATE_SPACE(Exec, ...) template __VA_ARGS__<Exec>;
/// The same for a `Name<Exec>`.
#define IDEM_INSTANTIATE_ON_SPACES(...) IDEM_FOR_EACH_SPACE(IDEM_INSTANTIATE_SPACE, __VA_ARGS__)

namespace idem::detail {

template <class Exec>
inline constexpr bool runs_on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

template <class T, class Exec>
using Array = Kokkos::View<T*, typename Exec::memory_space>;

/// It is allocated for the host, which may write it at once.
template <class T, class Exec>
Kokkos::View<T*, PinnedSpace<Exec>> allocate_pinned(const std::string& label, std::int64_t count) {
  return Kokkos::View<T*, PinnedSpace<Exec>>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
}

}  // namespace idem::detail
