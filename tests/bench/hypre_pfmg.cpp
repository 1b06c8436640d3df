#include "hypre_peer.hpp"

#include <HYPRE_struct_ls.h>

#include <vector>

namespace idem::bench {
namespace {

struct Setting {
  int coarse_operator, relaxation, skip_relaxation;
};

struct System {
  HYPRE_StructMatrix a;
  HYPRE_StructVector b, x;
};

/// Symmetric storage, which halves the matrix's memory traffic.
System assemble(const PressureProblem& problem, int rank, int ranks) {
  const int n = problem.n;
  HYPRE_Int lower[3] = {0, 0, n * rank / ranks}, upper[3] = {n - 1, n - 1, n * (rank + 1) / ranks - 1};
  HYPRE_StructGrid grid;
  HYPRE_StructGridCreate(MPI_COMM_WORLD, 3, &grid);
  HYPRE_StructGridSetExtents(grid, lower, upper);
  HYPRE_StructGridAssemble(grid);
  HYPRE_Int offsets[4][3] = {{0, 0, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}, entries[4] = {0, 1, 2, 3};
  HYPRE_StructStencil stencil;
  HYPRE_StructStencilCreate(3, 4, &stencil);
  for (const auto entry : entries) HYPRE_StructStencilSetElement(stencil, entry, offsets[entry]);

  std::vector<double> values, load;
  for (int g = lower[2] * n * n; g < (upper[2] + 1) * n * n; ++g) {
    const int at[3] = {g % n, g / n % n, g / n / n};
    const double diagonal = problem.diagonal(at[0], at[1], at[2]);
    values.push_back(diagonal == 0 ? 1 : diagonal);
    for (int axis = 0; axis < 3; ++axis) values.push_back(at[axis] == 0 ? 0 : -problem.face(axis, at[0], at[1], at[2]));
    load.push_back(problem.right_hand_side(at[0], at[1], at[2]));
  }
  System system{};
  HYPRE_StructMatrixCreate(MPI_COMM_WORLD, grid, stencil, &system.a);
  HYPRE_StructMatrixSetSymmetric(system.a, 1);
  HYPRE_StructMatrixInitialize(system.a);
  HYPRE_StructMatrixSetBoxValues(system.a, lower, upper, 4, entries, values.data());
  HYPRE_StructMatrixAssemble(system.a);
  for (HYPRE_StructVector* vector : {&system.b, &system.x}) {
    HYPRE_StructVectorCreate(MPI_COMM_WORLD, grid, vector);
    HYPRE_StructVectorInitialize(*vector);
    HYPRE_StructVectorSetBoxValues(*vector, lower, upper, load.data());
    HYPRE_StructVectorAssemble(*vector);
  }
  return system;
}

Timing run(const System& system, const Setting& setting) {
  HYPRE_StructSolver cg, pfmg;
  HYPRE_StructVectorSetConstantValues(system.x, 0);
  HYPRE_StructPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_StructPCGSetTol(cg, 1e-8);
  HYPRE_StructPCGSetTwoNorm(cg, 1);
  constexpr int limit = 60;
  HYPRE_StructPCGSetMaxIter(cg, limit);
  HYPRE_StructPFMGCreate(MPI_COMM_WORLD, &pfmg);
  HYPRE_StructPFMGSetMaxIter(pfmg, 1);
  HYPRE_StructPFMGSetTol(pfmg, 0);
  HYPRE_StructPFMGSetZeroGuess(pfmg);
  HYPRE_StructPFMGSetRAPType(pfmg, setting.coarse_operator);
  HYPRE_StructPFMGSetRelaxType(pfmg, setting.relaxation);
  HYPRE_StructPFMGSetSkipRelax(pfmg, setting.skip_relaxation);
  HYPRE_StructPCGSetPrecond(cg, HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup, pfmg);
  const double start = now();
  HYPRE_StructPCGSetup(cg, system.a, system.b, system.x);
  const double ready = now();
  HYPRE_StructPCGSolve(cg, system.a, system.b, system.x);
  Timing timing{ready - start, now() - ready};
  HYPRE_StructPCGGetNumIterations(cg, &timing.iterations);
  double residual = 1;
  HYPRE_StructPCGGetFinalRelativeResidualNorm(cg, &residual);
  HYPRE_StructPFMGDestroy(pfmg);
  HYPRE_StructPCGDestroy(cg);
  return timing.iterations > 0 && residual <= 1e-8 ? timing : Timing{};
}

}  // namespace

Timing time_pfmg(const PressureProblem& problem, int rank, int ranks) {
  const System system = assemble(problem, rank, ranks);
  Timing best;
  // Galerkin or seven-point coarse operators; weighted Jacobi or red-black Gauss-Seidel; each twice.
  for (const Setting setting : {Setting{0, 1, 1}, {0, 1, 0}, {1, 1, 1}, {1, 2, 1}, {1, 2, 0}}) {
    for (int repeat = 0; repeat < 2; ++repeat) {
      if (const Timing timing = run(system, setting); timing.solve < best.solve) best = timing;
    }
  }
  return best;
}

}  // namespace idem::bench
