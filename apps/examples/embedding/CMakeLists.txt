# A project of its own: copy this folder to start one.
cmake_minimum_required(VERSION 3.22)
project(idem_embedding LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT TARGET idem::cg)
  find_package(idem REQUIRED)
endif()

add_executable(idem-example-cg solve_poisson.cpp)
target_link_libraries(idem-example-cg PRIVATE idem::cg)
