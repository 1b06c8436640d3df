cmake_minimum_required(VERSION 3.22)
project(idem_flow LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(NOT TARGET idem::multigrid)
  find_package(idem REQUIRED)
endif()
find_package(PNG REQUIRED)

add_executable(idem-example-flow moving_sphere.cpp)
target_link_libraries(idem-example-flow PRIVATE idem::multigrid PNG::PNG)
