# Part of a user's project, which has found the installed package.
set(CMAKE_CXX_EXTENSIONS OFF)

get_target_property(include_folder idem::core INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB headers RELATIVE "${include_folder}" "${include_folder}/idem/*.h" "${include_folder}/idem/*.hpp")
if(NOT TARGET idem::mpi)
  list(FILTER headers EXCLUDE REGEX "/mpi")
endif()
add_library(each_header_alone OBJECT)
target_link_libraries(each_header_alone PRIVATE idem::idem)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(each_header_alone PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()

foreach(level O0 Ofast)
  add_executable(bits_${level} callers_flags.cpp)
  target_link_libraries(bits_${level} PRIVATE idem::cg)
  # When linking, -Ofast also turns on flush-to-zero.
  target_compile_options(bits_${level} PRIVATE -${level} -march=native)
  target_link_options(bits_${level} PRIVATE -${level})
endforeach()
add_test(NAME callers_flags COMMAND sh -c [[slow=$("$0") && fast=$("$1") && echo $slow $fast && test "$slow" = "$fast"]]
                                    $<TARGET_FILE:bits_O0> $<TARGET_FILE:bits_Ofast>)
