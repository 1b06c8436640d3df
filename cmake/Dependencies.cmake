# Finds Kokkos, Kokkos Kernels and Teuchos, and builds those that are missing from a Trilinos source tree.

include(${CMAKE_CURRENT_LIST_DIR}/TrilinosSource.cmake)

set(IDEM_DEPENDENCY_DIR "${PROJECT_BINARY_DIR}/deps" CACHE PATH "Where missing dependencies are built; builds may share it")
set(idem_dependency_prefix "${IDEM_DEPENDENCY_DIR}/install")
set(idem_dependency_work "${IDEM_DEPENDENCY_DIR}/work")

# Builds one package into a prefix of its own. ARGN holds its CMake options.
function(idem_build_dependency name subfolder)
  set(prefix "${idem_dependency_prefix}/${name}")
  set(binary "${idem_dependency_work}/${name}")
  idem_trilinos_source(trilinos "${idem_dependency_work}/trilinos")
  message(STATUS "Building ${name} from ${trilinos}; this happens once")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  file(REMOVE_RECURSE "${binary}")
  idem_run_or_fail("configure ${name}" ${CMAKE_COMMAND} -S "${trilinos}/${subfolder}" -B "${binary}"
    -G "${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_INSTALL_PREFIX=${prefix}"
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_CXX_STANDARD=17
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DBUILD_SHARED_LIBS=OFF ${ARGN})
  idem_run_or_fail("build ${name}" ${CMAKE_COMMAND} --build "${binary}" --parallel ${cores})
  idem_run_or_fail("install ${name}" ${CMAKE_COMMAND} --install "${binary}")
endfunction()

# A macro, because find_package must set its variables in the caller's scope.
macro(idem_find_or_build name subfolder)
  if(NOT ${name}_FOUND)
    find_package(${name} CONFIG QUIET PATHS "${idem_dependency_prefix}/${name}")
  endif()
  if(NOT ${name}_FOUND)
    idem_build_dependency(${name} ${subfolder} ${ARGN})
    find_package(${name} CONFIG REQUIRED PATHS "${idem_dependency_prefix}/${name}" NO_DEFAULT_PATH)
  endif()
  message(STATUS "Idem uses ${name} from ${${name}_DIR}")
  cmake_path(IS_PREFIX idem_dependency_prefix "${${name}_DIR}" idem_built_here)
  if(idem_built_here)
    list(APPEND idem_bundled_packages ${name})
  else()
    list(APPEND idem_external_package_dirs "${${name}_DIR}")
  endif()
endmacro()

if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
  set(idem_host_only_flag --host-only)
endif()

# Debian 12's binary Trilinos cannot serve: its Kokkos target names a missing folder, and its Teuchos links that Kokkos.
set(idem_system_libraries "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
if(EXISTS "${idem_system_libraries}/libtrilinos_kokkoscore.so.13.2")
  foreach(root "${idem_system_libraries}" "/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
    foreach(package Kokkos KokkosKernels TeuchosParameterList)
      list(APPEND CMAKE_IGNORE_PATH "${root}/cmake/${package}")
    endforeach()
  endforeach()
endif()

set(idem_bundled_packages "")
set(idem_external_package_dirs "")

if(NOT TARGET Kokkos::kokkos)
  find_package(OpenMP QUIET COMPONENTS CXX)
  idem_find_or_build(Kokkos packages/kokkos -DCMAKE_BUILD_TYPE=Release -DKokkos_ENABLE_SERIAL=ON
                     -DKokkos_ENABLE_OPENMP=${OpenMP_CXX_FOUND} "-DCMAKE_CXX_FLAGS=-include cstdint")
endif()

if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
  find_package(KokkosKernels CONFIG QUIET PATHS "${idem_dependency_prefix}/KokkosKernels")
  if(NOT KokkosKernels_FOUND AND Kokkos_VERSION VERSION_GREATER_EQUAL 4 AND NOT IDEM_TRILINOS_SOURCE)
    message(FATAL_ERROR "Found Kokkos ${Kokkos_VERSION} but no Kokkos Kernels, which must be of the same release. Add "
                        "it to CMAKE_PREFIX_PATH, or set IDEM_TRILINOS_SOURCE to a Trilinos tree that holds it.")
  endif()
  idem_find_or_build(KokkosKernels packages/kokkos-kernels -DCMAKE_BUILD_TYPE=Release "-DKokkos_DIR=${Kokkos_DIR}"
                     -DKokkosKernels_ADD_DEFAULT_ETI=OFF "-DCMAKE_CXX_FLAGS=-include cstdint")
endif()
set(idem_kokkos_kernels_target Kokkos::kokkoskernels)
if(NOT TARGET Kokkos::kokkoskernels)
  # Its name in an install of Trilinos.
  set(idem_kokkos_kernels_target KokkosKernels::all_libs)
endif()

if(IDEM_ENABLE_FILES)
  # Teuchos only reads parameter lists here, so it is built for compile time rather than speed.
  idem_find_or_build(TeuchosParameterList . -DCMAKE_BUILD_TYPE=NONE "-DCMAKE_CXX_FLAGS=-w -include cstdint ${idem_host_only_flag}"
    -DTrilinos_ENABLE_TeuchosParameterList=ON -DTrilinos_ENABLE_ALL_OPTIONAL_PACKAGES=OFF
    -DTrilinos_ENABLE_Fortran=OFF -DTrilinos_ENABLE_INSTALL_CMAKE_CONFIG_FILES=ON)
  find_package(yaml-cpp REQUIRED)
  find_package(xtensor REQUIRED)
  if(TARGET yaml-cpp::yaml-cpp)
    set(idem_yaml_target yaml-cpp::yaml-cpp)
  else()
    set(idem_yaml_target yaml-cpp)
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/TeuchosTarget.cmake)
endif()

# The unpacked source and the object files are large, and only the installed packages are needed again.
file(REMOVE_RECURSE "${idem_dependency_work}")
