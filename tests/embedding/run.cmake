# Builds and runs the embedding example outside the tree, against an install or with Idem as a subproject.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${IDEM_SOURCE}/apps/examples/embedding" DESTINATION "${scratch}")

if(MODE STREQUAL installed)
  run(${CMAKE_COMMAND} --install "${IDEM_BUILD}" --prefix "${scratch}/first")
  # An install must survive being moved.
  file(RENAME "${scratch}/first" "${scratch}/prefix")
  set(options -S "${scratch}/embedding" "-DCMAKE_PREFIX_PATH=${scratch}/prefix")
else()
  file(WRITE "${scratch}/CMakeLists.txt" "
    cmake_minimum_required(VERSION 3.22)
    project(parent CXX)
    include(FetchContent)
    FetchContent_Declare(idem SOURCE_DIR [[${IDEM_SOURCE}]])
    FetchContent_MakeAvailable(idem)
    add_subdirectory(embedding)")
  set(options -S "${scratch}" -DCMAKE_BUILD_TYPE=None "-DKokkos_DIR=${Kokkos_DIR}" "-DKokkosKernels_DIR=${KokkosKernels_DIR}")
endif()

run(${CMAKE_COMMAND} ${options} -B "${scratch}/build" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
    "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${scratch}/bin")
run(${CMAKE_COMMAND} --build "${scratch}/build" --target idem-example-cg)
run("${scratch}/bin/idem-example-cg")
file(REMOVE_RECURSE "${scratch}")
