// A merge on its own. The halves' eigenvectors are the identity, so no product is needed.
#pragma once

#include "eigen/batch_state.hpp"
#include "eigen/steps.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct RankOneJob {
  StridedBatch<const Scalar> diagonals, updates, rhos;
  /// Where `rhos` is not given.
  Scalar rho;
};

template <class Scalar>
struct DeflateRankOne {
  using F = Format<Scalar>;

  RankOneJob<Scalar> job;
  Level<Scalar> level;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t slot) const {
    const std::int64_t item = level.wave.first_item + slot;
    const auto site = level[slot];
    const Merge<Scalar>& merge = site.merge;
    const StridedMatrix<const Scalar> d = job.diagonals[item], z = job.updates[item];
    const Scalar rho = job.rhos.first.is_given ? *job.rhos[item].data : job.rho;
    const Scalar largest_d = largest_magnitude(crew, merge.size, [&](int i) { return d(i, 0); });
    const Scalar largest_z = largest_magnitude(crew, merge.size, [&](int i) { return z(i, 0); });

    // Exponents stand in for ρ‖z‖², which may be out of range. ‖z‖² is below 2²³ once its largest entry is below 2.
    const int z_exponent = exact_exponent(largest_z);
    const bool has_update = rho != 0 && largest_z != 0;
    const int update_exponent = has_update ? exact_exponent(abs(rho)) + 2 * z_exponent : -F::bias;
    const int shift = F::bias - 4 - max(exponent_of(largest_d), update_exponent + 23);
    Scaling<Scalar> scaling{power_of_two<Scalar>(shift), EigenStatus::success};
    if (update_exponent > F::bias + 2) scaling.status = EigenStatus::overflow;
    if (!(largest_d < F::infinity && largest_z < F::infinity && abs(rho) < F::infinity))
      scaling.status = EigenStatus::non_finite;
    const bool is_coupled = has_update && scaling.status == EigenStatus::success;
    const Scalar strength = is_coupled ? ldexp(abs(rho), 2 * z_exponent + exponent_of(scaling.factor)) : 0;
    // The solver wants ρ > 0, so it may get the negated matrix.
    if (rho < 0) scaling.factor = -scaling.factor;

    share_out(crew, merge.size, [&](int i) {
      merge.value()[i] = scaling(d(i, 0));
      merge.z()[i] = is_coupled ? ldexp(z(i, 0), -z_exponent) : 0;
      merge.ends()[i] = {0, 0};
    });
    const Scalar norm = norm_of_z(crew, merge);
    const Census<Scalar> census = Deflation<Scalar>::run(crew, merge, strength < F::least_normal ? 0 : strength, norm);
    if (crew.rank != 0) return;
    site.census = census;
    level.wave.workspace.scaling(slot) = scaling;
  }

 private:
  /// Of subnormal numbers too.
  KOKKOS_FORCEINLINE_FUNCTION static int exact_exponent(Scalar magnitude) {
    return magnitude < F::least_normal ? exponent_of(magnitude * Scalar{0x1p60}) - 60 : exponent_of(magnitude);
  }

  /// Slightly rounded up, as a sum of integers, which has no order.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static Scalar norm_of_z(const AnyCrew& crew, const Merge<Scalar>& merge) {
    std::uint64_t own = 0, total = 0;
    share_out(crew, merge.size,
              [&](int i) { own += static_cast<std::uint64_t>(merge.z()[i] * merge.z()[i] * Scalar{0x1p36}) + 1; });
    poll(crew, own, [&](int /*rank*/, std::uint64_t word) { total += word; });
    return sqrt(static_cast<Scalar>(total) * Scalar{0x1p-36});
  }
};

/// After the rotations, each row of the identity has at most one entry among the kept columns. These steps note it in
/// `z` and its pole in `spare_integers`, and then scale that pole's entries by it.
enum class RankOnePass { identity, rotations, vectors };

template <class Scalar, RankOnePass Pass>
struct RankOneColumns {
  Level<Scalar> level;

  template <class Threads>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Threads& threads, std::int64_t slot, int i) const {
    const auto site = level[slot];
    const Merge<Scalar>& merge = site.merge;
    Scalar* const shares = merge.z();
    int* const homes = merge.spare_integers();
    if constexpr (Pass == RankOnePass::identity) {
      each_row(threads, 0, merge.size, [&](int row) { site.q[i][row] = row == i ? 1 : 0; });
      if (threads.rank == 0) shares[i] = 0, homes[i] = 0;
    } else if (i < site.census.kept) {
      Scalar* const column = site.q[merge.kept_column()[i]];
      if constexpr (Pass == RankOnePass::rotations) {
        deflate_columns(threads, merge, site.census.kept, site.q, i);
        each_row(threads, 0, merge.size, [&](int row) {
          if (column[row] != 0) shares[row] = column[row], homes[row] = i;
        });
      } else {
        const Root<Scalar> root = merge.roots()[i];
        const Scalar inverse_norm = merge.inverse_norm()[i];
        each_row(threads, 0, merge.size, [&](int row) {
          column[row] = shares[row] * vector_entry(merge.poles()[homes[row]], root) * inverse_norm;
        });
      }
    }
  }
};

template <class Scalar, class Exec, class Machine = MachineFor<Scalar, Exec>>
class RankOneSolver {
 public:
  RankOneSolver(const Exec& exec, std::int64_t n, const EigenOptions& options)
      : batch_("idem::RankOneMerge", exec, n, options), machine_(exec) {
    using Layout = Workspace<Scalar>;
    batch_.allocate_workspace(options.vectors ? Layout::vectors : Layout::values, machine_);
  }

  EigenResult<Exec> solve(const RankOneJob<Scalar>& job, const StridedBatch<Scalar>& values,
                          const StridedBatch<Scalar>& vectors) const {
    const Outputs<Scalar> outputs = batch_.checked_outputs("the diagonal", job.diagonals, 1, values, vectors);
    const std::int64_t items = job.diagonals.items;
    batch_.check("z", job.updates, items, batch_.order());
    if (job.rhos.first.is_given) batch_.check("rho", job.rhos, items, 1);
    return batch_.in_waves(items, [&](const Wave<Scalar>& wave) {
      const Level<Scalar> level{wave, 0, false};
      machine_.crews("idem::eigen::deflate", wave.items, batch_.order(), DeflateRankOne<Scalar>{job, level});
      solve_secular_equations<RootPass::norms>(machine_, level);
      if (outputs.has_vectors()) {
        pass<RankOnePass::identity>(level);
        pass<RankOnePass::rotations>(level);
        pass<RankOnePass::vectors>(level);
      }
      write_results(machine_, wave, outputs);
    });
  }

 private:
  template <RankOnePass Pass>
  void pass(const Level<Scalar>& level) const {
    machine_.columns("idem::eigen::columns", level.merges(), batch_.order(), RankOneColumns<Scalar, Pass>{level});
  }

  BatchState<Scalar, Exec> batch_;
  Machine machine_;
};

}  // namespace idem::detail::eigen
