// Finds a period in a graph: two of each node's eight links go to multiples of 97, and the others are random.
#include <idem/pattern_spectrum.hpp>

#include <cstdio>
#include <random>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const int period = 97, n = 31 * period, links = 8;
  const Kokkos::View<int*> offsets("offsets", n + 1), indices("indices", n * links);
  const auto host_offsets = Kokkos::create_mirror_view(offsets), host_indices = Kokkos::create_mirror_view(indices);
  std::mt19937 random;
  for (int row = 0; row <= n; ++row) host_offsets(row) = row * links;
  for (int k = 0; k < n * links; ++k) {
    const auto column = static_cast<int>(random() % n);
    host_indices(k) = k % links < 2 ? column / period * period : column;
  }
  Kokkos::deep_copy(offsets, host_offsets);
  Kokkos::deep_copy(indices, host_indices);

  idem::PatternSpectrum<float> spectrum(exec, offsets, indices, n, {.peaks = 5});
  const idem::SpectrumSummary summary = spectrum.summarize();

  bool all_harmonics = !summary.peaks.empty();
  for (const idem::SpectrumPeak& peak : summary.peaks) {
    std::printf("|Y[%d, %d]| = %.0f\n", static_cast<int>(peak.u), static_cast<int>(peak.v), std::abs(peak.value));
    all_harmonics = all_harmonics && peak.u == 0 && peak.v % (n / period) == 0;
  }
  return summary.succeeded() && all_harmonics ? 0 : 1;
}
