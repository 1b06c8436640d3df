#include <idem/rank_one_merge.hpp>

#include "eigen/rank_one.hpp"

namespace idem {

template <class Scalar, class Exec>
struct RankOneMerge<Scalar, Exec>::State : detail::eigen::RankOneSolver<Scalar, Exec> {
  using detail::eigen::RankOneSolver<Scalar, Exec>::RankOneSolver;
};

template <class Scalar, class Exec>
RankOneMerge<Scalar, Exec>::RankOneMerge(const Exec& exec, std::int64_t n, const EigenOptions& options)
    : state_(std::make_unique<State>(exec, n, options)) {}

template <class Scalar, class Exec>
EigenResult<Exec> RankOneMerge<Scalar, Exec>::solve(const Input& diagonal, const Input& z, const Rho& rho,
                                                    const Values& values, const Vectors& vectors) {
  return state_->solve({diagonal, z, rho.for_each, rho.for_all}, values, vectors);
}

template <class Scalar, class Exec>
RankOneMerge<Scalar, Exec>::RankOneMerge(RankOneMerge&&) noexcept = default;
template <class Scalar, class Exec>
RankOneMerge<Scalar, Exec>& RankOneMerge<Scalar, Exec>::operator=(RankOneMerge&&) noexcept = default;
template <class Scalar, class Exec>
RankOneMerge<Scalar, Exec>::~RankOneMerge() = default;

IDEM_INSTANTIATE(class RankOneMerge)

}  // namespace idem
