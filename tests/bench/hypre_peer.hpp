// hypre's preconditioned CG on a pressure problem, in z slabs over the MPI ranks, with the fastest of several settings.
#pragma once

#include "cg/pressure_problem.hpp"

#include <mpi.h>

namespace idem::bench {

using app::PressureProblem;

struct Timing {
  double set_up = 0, solve = 1e30;
  int iterations = 0;
};

inline double now() {
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime();
}

/// With the fastest solve.
Timing time_pfmg(const PressureProblem& problem, int rank, int ranks);
/// With the fastest set-up and solve together.
Timing time_boomeramg(const PressureProblem& problem, int rank, int ranks);

}  // namespace idem::bench
