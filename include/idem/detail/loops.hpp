// Hints for loops, by compiler.
#pragma once

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define IDEM_FOR_DEVICE true
#else
#define IDEM_FOR_DEVICE false
#endif

#if IDEM_FOR_DEVICE
#define IDEM_SIMD_LOOP
#define IDEM_NO_UNROLL IDEM_PRAGMA(unroll 1)
#define IDEM_UNROLL IDEM_PRAGMA(unroll)
#elif defined(__clang__)
#define IDEM_SIMD_LOOP IDEM_PRAGMA(clang loop vectorize(assume_safety))
#define IDEM_NO_UNROLL
#define IDEM_UNROLL IDEM_PRAGMA(unroll)
#else
#define IDEM_SIMD_LOOP IDEM_PRAGMA(GCC ivdep)
#define IDEM_NO_UNROLL
#ifdef __CUDACC__
#define IDEM_UNROLL
#else
#define IDEM_UNROLL IDEM_PRAGMA(GCC unroll 8)
#endif
#endif
#if IDEM_FOR_DEVICE
#define IDEM_DEVICE_UNROLL(count) IDEM_PRAGMA(unroll count)
#else
#define IDEM_DEVICE_UNROLL(count)
#endif
#define IDEM_PRAGMA(text) _Pragma(#text)
