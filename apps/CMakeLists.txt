add_library(idem_app STATIC
  cg/coefficient_files.cpp
  cg/inputs.cpp
  cg/share.cpp
  common/command_line.cpp
  common/report.cpp
  common/world.cpp
  eigen/job.cpp
  gram/job.cpp
  gram/stacked_rows.cpp)
idem_compile(idem_app HOST_ONLY)
find_package(nlohmann_json REQUIRED)
target_include_directories(idem_app PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(idem_app PUBLIC idem::io idem::params)
target_link_libraries(idem_app PRIVATE nlohmann_json::nlohmann_json)
if(IDEM_ENABLE_MPI)
  set_source_files_properties(common/world.cpp PROPERTIES COMPILE_DEFINITIONS IDEM_HAS_MPI)
  target_link_libraries(idem_app PRIVATE idem::mpi)
endif()

function(idem_add_program name source)
  add_executable(${name} ${source})
  idem_compile(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

idem_add_program(idem-cg cg/main.cpp idem_app idem::amg idem::multigrid)
idem_add_program(idem-eigen eigen/main.cpp idem_app idem::eigen)
idem_add_program(idem-gram gram/main.cpp idem_app idem::fit)

find_package(ZLIB REQUIRED)
add_library(idem_kronecker_app OBJECT kronecker/campaign.cpp kronecker/checkpoint.cpp kronecker/settings.cpp kronecker/tables.cpp)
idem_compile(idem_kronecker_app HOST_ONLY)
target_link_libraries(idem_kronecker_app PRIVATE idem_app nlohmann_json::nlohmann_json ZLIB::ZLIB)
idem_add_program(idem-kronecker kronecker/main.cpp idem_kronecker_app idem_app idem::kronecker)
install(TARGETS idem-cg idem-eigen idem-gram idem-kronecker)

if(IDEM_ENABLE_SPECTRUM)
  find_package(PNG REQUIRED)
  add_library(idem_spectrum_app OBJECT spectrum/job.cpp spectrum/picture.cpp)
  idem_compile(idem_spectrum_app HOST_ONLY)
  target_link_libraries(idem_spectrum_app PRIVATE idem_app PNG::PNG)
  idem_add_program(idem-spectrum spectrum/main.cpp idem_spectrum_app idem_app idem::spectrum)
  install(TARGETS idem-spectrum)
endif()

add_subdirectory(examples)
get_property(examples DIRECTORY examples PROPERTY BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM examples idem-example-c idem-example-fortran)
foreach(example IN LISTS examples)
  idem_compile(${example})
endforeach()
target_compile_options(idem-example-c PRIVATE -Wall -Wextra -Wshadow -pedantic)
