# Only the C header is public, so a C or Fortran compiler never sees Kokkos's flags.
idem_add_library(c c/cg.cpp c/context.cpp c/eigen.cpp c/gram.cpp)
target_include_directories(idem_c PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(idem_c PRIVATE idem::amg idem::eigen idem::gram idem::multigrid)
if(IDEM_ENABLE_MPI)
  target_compile_definitions(idem_c PRIVATE IDEM_HAS_MPI)
  target_link_libraries(idem_c PRIVATE idem::mpi)
endif()

# A compiled module suits one compiler only, so the source goes into the target that links this.
add_library(idem_fortran INTERFACE)
add_library(idem::fortran ALIAS idem_fortran)
set_target_properties(idem_fortran PROPERTIES EXPORT_NAME fortran)
target_sources(idem_fortran INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/idem/idem.f90>"
                                      "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/idem/idem.f90>")
target_link_libraries(idem_fortran INTERFACE idem::c)
install(TARGETS idem_fortran EXPORT idem)
