// Every solver keeps to the caller's instance.
#include <idem/algebraic_multigrid.hpp>
#include <idem/gram_assembler.hpp>
#include <idem/kronecker_census.hpp>
#include <idem/least_squares.hpp>
#include <idem/multigrid.hpp>
#include <idem/symmetric_eigensolver.hpp>
#include <idem/tridiagonal_eigensolver.hpp>
#ifdef IDEM_HAS_SPECTRUM
#include <idem/pattern_spectrum.hpp>
#endif

#include "cg/pressure_problem.hpp"
#include "cg/solve.hpp"
#include "support/tools.hpp"

#include <future>

namespace idem::test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = detail::Array<double, Exec>;

/// A solver that has been built, and the array that it writes.
struct Job {
  std::function<void()> solve;
  Vector output;
};

Vector numbers(const Exec& exec, std::int64_t count) { return upload<double>(exec, Random(1).uniforms(count)); }

template <class... Parts>
Job cg_job(const Exec& exec, std::int64_t rows, const Parts&... parts) {
  const auto cg = std::make_shared<ConjugateGradient<double, Exec>>(exec, parts...);
  const Vector b = numbers(exec, rows), x = numbers(exec, rows);
  return {[=] {
            detail::fill("idem::test::guess", exec, x.data(), rows, 0);
            cg->solve(b, x);
          },
          x};
}

std::vector<Job> each_solver(const Exec& exec) {
  const auto matrix = upload<double>(exec, laplacian(16));
  const app::PressureFaces faces(exec, {app::PressureProblem::spheres, 40});
  std::vector<Job> jobs{cg_job(exec, 4096, matrix), cg_job(exec, 4096, matrix, AlgebraicMultigrid(exec, matrix)),
                        cg_job(exec, 64000, faces.make_operator(exec))};
  const auto add = [&](auto solver, std::int64_t outputs, const auto& solve) {
    const Vector output = numbers(exec, outputs);
    jobs.push_back(
        {[=, kept = std::make_shared<decltype(solver)>(std::move(solver))] { solve(*kept, output); }, output});
  };
  constexpr int n = 150, rows = 3000;
  const Vector input = numbers(exec, rows * n);
  const auto table = [](const Vector& v, int height, int width) {
    return app::Table<Exec, double>(v.data(), height, width);
  };
  const auto line = [](const Vector& v, int length) { return Vector(v.data(), length); };
  const Vector values = numbers(exec, n);
  add(SymmetricEigensolver<double, Exec>(exec, n), n * n,
      [=](auto& solver, const Vector& q) { solver.solve(table(input, n, n), values, table(q, n, n)); });
  add(TridiagonalEigensolver<double, Exec>(exec, n), n * n,
      [=](auto& solver, const Vector& q) { solver.solve(line(input, n), line(input, n - 1), values, table(q, n, n)); });
  add(GramAssembler(exec, table(input, rows, n)), n * n,
      [=](auto& solver, const Vector& g) { solver.assemble(table(input, rows, n), {}, {table(g, n, n)}); });
  add(LeastSquares<Exec>(exec, rows, 20), 20,
      [=](auto& solver, const Vector& beta) { solver.solve(table(input, rows, 20), line(input, rows), {beta}); });
  add(KroneckerCensus(exec, 12), 0,
      [](auto& solver, const Vector&) { EXPECT_EQ(solver.run(0, solver.slabs()).nonzero, 48743); });
#ifdef IDEM_HAS_SPECTRUM
  using Bins = Kokkos::View<Kokkos::complex<double>**, Kokkos::LayoutLeft, Exec::memory_space>;
  add(PatternSpectrum<double, Exec>(exec, upload<double>(exec, laplacian(7))), 2 * 343 * 172,
      [](auto& solver, const Vector& y) {
        solver.transform(Bins(reinterpret_cast<Kokkos::complex<double>*>(y.data()), 343, 172));
      });
#endif
  return jobs;
}

std::vector<Exec> two_instances() {
#ifdef KOKKOS_ENABLE_CUDA
  const auto both = Kokkos::Experimental::partition_space(Exec(), 1, 1);
  return {both[0], both[1]};
#else
  return {Exec(), Exec()};
#endif
}

TEST(Instances, KernelsAreLabelledAndOnlyTheCallersIsUsedOrFenced) {
  const Exec exec = two_instances().back();
  const std::uint32_t own = Kokkos::Tools::Experimental::device_id(exec);
  std::vector<Job> jobs;
  for (const Event& kernel : events_of([&] { jobs = each_solver(exec); }).kernels) {
    EXPECT_THAT(kernel.label, testing::AnyOf(testing::StartsWith("idem::"), testing::StartsWith("Kokkos::")));
    EXPECT_EQ(kernel.instance, own) << kernel.label;
  }
  for (const Job& job : jobs) {
    job.solve();
    const Events events = expect_no_allocation_and_labelled_kernels(job.solve);
    for (const Event& kernel : events.kernels) EXPECT_EQ(kernel.instance, own) << kernel.label;
    // Kokkos 3.4 reports no fence.
    for (const Event& fence : events.fences) EXPECT_EQ(fence.instance, own) << fence.label;
  }
}

TEST(Instances, TwoOfEachSolverRunAtOnceOnTwoStreams) {
  if (detail::runs_on_host<Exec>) GTEST_SKIP() << "it needs a GPU";
  const auto results_on = [](const Exec& exec) {
    std::vector<Values> results;
    for (const Job& job : each_solver(exec)) {
      for (int repeat = 0; repeat < 5; ++repeat) job.solve();
      results.push_back(doubles(exec, job.output));
    }
    return results;
  };
  const std::vector<Values> alone = results_on(Exec());
  const std::vector<Exec> instances = two_instances();
  auto first = std::async(std::launch::async, results_on, instances[0]);
  EXPECT_TRUE(results_on(instances[1]) == alone);
  EXPECT_TRUE(first.get() == alone);
}

}  // namespace
}  // namespace idem::test
