# Builds and runs the examples outside the tree: against the package that CPack makes, or with Idem fetched from git.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(COPY "${IDEM_SOURCE}/apps/examples" "${IDEM_SOURCE}/tests/embedding" DESTINATION "${scratch}")
set(project "cmake_minimum_required(VERSION 4.4)\nproject(parent C CXX)\nenable_testing()\n")

if(MODE STREQUAL package)
  run(${CMAKE_CPACK_COMMAND} --config "${IDEM_BUILD}/CPackConfig.cmake" -G TGZ -B "${scratch}/packed")
  file(GLOB archive "${scratch}/packed/*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${scratch}/unpacked")
  file(GLOB prefix "${scratch}/unpacked/*")
  string(APPEND project "find_package(idem REQUIRED)\nadd_subdirectory(embedding)\n")
  set(options "-DCMAKE_PREFIX_PATH=${prefix}")
else()
  # A repository of the tree as it stands, whether or not that is committed.
  foreach(part CMakeLists.txt LICENSE bindings cmake include solvers src)
    file(COPY "${IDEM_SOURCE}/${part}" DESTINATION "${scratch}/idem")
  endforeach()
  set(git git -C "${scratch}/idem" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
  run(${git} init --quiet --initial-branch=main)
  run(${git} add --all)
  run(${git} commit --quiet --message=tree)
  string(APPEND project "
    include(FetchContent)
    FetchContent_Declare(idem GIT_REPOSITORY [[file://${scratch}/idem]] GIT_TAG main)
    FetchContent_MakeAvailable(idem)\n")
  set(options -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= "-DIDEM_ENABLE_SPECTRUM=${SPECTRUM}"
              "-DKokkos_DIR=${Kokkos_DIR}" "-DKokkosKernels_DIR=${KokkosKernels_DIR}")
endif()

file(WRITE "${scratch}/CMakeLists.txt" "${project}add_subdirectory(examples)\n")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
run(${CMAKE_COMMAND} ${options} -S "${scratch}" -B "${scratch}/build" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}")
run(${CMAKE_COMMAND} --build "${scratch}/build" --parallel ${cores})
run(${CMAKE_CTEST_COMMAND} --test-dir "${scratch}/build" --output-on-failure --no-tests=error)
file(REMOVE_RECURSE "${scratch}")
