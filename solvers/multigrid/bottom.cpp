#include "dense/small_inverse.hpp"
#include "multigrid/hierarchy.hpp"

namespace idem::detail {

/// `a` holds the couplings, with each row's excess on the diagonal. Elimination in those terms only ever adds positive
/// numbers, so it is accurate for any contrast, and the last pivot of a singular region is exactly zero.
inline std::vector<double> inverse_of_laplacian(std::vector<double> a, int n, double least_pivot) {
  std::vector<double> inverse(a.size());
  for (int k = 0; k < n; ++k) {
    double* const row = &a[k * n];
    double pivot = 0;
    for (int j = k; j < n; ++j) pivot += row[j];
    const double reciprocal = inverse[k * n + k] = pivot > least_pivot ? 1 / pivot : 0;
    for (int i = k + 1; i < n; ++i) {
      const double share = row[i] * reciprocal;
      if (share != 0) {
        a[i * n + i] += share * row[k];
        for (int j = i + 1; j < n; ++j) a[i * n + j] += share * row[j];
      }
      row[i] = share;
    }
  }
  invert_from_factors(a, n, inverse);
  return inverse;
}

template <class Real, class Exec>
const double* Bottom<Real, Exec>::invert(const Exec& exec, Arena<Exec>& arena, const Level<Real>& level) {
  const int n = level.nodes;
  auto* const dense = arena.template take<double>(exec, n * n);
  for_each_index(
      "idem::Multigrid::bottom", exec, n, KOKKOS_LAMBDA(std::int64_t index) {
        const auto node = static_cast<int>(index);
        for (int j = 0; j < n; ++j) dense[node * n + j] = j == node ? level.excess(node) : 0;
        level.for_each_coupling(node, [&](int other, Real weight) { dense[node * n + other] += weight; });
      });
  // At this size one host core is quicker than a chain of dependent steps on a GPU.
  std::vector<double> on_host(n * n);
  copy_to_host(exec, on_host.data(), dense, on_host.size());
  on_host = inverse_of_laplacian(std::move(on_host), n, Level<Real>::least_diagonal);
  copy_to_device(exec, dense, on_host.data(), on_host.size());
  return dense;
}

IDEM_INSTANTIATE(struct Bottom)

}  // namespace idem::detail
