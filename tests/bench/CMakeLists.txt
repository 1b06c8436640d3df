find_package(benchmark REQUIRED)

add_executable(idem-bench main.cpp cg_bench.cpp reduce_bench.cpp)
idem_compile(idem-bench)
target_link_libraries(idem-bench PRIVATE idem_app idem::cg benchmark::benchmark)
# The peers are templates compiled here, and get their best settings too.
set_source_files_properties(kernels_cg.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
target_sources(idem-bench PRIVATE kernels_cg.cpp)
