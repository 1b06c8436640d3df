#pragma once

#include <idem/eigen_result.hpp>

#include <memory>

namespace idem {

/// Eigenvalues and eigenvectors of D + ρ·z·zᵀ, where D is diagonal, of order n, and in any order.
///
/// Eigenvalues ascend. Eigenvector j is column j, and its entry of largest magnitude (the first, of several) is
/// positive. Each View may have a leading axis for the batch.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class RankOneMerge {
 public:
  using Input = typename detail::EigenArguments<Scalar, Exec>::Input;
  using Values = typename detail::EigenArguments<Scalar, Exec>::Values;
  using Vectors = typename detail::EigenArguments<Scalar, Exec>::Vectors;

  /// One number for all items, or a View with one for each. Either sign will do.
  struct Rho {
    Scalar for_all = 0;
    detail::BatchArgument<const Scalar, Exec, 0> for_each;

    Rho(Scalar rho) : for_all(rho) {}
    template <class View>
      requires Kokkos::is_view<View>::value
    Rho(const View& rhos) : for_each(rhos) {}
  };

  RankOneMerge(const Exec& exec, std::int64_t n, const EigenOptions& options = {});

  /// `values` may be `diagonal`. It has fenced the instance when it returns.
  EigenResult<Exec> solve(const Input& diagonal, const Input& z, const Rho& rho, const Values& values,
                          const Vectors& vectors = {});

  RankOneMerge(RankOneMerge&&) noexcept;
  RankOneMerge& operator=(RankOneMerge&&) noexcept;
  ~RankOneMerge();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One call in place of a RankOneMerge. It allocates.
template <class Exec, class Diagonal, class Solver = RankOneMerge<typename Diagonal::non_const_value_type, Exec>>
EigenResult<Exec> eigh_rank_one(const Exec& exec, const Diagonal& diagonal, const typename Solver::Input& z,
                                const typename Solver::Rho& rho, const typename Solver::Values& values,
                                const typename Solver::Vectors& vectors = {}) {
  const typename Solver::Input input(diagonal);
  const EigenOptions options{input.items, vectors.first.is_given};
  return Solver(exec, input.first.rows, options).solve(input, z, rho, values, vectors);
}

}  // namespace idem
