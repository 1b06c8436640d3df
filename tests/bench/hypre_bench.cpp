// Runs hypre in processes of its own, and reports its times beside Idem's.
#include "cg/pressure_problem.hpp"
#include "timing.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

namespace idem::bench {
namespace {

using app::PressureProblem;

/// OpenMP may have pinned the main thread to one core, and its children would inherit that.
FILE* start_unpinned(const std::string& command) {
  FILE* output = nullptr;
  std::thread([&] {
    cpu_set_t every_core;
    std::memset(&every_core, 0xFF, sizeof every_core);
    ::sched_setaffinity(0, sizeof every_core, &every_core);
    output = ::popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor): the shell sets the environment
  }).join();
  return output;
}

// NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only before Kokkos 4
int thread_count() { return Exec().concurrency(); }

void time_hypre(benchmark::State& state, const char* method, PressureProblem::Kind kind) {
  const std::string command = detail::concatenate(
      "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader "
      "'" IDEM_MPIEXEC "' -n ",
      thread_count(), " '" IDEM_HYPRE_PROGRAM "' ", method, ' ', static_cast<int>(kind), ' ', state.range(0));
  FILE* const output = start_unpinned(command);
  double set_up = 0, solve = 0;
  int iterations = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): our own program prints them
  const bool answered = output != nullptr && std::fscanf(output, "%lf %lf %d", &set_up, &solve, &iterations) == 3;
  if (output == nullptr || ::pclose(output) != 0 || !answered || iterations == 0)
    return state.SkipWithError("hypre did not solve it");
  for ([[maybe_unused]] auto run : state) state.SetIterationTime(solve);
  count_iterations(state, iterations);
  state.counters["set_up_ms"] = 1e3 * set_up;
}

void pressure(benchmark::State& state, PressureProblem::Kind kind) { time_hypre(state, "pfmg", kind); }
void amg(benchmark::State& state, PressureProblem::Kind kind) { time_hypre(state, "boomeramg", kind); }

void size(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(1)->Arg(128);
}

BENCHMARK_CAPTURE(pressure, box_hypre_solve, PressureProblem::box)->Apply(size);
BENCHMARK_CAPTURE(pressure, drops_hypre_solve, PressureProblem::drops)->Apply(size);
BENCHMARK_CAPTURE(pressure, spheres_hypre_solve, PressureProblem::spheres)->Apply(size);
BENCHMARK_CAPTURE(amg, box_hypre, PressureProblem::box)->Apply(size);
BENCHMARK_CAPTURE(amg, drops_hypre, PressureProblem::drops)->Apply(size);
BENCHMARK_CAPTURE(amg, spheres_hypre, PressureProblem::spheres)->Apply(size);

}  // namespace
}  // namespace idem::bench
