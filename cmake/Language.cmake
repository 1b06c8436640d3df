# The compiler and the standard. This comes before the dependencies, which take minutes to build.

# nvcc 13.0 stops at C++20 and refuses g++ 16, so a CUDA build keeps the host compiler and standard that it can take.
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$" OR Kokkos_ENABLE_CUDA)
  set(idem_standard 20)
  set(idem_oldest_gcc 12)
else()
  set(idem_standard 23)
  set(idem_oldest_gcc 16)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS idem_oldest_gcc)
  message(FATAL_ERROR "Idem needs g++ ${idem_oldest_gcc} or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. In a fresh "
                      "build folder, set CMAKE_CXX_COMPILER to a newer one, or for CUDA to Kokkos's nvcc_wrapper.")
endif()

if(NOT DEFINED CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD ${idem_standard})
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and a scan would preprocess each file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
