#include <idem/detail/error.hpp>
#include <idem/projected_guess.hpp>

#include "reduce/active_reductions.hpp"
#include "sparse/operator_kernels.hpp"

namespace idem {
namespace detail {

inline constexpr int deepest_guess = 8;
using Weights = Kokkos::Array<double, deepest_guess>;

/// Solves gram · weights = load by elimination on the lower triangle. A direction that earlier ones nearly span, or
/// that is not finite, gets no weight.
inline Weights solve_small(Kokkos::Array<Weights, deepest_guess> gram, Weights load, int count, double independence) {
  Weights least_pivot{}, weights{};
  for (int k = 0; k < count; ++k) least_pivot[k] = independence * abs(gram[k][k]);
  const auto is_used = [&](int k) {
    return gram[k][k] > least_pivot[k] && is_finite(gram[k][k]) && is_finite(load[k]);
  };
  for (int k = 0; k < count; ++k) {
    for (int i = k + 1; i < count && is_used(k); ++i) {
      const double factor = gram[i][k] / gram[k][k];
      for (int j = k + 1; j <= i; ++j) gram[i][j] -= factor * gram[j][k];
      load[i] -= factor * load[k];
    }
  }
  for (int k = count - 1; k >= 0; --k) {
    if (!is_used(k)) continue;
    for (int i = k + 1; i < count; ++i) load[k] -= weights[i] == 0 ? 0 : gram[i][k] * weights[i];
    weights[k] = load[k] / gram[k][k];
  }
  return weights;
}

template <class Scalar, class Exec>
void combine(const Exec& exec, Domain domain, const Scalar* table, int count, Weights weights, Strided<Scalar> x) {
  sweep_elements(
      "idem::ProjectedGuess::combine", exec, domain, KOKKOS_LAMBDA(std::int64_t i) {
        double sum = 0;
        for (int k = 0; k < count; ++k)
          sum = weights[k] == 0 ? sum : add_product(sum, weights[k], table[k * domain.size + i]);
        x[i] = static_cast<Scalar>(sum);
      });
}

template <class Scalar, class Exec>
void push_differences(const Exec& exec, Domain domain, Scalar* table, int count, Strided<const Scalar> x) {
  sweep_elements(
      "idem::ProjectedGuess::remember", exec, domain, KOKKOS_LAMBDA(std::int64_t i) {
        Scalar difference = x[i];
        for (int k = 0; k < count; ++k) {
          const Scalar old = table[k * domain.size + i];
          table[k * domain.size + i] = difference;
          difference -= old;
        }
      });
}

}  // namespace detail

template <class Scalar, class Exec>
ProjectedGuess<Scalar, Exec>::ProjectedGuess(const Exec& exec, const LinearOperator<Scalar, Exec>& a, int depth)
    : exec_(exec), a_(a), depth_(depth) {
  a.ranks().together([&] {
    detail::require(depth >= 1 && depth <= detail::deepest_guess, "idem::ProjectedGuess: the depth must be from 1 to ",
                    detail::deepest_guess, ", but is ", depth);
    table_ = detail::allocate<decltype(table_)>(exec, "idem::ProjectedGuess::table", (depth + 1) * a.size());
  });
}

template <class Scalar, class Exec>
void ProjectedGuess<Scalar, Exec>::predict_strided(detail::Strided<const Scalar> b, detail::Strided<Scalar> x) {
  const std::int64_t n = a_.size();
  a_.ranks().together([&] {
    detail::require(b.size == n && x.size == n, "idem::ProjectedGuess: the operator has size ", n, " but b has ",
                    b.size, " and x has ", x.size);
  });
  if (count_ == 0) return;
  a_.refresh();
  const auto& a = *a_.kernels();
  const auto dot_with = [&](int k, detail::Strided<const Scalar> v) {
    return detail::ActiveReductions<Scalar, Exec>::dot(exec_, a.domain(), {table_.data() + k * n, n}, v);
  };
  Scalar* const product = table_.data() + depth_ * n;
  Kokkos::Array<detail::Weights, detail::deepest_guess> gram{};
  detail::Weights load{};
  for (int i = 0; i < count_; ++i) {
    a.apply(exec_, table_.data() + i * n, product, {});
    for (int j = 0; j <= i; ++j) gram[i][j] = dot_with(j, {product, n});
    load[i] = dot_with(i, b);
  }
  const double independence = 0x1p10 * std::numeric_limits<Scalar>::epsilon();
  detail::combine(exec_, a.domain(), table_.data(), count_, detail::solve_small(gram, load, count_, independence), x);
}

template <class Scalar, class Exec>
void ProjectedGuess<Scalar, Exec>::remember_strided(detail::Strided<const Scalar> x) {
  a_.ranks().together([&] {
    detail::require(x.size == a_.size(), "idem::ProjectedGuess: the operator has size ", a_.size(), " but x has ",
                    x.size);
  });
  if (a_.kernels()->is_stale()) a_.refresh();
  // Cells that are inactive now may take part later.
  if (count_ == 0) Kokkos::deep_copy(exec_, table_, Scalar{0});
  count_ = detail::min(count_ + 1, depth_);
  detail::push_differences(exec_, a_.kernels()->domain(), table_.data(), count_, x);
}

IDEM_INSTANTIATE(class ProjectedGuess)

}  // namespace idem
