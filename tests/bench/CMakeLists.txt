find_package(benchmark REQUIRED)

add_executable(idem-bench main.cpp amg_bench.cpp cg_bench.cpp pressure_bench.cpp reduce_bench.cpp)
idem_compile(idem-bench)
add_library(idem_bench_host OBJECT ../amg/matrices.cpp report.cpp)
idem_compile(idem_bench_host HOST_ONLY)
target_include_directories(idem_bench_host PUBLIC ..)
target_link_libraries(idem_bench_host PRIVATE idem_app)
target_link_libraries(idem-bench PRIVATE idem_bench_host idem_app idem::idem benchmark::benchmark)
# The peers are templates compiled here, and get their best settings too.
set_source_files_properties(kernels_cg.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
target_sources(idem-bench PRIVATE kernels_cg.cpp)

# The peers for dense work are cuBLAS and cuSOLVER on a GPU, and OpenBLAS with its LAPACK on a CPU.
find_library(IDEM_OPENBLAS_LIBRARY openblas)
if(Kokkos_DEVICES MATCHES "CUDA")
  find_package(CUDAToolkit REQUIRED)
  target_sources(idem-bench PRIVATE eigen_bench.cpp fit_bench.cpp gram_bench.cpp kronecker_bench.cpp product_bench.cpp)
  target_link_libraries(idem-bench PRIVATE CUDA::cublas CUDA::cusolver)
elseif(IDEM_OPENBLAS_LIBRARY AND NOT Kokkos_DEVICES MATCHES "HIP|SYCL")
  target_sources(idem-bench PRIVATE eigen_bench.cpp fit_bench.cpp gram_bench.cpp kronecker_bench.cpp product_bench.cpp)
  target_link_libraries(idem-bench PRIVATE "${IDEM_OPENBLAS_LIBRARY}")
endif()

# The peer for spectra is a dense transform by cuFFT, or by FFTW on as many threads.
find_library(IDEM_FFTW_THREADS_LIBRARY fftw3f_omp)
if(IDEM_ENABLE_SPECTRUM AND IDEM_FFTW_THREADS_LIBRARY)
  target_sources(idem-bench PRIVATE spectrum_bench.cpp)
  target_include_directories(idem-bench SYSTEM PRIVATE "${IDEM_FFTW_INCLUDE_DIR}")
  target_link_libraries(idem-bench PRIVATE "${IDEM_FFTW_THREADS_LIBRARY}" ${idem_fft_libraries})
endif()

# hypre joins in where it is installed, for host builds: one rank for each of Idem's threads.
find_path(IDEM_HYPRE_INCLUDE_DIR HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(IDEM_HYPRE_LIBRARY HYPRE)
if(IDEM_HYPRE_INCLUDE_DIR AND IDEM_HYPRE_LIBRARY AND NOT Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_executable(idem-bench-hypre hypre_boomeramg.cpp hypre_peer.cpp hypre_pfmg.cpp)
  idem_compile(idem-bench-hypre)
  target_include_directories(idem-bench-hypre SYSTEM PRIVATE "${IDEM_HYPRE_INCLUDE_DIR}")
  target_link_libraries(idem-bench-hypre PRIVATE idem_app idem::multigrid "${IDEM_HYPRE_LIBRARY}" MPI::MPI_CXX)
  add_dependencies(idem-bench idem-bench-hypre)
  target_sources(idem-bench PRIVATE hypre_bench.cpp)
  set_source_files_properties(hypre_bench.cpp PROPERTIES COMPILE_DEFINITIONS
                              "IDEM_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\";IDEM_HYPRE_PROGRAM=\"$<TARGET_FILE:idem-bench-hypre>\"")
endif()
