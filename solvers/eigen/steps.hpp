// The steps that run across a whole level of merges in the workspace, and that both solvers share.
#pragma once

#include "eigen/secular.hpp"
#include "eigen/workspace.hpp"

namespace idem::detail::eigen {

enum class RootPass { roots, z, norms, norms_and_factors };

template <class Scalar, RootPass Which>
struct RootStep {
  Level<Scalar> level;

  template <class AnyOwner>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyOwner& owner, std::int64_t index) const {
    const auto site = level[index];
    const Census<Scalar> census = site.census;
    if (owner.first >= census.kept) return;
    if constexpr (Which == RootPass::roots) find_roots(owner, site.merge, census);
    if constexpr (Which == RootPass::z) recompute_z(owner, site.merge, census.kept);
    if constexpr (Which == RootPass::norms) form_vectors(owner, site.merge, census, Discard{});
    if constexpr (Which == RootPass::norms_and_factors) site.factors().form_vectors(owner);
  }
};

/// From deflated merges to their eigenvalues.
template <RootPass Last, class Scalar, class Machine>
void solve_secular_equations(const Machine& machine, const Level<Scalar>& level) {
  machine.owners("idem::eigen::roots", level.merges(), level.largest(), RootStep<Scalar, RootPass::roots>{level});
  machine.owners("idem::eigen::loewner", level.merges(), level.largest(), RootStep<Scalar, RootPass::z>{level});
  machine.owners("idem::eigen::vectors", level.merges(), level.largest(), RootStep<Scalar, Last>{level});
}

template <class Scalar>
struct WriteValues {
  Wave<Scalar> wave;
  Outputs<Scalar> outputs;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t slot) const {
    write_values(crew, wave.workspace.all(slot), wave.workspace.scaling(slot), outputs, wave.first_item + slot);
  }
};

template <class Scalar, class Machine>
void write_results(const Machine& machine, const Wave<Scalar>& wave, const Outputs<Scalar>& outputs) {
  machine.crews("idem::eigen::values_out", wave.items, wave.workspace.order(), WriteValues<Scalar>{wave, outputs});
  if (outputs.has_vectors()) machine.vectors_out("idem::eigen::vectors_out", wave, outputs);
}

}  // namespace idem::detail::eigen
