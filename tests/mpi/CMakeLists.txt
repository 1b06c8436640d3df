# Open MPI leaks by itself. To start more ranks than there are cores, its versions 4 and 5 read different variables.
set(environment ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=2 OMP_PROC_BIND=false OMP_WAIT_POLICY=passive OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
                OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                "IDEM_LAUNCHER='${MPIEXEC_EXECUTABLE}' ${MPIEXEC_NUMPROC_FLAG}")

add_executable(idem-mpi-tests c_test.cpp cg_test.cpp cut_cell_test.cpp gram_test.cpp ranks_test.cpp
               ../gram/model.cpp ../support/grids.cpp ../support/support.cpp)
idem_compile(idem-mpi-tests)
target_include_directories(idem-mpi-tests PRIVATE ..)
target_link_libraries(idem-mpi-tests PRIVATE idem_app idem::idem GTest::gmock)
if(IDEM_ENABLE_SPECTRUM)
  target_sources(idem-mpi-tests PRIVATE spectrum_test.cpp ../spectrum/patterns.cpp)
endif()
foreach(ranks 1 2 3 4)
  add_test(NAME ranks_${ranks} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:idem-mpi-tests> --gtest_brief=1)
  set_tests_properties(ranks_${ranks} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endforeach()

add_executable(idem-mpi-app-tests apps_test.cpp ../support/support.cpp)
idem_compile(idem-mpi-app-tests HOST_ONLY)
target_include_directories(idem-mpi-app-tests PRIVATE ..)
target_link_libraries(idem-mpi-app-tests PRIVATE idem_app GTest::gmock_main nlohmann_json::nlohmann_json)
add_dependencies(idem-mpi-app-tests idem-cg idem-eigen idem-gram idem-kronecker)
add_test(NAME ranks_apps COMMAND idem-mpi-app-tests --gtest_brief=1)
add_test(NAME example_mpi COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:idem-example-mpi>)
set_tests_properties(ranks_apps example_mpi PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
