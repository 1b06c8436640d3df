#include "hypre_peer.hpp"

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <vector>

namespace idem::bench {
namespace {

struct Setting {
  int coarsening, aggressive_levels, relax_down, relax_up;
};

struct System {
  HYPRE_ParCSRMatrix a;
  HYPRE_ParVector b, x;
};

void set_row(HYPRE_IJMatrix a, const PressureProblem& problem, HYPRE_BigInt g) {
  const int n = problem.n, at[3] = {g % n, g / n % n, g / n / n}, strides[3] = {1, n, n * n};
  const double diagonal = problem.diagonal(at[0], at[1], at[2]);
  std::vector<HYPRE_BigInt> columns{g};
  std::vector<double> values{diagonal == 0 ? 1 : diagonal};
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2, is_high = side % 2;
    int face[3] = {at[0], at[1], at[2]};
    face[axis] += is_high;
    const double weight = problem.face(axis, face[0], face[1], face[2]);
    if (face[axis] % n == 0 || weight == 0) continue;
    columns.push_back(g + (2 * is_high - 1) * strides[axis]);
    values.push_back(-weight);
  }
  auto count = static_cast<HYPRE_Int>(columns.size());
  HYPRE_IJMatrixSetValues(a, 1, &count, &g, columns.data(), values.data());
}

System assemble(const PressureProblem& problem, int rank, int ranks) {
  const int n = problem.n, first = n * rank / ranks * n * n, last = n * (rank + 1) / ranks * n * n - 1;
  System system{};
  HYPRE_IJMatrix a;
  HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &a);
  HYPRE_IJMatrixSetObjectType(a, HYPRE_PARCSR);
  HYPRE_IJMatrixInitialize(a);
  std::vector<double> load;
  for (int g = first; g <= last; ++g) {
    set_row(a, problem, g);
    load.push_back(problem.right_hand_side(g % problem.n, g / problem.n % problem.n, g / problem.n / problem.n));
  }
  HYPRE_IJMatrixAssemble(a);
  HYPRE_IJMatrixGetObject(a, reinterpret_cast<void**>(&system.a));
  for (HYPRE_ParVector* object : {&system.b, &system.x}) {
    HYPRE_IJVector vector;
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorSetValues(vector, last - first + 1, nullptr, load.data());
    HYPRE_IJVectorAssemble(vector);
    HYPRE_IJVectorGetObject(vector, reinterpret_cast<void**>(object));
  }
  return system;
}

Timing run(const System& system, const Setting& setting) {
  HYPRE_Solver cg, amg;
  HYPRE_ParVectorSetConstantValues(system.x, 0);
  HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
  HYPRE_ParCSRPCGSetTol(cg, 1e-8);
  HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
  HYPRE_ParCSRPCGSetMaxIter(cg, 100);
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetMaxIter(amg, 1);
  HYPRE_BoomerAMGSetTol(amg, 0);
  HYPRE_BoomerAMGSetCoarsenType(amg, setting.coarsening);
  HYPRE_BoomerAMGSetAggNumLevels(amg, setting.aggressive_levels);
  HYPRE_BoomerAMGSetCycleRelaxType(amg, setting.relax_down, 1);
  HYPRE_BoomerAMGSetCycleRelaxType(amg, setting.relax_up, 2);
  HYPRE_BoomerAMGSetKeepTranspose(amg, 1);
  HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
  const double start = now();
  HYPRE_ParCSRPCGSetup(cg, system.a, system.b, system.x);
  const double ready = now();
  HYPRE_ParCSRPCGSolve(cg, system.a, system.b, system.x);
  Timing timing{ready - start, now() - ready};
  HYPRE_ParCSRPCGGetNumIterations(cg, &timing.iterations);
  double residual = 1;
  HYPRE_ParCSRPCGGetFinalRelativeResidualNorm(cg, &residual);
  HYPRE_BoomerAMGDestroy(amg);
  HYPRE_ParCSRPCGDestroy(cg);
  return timing.iterations > 0 && residual <= 1e-8 ? timing : Timing{};
}

}  // namespace

Timing time_boomeramg(const PressureProblem& problem, int rank, int ranks) {
  const System system = assemble(problem, rank, ranks);
  constexpr int pmis = 8, hmis = 10, jacobi = 18, forward = 13, backward = 14;
  Timing best;
  // The first is hypre's default. Aggressive coarsening makes set-up and each iteration cheaper.
  for (const Setting setting : {Setting{hmis, 0, forward, backward},
                                {hmis, 1, forward, backward},
                                {pmis, 1, forward, backward},
                                {hmis, 1, jacobi, jacobi},
                                {hmis, 2, forward, backward}}) {
    if (const Timing timing = run(system, setting); timing.set_up + timing.solve < best.set_up + best.solve)
      best = timing;
  }
  return best;
}

}  // namespace idem::bench
