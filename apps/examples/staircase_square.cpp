// Saxl's conjecture for n = 15: the square of the staircase (5, 4, 3, 2, 1) holds every irreducible. Then the census of
// all coefficients for that n.
#include <idem/kronecker_census.hpp>

#include <algorithm>
#include <cstdio>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const idem::Partition staircase{5, 4, 3, 2, 1};
  const std::vector<idem::Int128> square = idem::kronecker_decomposition(staircase, staircase);
  const auto [least, most] = std::ranges::minmax_element(square);
  std::printf("its %zu multiplicities run from %s to %s\n", square.size(), idem::to_string(*least).c_str(),
              idem::to_string(*most).c_str());

  idem::KroneckerCensus engine(Kokkos::DefaultExecutionSpace(), 15);
  const idem::Census census = engine.run(0, engine.slabs());
  std::printf("the largest of all coefficients is %s\n", idem::to_string(census.max).c_str());
  return *least > 0 && census.max >= *most && census.passes_check() ? 0 : 1;
}
