# A project of its own, with a program for each solver. Copy this folder, and keep the lines that you need.
cmake_minimum_required(VERSION 3.22)
project(idem_examples LANGUAGES C CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
enable_testing()

if(NOT TARGET idem::idem)
  find_package(idem REQUIRED)
endif()

function(add_example name source libraries)
  add_executable(idem-example-${name} ${source})
  target_link_libraries(idem-example-${name} PRIVATE ${libraries})
  add_test(NAME example_${name} COMMAND idem-example-${name} ${ARGN})
endfunction()

add_example(cg solve_poisson.cpp idem::cg)
add_example(amg elastic_truss.cpp idem::amg)
add_example(eigen gauss_legendre.cpp idem::eigen)
add_example(gram location_scale.cpp idem::gram)
add_example(spline penalised_spline.cpp idem::fit)
add_example(kronecker staircase_square.cpp idem::kronecker)
add_example(c string.c idem::c)

find_package(PNG REQUIRED)
add_example(flow flow/moving_sphere.cpp "idem::multigrid;PNG::PNG" 16 6)

if(TARGET idem::spectrum)
  add_example(spectrum hidden_period.cpp idem::spectrum)
endif()

if(TARGET idem::mpi)
  add_executable(idem-example-mpi poisson_on_ranks.cpp)
  target_link_libraries(idem-example-mpi PRIVATE idem::multigrid idem::mpi)
endif()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_example(fortran pressure.f90 idem::fortran)
endif()
