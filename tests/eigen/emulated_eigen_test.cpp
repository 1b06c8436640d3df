// The GPU's kernels on threads, against the CPU's.
#include "eigen/dense_solve.hpp"
#include "eigen/dense_solver.hpp"
#include "eigen/divide_and_conquer.hpp"
#include "support/emulated_gpu.hpp"

namespace idem::test {
namespace {

using Exec = Kokkos::DefaultHostExecutionSpace;

constexpr std::size_t hopper = 227 << 10, workstation = 99 << 10;

struct Threads {
  Exec exec;

  static inline std::size_t limit = hopper;

  static std::size_t scratch_bytes() { return limit; }
  template <class Kernel>
  void operator()(const char* /*label*/, const detail::League& league, const Kernel& kernel) const {
    EXPECT_LE(league.scratch_bytes, limit);
    emulate(league, kernel);
  }
};

template <class Scalar>
using Emulated = detail::eigen::Gpu<Scalar, Exec, Threads>;

template <class Scalar>
void expect_the_cpus_bits(int n, int items, Axes axes) {
  Random random(n);
  const Problems problems = batch_of(items, [&](int item) { return awkward_tridiagonal(random, n, 5 + item); });
  const PlacedProblems<Scalar, Exec> placed(problems, axes);
  const detail::eigen::DivideAndConquer<Scalar, Exec, Emulated<Scalar>> solver(Exec(), n, placed.options());
  const auto result = solver.solve(placed.diagonal, placed.other, placed.values, placed.vectors);
  EXPECT_TRUE(placed.solutions(result) == (solve<Scalar, Exec>(problems, axes))) << "order " << n;
}

TEST(EmulatedEigen, MatricesInScratchMemoryHaveTheCpusBits) {
  for (const int n : {1, 2, 5, 19, 37}) expect_the_cpus_bits<double>(n, n < 10 ? 7 : 4, Axes(1 + n % 3));
  expect_the_cpus_bits<double>(12, 3, Axes::none);
}

TEST(EmulatedEigen, LanesThatShareARootHaveTheCpusBits) {
  expect_the_cpus_bits<double>(131, 1, Axes::by_rows);
  expect_the_cpus_bits<double>(65, 2, Axes::by_columns);
}

TEST(EmulatedEigen, DenseReductionsHaveTheCpusBits) {
  Random random(98);
  for (const auto& [n, items, limit] : {std::tuple{117, 1, workstation}, {10, 4, hopper}, {131, 1, hopper}}) {
    Threads::limit = limit;
    const DenseProblems problems = awkward_dense_batch<double>(random, n, items);
    const PlacedDense<double, Exec> placed(problems, Axes::by_rows);
    detail::eigen::DenseSolver<double, Exec, Emulated<double>> solver(Exec(), n, placed.options());
    const auto result =
        solver.solve(SymmetricEigensolver<double, Exec>::Matrices(placed.matrices), placed.values, placed.vectors);
    EXPECT_TRUE(placed.solutions(result) == (solve_dense<double, Exec>(problems))) << "order " << n;
  }
}

}  // namespace
}  // namespace idem::test
