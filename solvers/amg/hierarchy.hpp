// Builds the levels one after another, or takes up new values on their patterns.
#pragma once

#include "amg/cycle.hpp"

#include <variant>

namespace idem::detail::amg {

template <class Exec>
class Hierarchy {
 public:
  using AnyCycle = std::variant<Cycle<float, Exec>, Cycle<double, Exec>>;

  /// `near_null` holds `vectors` by rows, or is null.
  Hierarchy(const Exec& exec, const Csr<double>& a, const AmgOptions& options, double* near_null, int vectors)
      : work_(exec, 4 * a.entries + 16 * a.rows + (1 << 20)), always_double_(options.always_double) {
    finest_.a = a;
    finest_.block = static_cast<int>(options.block_size);
    finest_.vectors = near_null == nullptr ? finest_.block : vectors;
    finest_.near_null = near_null;
  }

  const AnyCycle& cycle() const { return cycle_; }
  PartialSums partial_sums() const { return work_.sums.partial_sums(); }

  void build() {
    ++builds_;
    if (always_double_ || !build_in<float>()) build_in<double>();
  }

  void refresh() {
    if (std::visit([&](auto& cycle) { return update(cycle); }, cycle_)) {
      ++refreshes_;
    } else {
      build();
    }
  }

  AmgHierarchy summary() const {
    AmgHierarchy all{{}, cycle_.index() == 1, builds_, refreshes_};
    for (std::size_t l = 0; l < levels_.size(); ++l) {
      const double largest = std::visit([&](const auto& cycle) { return cycle.largest_eigenvalue(l); }, cycle_);
      all.levels.push_back({levels_[l].a.rows, levels_[l].a.entries,
                            l + 1 < levels_.size() ? levels_[l].prolongation.entries : 0, largest});
    }
    return all;
  }

 private:
  /// A correction of Rayleigh quotient λ is rounded with an energy of ε²/λ times its own. Below this, float begins to
  /// cost iterations.
  static constexpr double least_in_float = 0x1p-27;

  template <class Real>
  static bool suits(const Cycle<Real, Exec>& /*cycle*/, double least_quotient) {
    return sizeof(Real) == 8 || least_quotient >= least_in_float;
  }

  /// The stages that come before a level's aggregates. False if they show that `Real` will not do.
  template <class Real>
  bool take_up(Cycle<Real, Exec>& cycle, std::size_t l) {
    const Level& level = levels_[l];
    const Survey survey = Couplings<Exec>::survey(work_, level);
    // On the finest level only the spread must fit, with room left for the vectors.
    const double quotient = l == 0 ? survey.least / survey.greatest * (0x1p60 * least_in_float) : survey.least;
    if (!suits(cycle, quotient)) return false;
    if (l == 0 && finest_.near_null == nullptr) Couplings<Exec>::guess_near_null(work_, level);
    cycle.set_matrix(work_, l, level, survey);
    if (l > 0) cycle.set_transfers(work_, l - 1, levels_[l - 1], level);
    return level.a.rows > cycle.most_bottom_rows || suits(cycle, cycle.least_bottom_quotient());
  }

  template <class Real>
  bool build_in() {
    fence(work_.exec, "idem::AlgebraicMultigrid::build");
    auto& cycle = cycle_.template emplace<Cycle<Real, Exec>>();
    work_.kept.clear();
    levels_.assign(1, finest_);
    if (finest_.near_null == nullptr)
      levels_[0].near_null = work_.template keep<double>(finest_.a.rows * finest_.vectors);
    for (std::size_t l = 0; l < levels_.size(); ++l) {
      levels_[l].scales = work_.template keep<double>(levels_[l].a.rows);
      if (!take_up(cycle, l)) return false;
      if (levels_[l].a.rows > cycle.most_bottom_rows) coarsen(levels_[l], cycle.largest_eigenvalue(l));
    }
    return true;
  }

  /// Adds a level, unless the smoother has to do alone.
  void coarsen(Level& level, double largest_eigenvalue) {
    level.heaviest = work_.template keep<double>(level.a.rows);
    level.strengths = work_.template keep<Strength>(level.a.entries);
    Couplings<Exec>::classify(work_, level);
    Aggregation<Exec>::run(work_, level);
    // Progress counts in nodes: many vectors on small aggregates may even add rows at first.
    const std::int64_t rows = level.coarse_rows();
    if (rows == 0 || rows > INT32_MAX || 10 * level.members.rows > 9 * std::int64_t{level.nodes()}) return;
    Level coarse;
    coarse.block = coarse.vectors = level.vectors;
    coarse.masses = work_.template keep<double>(rows);
    coarse.near_null = work_.template keep<double>(rows * level.vectors);
    if (!Transfer<Exec>::build(work_, level, largest_eigenvalue, coarse)) return;
    coarse.a = level.coarse.csr();
    levels_.push_back(coarse);
  }

  /// False if the hierarchy must be built anew.
  template <class Real>
  bool update(Cycle<Real, Exec>& cycle) {
    for (std::size_t l = 0; l < levels_.size(); ++l) {
      if (!take_up(cycle, l)) return false;
      Level& level = levels_[l];
      if (level.aggregate_of != nullptr && !Couplings<Exec>::still_hold(work_, level)) return false;
      if (l + 1 < levels_.size()) Transfer<Exec>::update(work_, level, cycle.largest_eigenvalue(l), levels_[l + 1]);
    }
    return true;
  }

  Workspace<Exec> work_;
  bool always_double_;
  Level finest_;
  std::vector<Level> levels_;
  AnyCycle cycle_;
  std::int64_t builds_ = 0, refreshes_ = 0;
};

}  // namespace idem::detail::amg
