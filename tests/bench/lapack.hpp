// The vendor's symmetric eigensolver for the default execution space.
#pragma once

#include "core/team.hpp"
#include "timing.hpp"

#include <algorithm>

#ifdef KOKKOS_ENABLE_CUDA
#include <cusolverDn.h>
#else
// NOLINTBEGIN(readability-identifier-naming): Fortran's names
#define IDEM_DECLARE_LAPACK(T, stedc, syevd)                                                                        \
  extern "C" void stedc(const char*, const int*, T*, T*, T*, const int*, T*, const int*, int*, const int*, int*,    \
                        std::size_t);                                                                               \
  extern "C" void syevd(const char*, const char*, const int*, T*, const int*, T*, T*, const int*, int*, const int*, \
                        int*, std::size_t, std::size_t);
IDEM_DECLARE_LAPACK(float, sstedc_, ssyevd_)
IDEM_DECLARE_LAPACK(double, dstedc_, dsyevd_)
// NOLINTEND(readability-identifier-naming)
#endif

namespace idem::bench {

template <class Scalar>
struct EigenBatch {
  using Table = Kokkos::View<Scalar**, Kokkos::LayoutRight>;
  using Matrices = Kokkos::View<Scalar***, Kokkos::LayoutRight>;

  int n, items;
  Table diagonal, off_diagonal, values;
  /// The dense matrices are symmetric, and empty for a tridiagonal batch.
  Matrices vectors, dense;
};

#ifdef KOKKOS_ENABLE_CUDA
template <class Scalar>
struct WriteDense {
  EigenBatch<Scalar> batch;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    const std::int64_t n = batch.n, item = k / (n * n), j = k / n % n, i = k % n;
    batch.vectors(item, j, i) = batch.dense.size() > 0 ? batch.dense(item, j, i)
                                : i == j               ? batch.diagonal(item, j)
                                : i == j + 1           ? batch.off_diagonal(item, j)
                                                       : 0;
  }
};

/// cuSOLVER has no entry for tridiagonal matrices, so it gets them dense.
template <class Scalar>
void time_vendor(benchmark::State& state, const EigenBatch<Scalar>& batch) {
  constexpr cudaDataType type = sizeof(Scalar) == 8 ? CUDA_R_64F : CUDA_R_32F;
  cusolverDnHandle_t handle{};
  cusolverDnCreate(&handle);
  cusolverDnSetStream(handle, Exec().cuda_stream());
  const auto call = [&](auto function, auto... rest) {
    if (function(handle, nullptr, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, batch.n, type, batch.vectors.data(),
                 batch.n, type, batch.values.data(), type, rest...) != CUSOLVER_STATUS_SUCCESS)
      state.SkipWithError("cuSOLVER failed");
  };
  std::size_t device_bytes = 0, host_bytes = 0;
  batch.items == 1 ? call(cusolverDnXsyevd_bufferSize, &device_bytes, &host_bytes)
                   : call(cusolverDnXsyevBatched_bufferSize, &device_bytes, &host_bytes, batch.items);
  const Kokkos::View<char*> work("work", device_bytes);
  const Kokkos::View<int*> info("info", batch.items);
  std::vector<char> host_work(host_bytes);
  time_runs(
      state, [&] { detail::for_each_index("dense", Exec(), batch.vectors.size(), WriteDense<Scalar>{batch}); },
      [&] {
        batch.items == 1 ? call(cusolverDnXsyevd, work.data(), device_bytes, host_work.data(), host_bytes, info.data())
                         : call(cusolverDnXsyevBatched, work.data(), device_bytes, host_work.data(), host_bytes,
                                info.data(), batch.items);
      });
  cusolverDnDestroy(handle);
}
#else
/// LAPACK's stedc or syevd: one matrix a thread, or a single one with threaded BLAS.
template <class Scalar>
void time_vendor(benchmark::State& state, const EigenBatch<Scalar>& batch) {
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static only in Kokkos 3
  const int n = batch.n, threads = std::min(Exec().concurrency(), batch.items);
  const int reals = 1 + 70 * n + 3 * n * n, integers = 3 + 5 * n;
  const typename EigenBatch<Scalar>::Table work("work", threads, reals + n);
  const Kokkos::View<int**, Kokkos::LayoutRight> integer_work("integers", threads, integers);
  const auto share = [&](int thread) {
    for (int item = thread; item < batch.items; item += threads) {
      Scalar *const d = &batch.values(item, 0), *const e = &work(thread, reals);
      std::copy_n(&batch.diagonal(item, 0), n, d);
      std::copy_n(&batch.off_diagonal(item, 0), n - 1, e);
      Scalar* const q = &batch.vectors(item, 0, 0);
      int info = 0;
      if (batch.dense.size() > 0) {
        std::get<sizeof(Scalar) / 8>(std::pair(&ssyevd_, &dsyevd_))("V", "L", &n, q, &n, d, &work(thread, 0), &reals,
                                                                    &integer_work(thread, 0), &integers, &info, 1, 1);
      } else {
        std::get<sizeof(Scalar) / 8>(std::pair(&sstedc_, &dstedc_))("I", &n, d, e, q, &n, &work(thread, 0), &reals,
                                                                    &integer_work(thread, 0), &integers, &info, 1);
      }
    }
  };
  time_runs(
      state, [&] { std::copy_n(batch.dense.data(), batch.dense.size(), batch.vectors.data()); },
      [&] { threads == 1 ? share(0) : Kokkos::parallel_for(threads, share); });
}
#endif

}  // namespace idem::bench
