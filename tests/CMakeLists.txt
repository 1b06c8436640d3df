find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

# Tests that need no Kokkos are compiled apart, so that a GPU compiler never sees them.
add_library(idem_host_tests OBJECT
  amg/matrices.cpp
  apps/cg_app_test.cpp
  apps/eigen_app_test.cpp
  apps/gram_app_test.cpp
  apps/kronecker_app_test.cpp
  eigen/dense_problems.cpp
  eigen/problems.cpp
  gram/model.cpp
  io/fuzz_test.cpp
  io/io_test.cpp
  kronecker/query_test.cpp
  params/params_test.cpp
  support/grids.cpp
  support/support.cpp)
idem_compile(idem_host_tests HOST_ONLY)
target_include_directories(idem_host_tests PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(idem_host_tests PUBLIC idem_app GTest::gmock PRIVATE nlohmann_json::nlohmann_json)

add_executable(idem-tests
  main.cpp
  amg/amg_test.cpp
  amg/hard_matrices_test.cpp
  c/c_interface_test.cpp
  cg/cg_interface_test.cpp
  cg/cg_outcome_test.cpp
  cg/singular_test.cpp
  core/instance_test.cpp
  core/primitives_test.cpp
  dense/product_test.cpp
  eigen/owner_test.cpp
  eigen/rank_one_test.cpp
  eigen/symmetric_test.cpp
  eigen/tridiagonal_test.cpp
  fit/identifiability_test.cpp
  fit/least_squares_test.cpp
  gram/gram_test.cpp
  kronecker/census_test.cpp
  multigrid/cut_cell_operator_test.cpp
  multigrid/multigrid_test.cpp
  multigrid/time_stepping_test.cpp
  reduce/order_free_sum_test.cpp
  reduce/reductions_test.cpp
  sparse/csr_operator_test.cpp)
idem_compile(idem-tests)
target_link_libraries(idem-tests PRIVATE idem_host_tests idem::idem)
add_dependencies(idem-tests idem-cg idem-eigen idem-gram idem-kronecker)
if(IDEM_ENABLE_SPECTRUM)
  find_package(PNG REQUIRED)
  target_sources(idem_host_tests PRIVATE apps/spectrum_app_test.cpp spectrum/patterns.cpp)
  target_link_libraries(idem_host_tests PRIVATE PNG::PNG)
  target_sources(idem-tests PRIVATE spectrum/spectrum_test.cpp spectrum/summary_test.cpp)
  target_include_directories(idem-tests SYSTEM PRIVATE "${IDEM_FFTW_INCLUDE_DIR}")
  add_dependencies(idem-tests idem-spectrum)
  set_source_files_properties(core/instance_test.cpp PROPERTIES COMPILE_DEFINITIONS IDEM_HAS_SPECTRUM)
endif()
# The team-level solver is compiled with a user's flags, contraction included.
add_library(idem_team_tests OBJECT eigen/team_test.cpp)
target_compile_options(idem_team_tests PRIVATE ${idem_flags} -ffp-contract=fast)
target_include_directories(idem_team_tests PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(idem_team_tests PRIVATE idem_host_tests idem::eigen)
target_link_libraries(idem-tests PRIVATE idem_team_tests)
# Without a GPU, its kernels run on threads. They are large and their speed is no matter.
if(NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  set(emulated amg/emulated_product_test.cpp dense/emulated_product_test.cpp eigen/emulated_eigen_test.cpp gram/emulated_gram_test.cpp)
  target_sources(idem-tests PRIVATE ${emulated})
  set_source_files_properties(${emulated} PROPERTIES COMPILE_OPTIONS -O0)
endif()
configure_file(fingerprints.txt "${PROJECT_BINARY_DIR}/bin/fingerprints.txt" COPYONLY)

# Each run checks the same fingerprints.
foreach(threads 1 2 3 7)
  add_test(NAME threads_${threads} COMMAND idem-tests --gtest_brief=1)
  set_tests_properties(threads_${threads} PROPERTIES PROCESSORS ${threads}
                       ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive")
endforeach()

if(IDEM_ENABLE_MPI)
  add_subdirectory(mpi)
endif()

# The tests of tests/embedding are built by a user's project; this copy is for the linter.
add_library(idem_callers_flags OBJECT EXCLUDE_FROM_ALL embedding/callers_flags.cpp)
target_link_libraries(idem_callers_flags PRIVATE idem::cg)

foreach(mode package git)
  add_test(NAME embedding_${mode} COMMAND ${CMAKE_COMMAND} -DMODE=${mode} "-DIDEM_SOURCE=${PROJECT_SOURCE_DIR}"
    "-DIDEM_BUILD=${PROJECT_BINARY_DIR}" "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DSPECTRUM=${IDEM_ENABLE_SPECTRUM}" "-DKokkos_DIR=${Kokkos_DIR}" "-DKokkosKernels_DIR=${KokkosKernels_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/embedding/run.cmake")
  set_tests_properties(embedding_${mode} PROPERTIES LABELS embedding)
endforeach()
