# How Idem's own targets are compiled.

include(CheckCXXCompilerFlag)

# Contraction would let the compiler choose where to round. These come after the user's flags, so they win.
set(idem_flags -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow)
if(IDEM_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  check_cxx_compiler_flag(-march=native IDEM_HAS_MARCH_NATIVE)
  if(IDEM_HAS_MARCH_NATIVE)
    list(APPEND idem_flags -march=native)
  endif()
endif()

# With AVX-512, g++ 12.2, which nvcc may have as its host compiler, stores the constant {1, 1, 0, 0} as four ones
# (GCC bug 108599). Narrower copies avoid that.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\." AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  list(APPEND idem_flags -mmove-max=128 -mstore-max=128)
endif()

set(idem_kernel_flags "")
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Not every loop over lanes can be vectorised, and that is no fault.
  list(APPEND idem_flags -Wno-pass-failed)
elseif("CUDA" IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_CUDA)
  if(CMAKE_CXX_FLAGS MATCHES "use_fast_math")
    message(FATAL_ERROR "--use_fast_math in CMAKE_CXX_FLAGS would change Idem's results. Set it on your own targets.")
  endif()
  set(idem_kernel_flags --fmad=false)
endif()

# HOST_ONLY marks a target that does not use Kokkos.
function(idem_compile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg HOST_ONLY "" "")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE ${idem_flags})
  if(arg_HOST_ONLY)
    target_compile_options(${target} PRIVATE ${idem_host_only_flag})
  else()
    target_compile_options(${target} PRIVATE ${idem_kernel_flags})
  endif()
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/solvers")
endfunction()

add_library(idem_idem INTERFACE)
add_library(idem::idem ALIAS idem_idem)
set_target_properties(idem_idem PROPERTIES EXPORT_NAME idem)
install(TARGETS idem_idem EXPORT idem)

# Makes the installed library idem::NAME, and adds it to idem::idem.
function(idem_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HOST_ONLY "" "")
  add_library(idem_${name} ${arg_UNPARSED_ARGUMENTS})
  add_library(idem::${name} ALIAS idem_${name})
  set_target_properties(idem_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(idem_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                                                 "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  idem_compile(idem_${name} ${ARGN})
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    # A parent project without a build type would otherwise get unoptimised kernels.
    target_compile_options(idem_${name} PRIVATE -O3)
  endif()
  target_link_libraries(idem_idem INTERFACE idem_${name})
  install(TARGETS idem_${name} EXPORT idem)
endfunction()
