// idem-bench starts this as `idem-bench-hypre pfmg|boomeramg KIND N`. It prints seconds of set-up and solve, and
// iterations.
#include "hypre_peer.hpp"

#include <HYPRE_utilities.h>

#include <cstdio>
#include <string>

int main(int argc, char** argv) {
  using namespace idem::bench;
  if (argc != 4) return 2;
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  int rank = 0, ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const PressureProblem problem{static_cast<PressureProblem::Kind>(std::stoi(argv[2])), std::stoi(argv[3])};
  const Timing best = (std::string_view(argv[1]) == "pfmg" ? time_pfmg : time_boomeramg)(problem, rank, ranks);
  if (rank == 0) std::printf("%g %g %d\n", best.set_up, best.solve, best.iterations);
  HYPRE_Finalize();
  MPI_Finalize();
}
