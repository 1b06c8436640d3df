// The Fisher information of a Gaussian model whose mean and log standard deviation each have a block of columns.
#include <idem/gram_assembler.hpp>

#include <cstdio>

using Matrix = Kokkos::View<double**>;

int run() {
  const Kokkos::DefaultExecutionSpace exec;
  const int n = 100'000;
  const Matrix mean("mean", n, 2), scale("scale", n, 1), weights("weights", n, 3);
  Kokkos::parallel_for(
      "fill", n, KOKKOS_LAMBDA(int row) {
        mean(row, 0) = scale(row, 0) = 1;
        mean(row, 1) = row % 2;
        // The upper triangle of [1/σ² 0; 0 2], with σ = 2.
        weights(row, 0) = 0.25;
        weights(row, 2) = 2;
      });

  // Channel 0 is the mean and channel 1 the scale, and each block acts on one of them.
  idem::Design<double> design;
  design.add_block(mean, idem::absent).add_block(idem::absent, scale);
  const Matrix information("information", 3, 3);
  idem::GramAssembler gram(exec, design);
  gram.assemble(design, weights, {.weighted = information});

  const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), information);
  for (int i = 0; i < 3; ++i) std::printf("%9g %9g %9g\n", result(i, 0), result(i, 1), result(i, 2));
  return result(0, 0) == n / 4.0 && result(0, 1) == n / 8.0 && result(0, 2) == 0 && result(2, 2) == 2.0 * n ? 0 : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run();
}
