idem_add_library(core
  core/fingerprint.cpp
  ranks/halo.cpp
  ranks/route.cpp
  reduce/partition.cpp
  reduce/reductions.cpp
  sparse/csr_operator.cpp
  sparse/csr_passes.cpp
  sparse/jacobi.cpp
  sparse/linear_operator.cpp
  sparse/null_space.cpp
  sparse/region_merge.cpp
  sparse/sliced_matrix.cpp)
target_link_libraries(idem_core PUBLIC Kokkos::kokkos ${idem_kokkos_kernels_target})

if(IDEM_ENABLE_MPI)
  idem_add_library(mpi mpi/transport.cpp)
  target_link_libraries(idem_mpi PUBLIC Kokkos::kokkos MPI::MPI_CXX)
endif()

if(IDEM_ENABLE_FILES)
  idem_add_library(io HOST_ONLY io/array_file.cpp io/complex_columns.cpp io/csv.cpp io/files.cpp io/matrix_market.cpp io/npy.cpp
                   io/text.cpp io/triplets.cpp)
  target_link_libraries(idem_io PRIVATE $<BUILD_INTERFACE:xtensor>)

  idem_add_library(params HOST_ONLY params/read_list.cpp params/schema.cpp)
  target_link_libraries(idem_params PUBLIC idem::teuchos PRIVATE idem::io ${idem_yaml_target})
endif()
