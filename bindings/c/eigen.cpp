#include <idem/rank_one_merge.hpp>
#include <idem/symmetric_eigensolver.hpp>
#include <idem/tridiagonal_eigensolver.hpp>

#include "c/context.hpp"
#include "core/algorithms.hpp"

#include <algorithm>

namespace idem::c {
namespace {

template <class Exec>
int first_failure(const Exec& exec, const EigenResult<Exec>& result) {
  if (result.succeeded()) return IDEM_SUCCESS;
  std::vector<EigenStatus> all(result.status.size());
  detail::copy_to_host(exec, all.data(), result.status.data(), all.size());
  const EigenStatus first =
      *std::find_if(all.begin(), all.end(), [](EigenStatus s) { return s != EigenStatus::success; });
  if (first == EigenStatus::non_finite) return IDEM_NON_FINITE;
  return first == EigenStatus::overflow ? IDEM_OVERFLOW : IDEM_ITERATION_LIMIT;
}

/// A batch of the caller's, as Views.
template <class Exec>
struct Batch {
  std::int64_t n, items;

  template <class T>
  auto vectors(const char* name, T* data, std::int64_t length) const {
    return Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>(given(name, data, items * length), items,
                                                                               length);
  }
  template <class T>
  auto matrices(const char* name, T* data) const {
    return Kokkos::View<T***, Kokkos::LayoutStride, typename Exec::memory_space>(
        given(name, data, items * n), Kokkos::LayoutStride(items, n * n, n, 1, n, n));
  }
};

/// `solve(solver, batch, values, vectors)` adds the inputs.
template <template <class, class> class Kind, class Scalar, class Solve>
int solve_batch(idem_context* context, std::int64_t n, std::int64_t items, Scalar* values, Scalar* vectors,
                const Solve& solve) {
  return run_in(context, [&]<class Exec>(Context& state, const Exec& exec) {
    using Solver = Kind<Scalar, Exec>;
    const EigenOptions options{items, vectors != nullptr};
    auto& solver = state.keep<Solver>({n, items, options.vectors ? 1 : 0}, [&] { return Solver(exec, n, options); });
    const Batch<Exec> batch{n, items};
    typename Solver::Vectors wanted;
    if (options.vectors) wanted = batch.matrices("vectors", vectors);
    return first_failure(exec, solve(solver, batch, batch.vectors("values", values, n), wanted));
  });
}

template <class Scalar>
int dense(idem_context* context, std::int64_t n, std::int64_t items, const Scalar* a, Scalar* values, Scalar* vectors) {
  return solve_batch<SymmetricEigensolver>(context, n, items, values, vectors,
                                           [&](auto& solver, const auto& batch, const auto&... outputs) {
                                             return solver.solve(batch.matrices("matrices", a), outputs...);
                                           });
}

template <class Scalar>
int tridiagonal(idem_context* context, std::int64_t n, std::int64_t items, const Scalar* d, const Scalar* e,
                Scalar* values, Scalar* vectors) {
  return solve_batch<TridiagonalEigensolver>(
      context, n, items, values, vectors, [&](auto& solver, const auto& batch, const auto&... outputs) {
        return solver.solve(batch.vectors("diagonals", d, n),
                            batch.vectors("off_diagonals", e, std::max<std::int64_t>(n - 1, 0)), outputs...);
      });
}

template <class Scalar>
int rank_one(idem_context* context, std::int64_t n, std::int64_t items, const Scalar* d, const Scalar* z,
             const Scalar* rho, Scalar* values, Scalar* vectors) {
  return solve_batch<RankOneMerge>(
      context, n, items, values, vectors, [&](auto& solver, const auto& batch, const auto&... outputs) {
        return solver.solve(batch.vectors("diagonals", d, n), batch.vectors("z", z, n),
                            Kokkos::subview(batch.vectors("rho", rho, 1), Kokkos::ALL, 0), outputs...);
      });
}

}  // namespace
}  // namespace idem::c

using namespace idem::c;

int idem_eigh(idem_context* context, int64_t n, int64_t batch, const double* matrices, double* values,
              double* vectors) {
  return dense(context, n, batch, matrices, values, vectors);
}

int idem_eigh_f32(idem_context* context, int64_t n, int64_t batch, const float* matrices, float* values,
                  float* vectors) {
  return dense(context, n, batch, matrices, values, vectors);
}

int idem_eigh_tridiagonal(idem_context* context, int64_t n, int64_t batch, const double* diagonals,
                          const double* off_diagonals, double* values, double* vectors) {
  return tridiagonal(context, n, batch, diagonals, off_diagonals, values, vectors);
}

int idem_eigh_tridiagonal_f32(idem_context* context, int64_t n, int64_t batch, const float* diagonals,
                              const float* off_diagonals, float* values, float* vectors) {
  return tridiagonal(context, n, batch, diagonals, off_diagonals, values, vectors);
}

int idem_eigh_rank_one(idem_context* context, int64_t n, int64_t batch, const double* diagonals, const double* z,
                       const double* rho, double* values, double* vectors) {
  return rank_one(context, n, batch, diagonals, z, rho, values, vectors);
}

int idem_eigh_rank_one_f32(idem_context* context, int64_t n, int64_t batch, const float* diagonals, const float* z,
                           const float* rho, float* values, float* vectors) {
  return rank_one(context, n, batch, diagonals, z, rho, values, vectors);
}
