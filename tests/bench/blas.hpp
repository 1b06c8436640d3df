// The vendor's BLAS for the default execution space, on column-major matrices.
#pragma once

#include "timing.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#else
#include <cblas.h>
#endif

namespace idem::bench {

Vector random_vector(std::int64_t size, std::int64_t seed);

/// Each product is A·Bᵀ, with A and B given as `rows` by `depth`; or with `by_depth` their transposes.
class Blas {
 public:
#ifdef KOKKOS_ENABLE_CUDA
  Blas() {
    cublasCreate(&handle_);
    cublasSetStream(handle_, Exec().cuda_stream());
  }
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() { cublasDestroy(handle_); }

  void gemm(bool by_depth, int rows, int depth, const double* a, const double* b, double* c) const {
    const int lead = by_depth ? depth : rows;
    cublasDgemm(handle_, op(by_depth), op(!by_depth), rows, rows, depth, &one_, a, lead, b, lead, &zero_, c, rows);
  }
  /// Only the lower triangle, of a product that is known to be symmetric.
  void syrk(bool by_depth, int rows, int depth, const double* a, const double* b, double* c) const {
    const int lead = by_depth ? depth : rows;
    if (a == b) {
      cublasDsyrk(handle_, CUBLAS_FILL_MODE_LOWER, op(by_depth), rows, depth, &one_, a, lead, &zero_, c, rows);
    } else {
      cublasDsyrkx(handle_, CUBLAS_FILL_MODE_LOWER, op(by_depth), rows, depth, &one_, a, lead, b, lead, &zero_, c,
                   rows);
    }
  }

 private:
  static cublasOperation_t op(bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; }

  cublasHandle_t handle_{};
#else
  void gemm(bool by_depth, int rows, int depth, const double* a, const double* b, double* c) const {
    const int lead = by_depth ? depth : rows;
    cblas_dgemm(CblasColMajor, op(by_depth), op(!by_depth), rows, rows, depth, one_, a, lead, b, lead, zero_, c, rows);
  }
  /// OpenBLAS has no triangular product of two different matrices.
  void syrk(bool by_depth, int rows, int depth, const double* a, const double* b, double* c) const {
    if (a != b) return gemm(by_depth, rows, depth, a, b, c);
    cblas_dsyrk(CblasColMajor, CblasLower, op(by_depth), rows, depth, one_, a, by_depth ? depth : rows, zero_, c, rows);
  }

 private:
  static CBLAS_TRANSPOSE op(bool transposes) { return transposes ? CblasTrans : CblasNoTrans; }
#endif
  double one_ = 1, zero_ = 0;
};

/// Says which kernels the peer uses: OpenBLAS takes slow ones on a CPU newer than itself.
inline void name_peer([[maybe_unused]] benchmark::State& state) {
#ifndef KOKKOS_ENABLE_CUDA
  state.SetLabel(openblas_get_corename());
#endif
}

}  // namespace idem::bench
