# idem::mpi uses MPI's C interface.

set(MPI_CXX_SKIP_MPICXX ON)
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED IDEM_ENABLE_MPI)
  find_package(MPI QUIET COMPONENTS CXX)
  set(idem_has_mpi ${MPI_CXX_FOUND})
endif()
option(IDEM_ENABLE_MPI "Build idem::mpi, and let the apps run under mpirun" ${idem_has_mpi})
if(IDEM_ENABLE_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
