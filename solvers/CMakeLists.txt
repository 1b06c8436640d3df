idem_add_library(cg cg/conjugate_gradient.cpp cg/projected_guess.cpp cg/recurrence.cpp)
target_link_libraries(idem_cg PUBLIC idem::core)

idem_add_library(multigrid
  multigrid/bottom.cpp
  multigrid/coarsening.cpp
  multigrid/cut_cell_inputs.cpp
  multigrid/cut_cell_operator.cpp
  multigrid/cut_cell_sharing.cpp
  multigrid/cut_cell_stencil.cpp
  multigrid/cycle.cpp
  multigrid/level_sharing.cpp
  multigrid/multigrid.cpp
  multigrid/plane_pairing.cpp
  multigrid/slabs.cpp)
target_link_libraries(idem_multigrid PUBLIC idem::cg)

idem_add_library(amg
  amg/aggregation.cpp
  amg/algebraic_multigrid.cpp
  amg/couplings.cpp
  amg/cycle.cpp
  amg/dense.cpp
  amg/transfer.cpp
  amg/transpose.cpp)
target_link_libraries(idem_amg PUBLIC idem::cg)

idem_add_library(gram gram/assembly.cpp gram/gram_assembler.cpp gram/host_pass.cpp gram/plan.cpp gram/sections.cpp gram/shape.cpp)
target_link_libraries(idem_gram PUBLIC idem::core)

idem_add_library(eigen eigen/rank_one_merge.cpp eigen/symmetric_eigensolver.cpp eigen/tridiagonal_eigensolver.cpp)
target_link_libraries(idem_eigen PUBLIC idem::core)

idem_add_library(fit fit/algebra.cpp fit/block_walk.cpp fit/identifiability.cpp fit/least_squares.cpp fit/regression.cpp)
target_link_libraries(idem_fit PUBLIC idem::eigen idem::gram)

idem_add_library(kronecker
  kronecker/census.cpp
  kronecker/character_table.cpp
  kronecker/class_order.cpp
  kronecker/kronecker_census.cpp
  kronecker/queries.cpp
  kronecker/shapes.cpp)
target_link_libraries(idem_kronecker PUBLIC idem::core)

if(IDEM_ENABLE_SPECTRUM)
  idem_add_library(spectrum spectrum/fft.cpp spectrum/pattern.cpp spectrum/pattern_spectrum.cpp spectrum/plan.cpp)
  target_include_directories(idem_spectrum SYSTEM PRIVATE "${IDEM_FFTW_INCLUDE_DIR}")
  target_link_libraries(idem_spectrum PUBLIC idem::core PRIVATE ${idem_fft_libraries})
endif()

if(IDEM_ENABLE_FILES)
  target_sources(idem_params PRIVATE cg/parameters.cpp)
endif()
