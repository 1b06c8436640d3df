add_library(idem_app STATIC common/command_line.cpp common/report.cpp cg/inputs.cpp)
idem_compile(idem_app HOST_ONLY)
find_package(nlohmann_json REQUIRED)
target_include_directories(idem_app PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(idem_app PUBLIC idem::io idem::params)
target_link_libraries(idem_app PRIVATE nlohmann_json::nlohmann_json)

add_executable(idem-cg cg/main.cpp)
idem_compile(idem-cg)
target_link_libraries(idem-cg PRIVATE idem_app idem::cg)
install(TARGETS idem-cg)

add_subdirectory(examples/embedding)
idem_compile(idem-example-cg)
