# The FFT libraries of idem::spectrum. FFTW is under the GPL, so no other library links it.

find_path(IDEM_FFTW_INCLUDE_DIR fftw3.h)
find_library(IDEM_FFTW_LIBRARY fftw3)
find_library(IDEM_FFTW_FLOAT_LIBRARY fftw3f)
set(idem_has_fft OFF)
if(IDEM_FFTW_INCLUDE_DIR AND IDEM_FFTW_LIBRARY AND IDEM_FFTW_FLOAT_LIBRARY AND NOT Kokkos_DEVICES MATCHES "HIP|SYCL")
  set(idem_has_fft ON)
endif()

# A parent project must ask for it.
cmake_dependent_option(IDEM_ENABLE_SPECTRUM "Build idem::spectrum, which links FFTW" ${PROJECT_IS_TOP_LEVEL} idem_has_fft OFF)
if(NOT idem_has_fft)
  message(STATUS "idem::spectrum is left out: it needs FFTW in float and double, and a host or CUDA back end")
endif()

set(idem_fft_libraries "${IDEM_FFTW_LIBRARY}" "${IDEM_FFTW_FLOAT_LIBRARY}")
set(idem_uses_cufft OFF)
if(IDEM_ENABLE_SPECTRUM AND (Kokkos_DEVICES MATCHES "CUDA" OR Kokkos_ENABLE_CUDA))
  find_package(CUDAToolkit REQUIRED)
  list(APPEND idem_fft_libraries CUDA::cufft)
  set(idem_uses_cufft ON)
endif()
