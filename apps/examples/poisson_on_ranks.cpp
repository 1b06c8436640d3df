// Solves Poisson's equation on n³ cells, of which each rank holds a slab. Any number of ranks prints the same first
// line.
//
//     mpirun -n 4 idem-example-mpi 128
#include <idem/conjugate_gradient.hpp>
#include <idem/mpi_sum.hpp>
#include <idem/multigrid.hpp>

#include <cstdio>
#include <cstdlib>

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;

Vector filled(const Exec& exec, std::int64_t size, double value) {
  Vector vector("values", size);
  Kokkos::deep_copy(exec, vector, value);
  return vector;
}

idem::OrderFreeAccumulator<double> own_sum(const Exec& exec, const Vector& u) {
  idem::OrderFreeAccumulator<double> total;
  Kokkos::parallel_reduce(
      "own_sum", Kokkos::RangePolicy<Exec>(exec, 0, u.size()),
      KOKKOS_LAMBDA(std::int64_t i, idem::OrderFreeAccumulator<double>& sum) { sum += u(i); },
      idem::OrderFreeSum<double>(total));
  return total;
}

bool solve(std::int64_t n) {
  const Exec exec;
  const idem::Ranks ranks = idem::mpi::ranks(MPI_COMM_WORLD);
  const std::int64_t planes = ranks.share_of(n).size();
  idem::Grid grid{n, n, n};
  grid.walls.fill(idem::Wall::dirichlet);
  const Vector sides = filled(exec, n * (n + 1) * planes, 1), floors = filled(exec, n * n * (planes + 1), 1);
  const idem::CutCellOperator a(exec, grid, {.x_faces = sides, .y_faces = sides, .z_faces = floors}, {ranks, planes});

  std::vector<idem::Traffic> sent;
  idem::ConjugateGradient cg(exec, a, {.monitor = [&](const idem::CgProgress&) { sent.push_back(ranks.traffic()); }});
  const Vector u("u", a.size());
  const idem::CgResult result = cg.solve(filled(exec, a.size(), 1.0 / static_cast<double>(n * n)), u);
  const double sum = idem::mpi::OrderFreeReduction<double>().all_sum(MPI_COMM_WORLD, own_sum(exec, u));
  const double mean = sum / static_cast<double>(grid.cells());

  if (ranks.rank() == ranks.size() / 2 && sent.size() > 2) {
    std::printf("%s after %ld iterations, mean %.17g\n", std::string(idem::to_string(result.status)).c_str(),
                static_cast<long>(result.iterations), mean);
    const auto grown = [&](auto count) { return static_cast<long>(sent[2].*count - sent[1].*count); };
    std::printf("an iteration on rank %d: %ld messages, %ld bytes; with the monitor's, %ld reductions, %ld bytes\n",
                ranks.rank(), grown(&idem::Traffic::messages), grown(&idem::Traffic::message_bytes),
                grown(&idem::Traffic::reductions), grown(&idem::Traffic::reduction_bytes));
  }
  // The continuous problem's mean is 0.02017.
  return result.converged() && std::abs(mean - 0.02017) < 0.5 / static_cast<double>(n * n) + 1e-5;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Kokkos::initialize(argc, argv);
  const bool is_right = solve(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 48);
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
