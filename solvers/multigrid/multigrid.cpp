#include <idem/detail/exponent.hpp>
#include "multigrid/hierarchy.hpp"
#include "sparse/own_result.hpp"

#include <algorithm>
#include <variant>

namespace idem {
namespace detail {

template <class Real, class Exec>
Hierarchy<Real, Exec> build_hierarchy(const Exec& exec, Arena<Exec>& arena, const CutCellKernels<Exec>& a, double scale,
                                      std::int64_t most_gathered_nodes) {
  Workshop<Exec> shop{arena, a.inputs().mailbox(), a.active() != nullptr};
  Hierarchy<Real, Exec> hierarchy;
  auto& tiers = hierarchy.tiers;
  Coarsening<Real, Exec>::start(exec, shop, a, scale, hierarchy);
  double strength = 0.07;
  do {
    // Once the grid is a single cell, only joining weaker couplings makes a level smaller.
    if (tiers.back().slabs.whole_cells() == 1) strength *= 4 * strength;
    Coarsening<Real, Exec>::extend(exec, shop, strength, hierarchy);
    if (tiers.back().whole_nodes() > most_gathered_nodes) continue;
    std::vector<int> on_first_rank = tiers.back().slabs.starts;
    std::fill(on_first_rank.begin() + 1, on_first_rank.end() - 1, on_first_rank.back());
    LevelSharing<Real, Exec>::move(exec, shop, tiers.back(), on_first_rank);
  } while (tiers.back().whole_nodes() > most_bottom_nodes);
  hierarchy.bottom_inverse = Bottom<Real, Exec>::invert(exec, arena, tiers.back().level);
  Coarsening<Real, Exec>::finish(exec, hierarchy);

  std::vector<Level<Real>> levels(tiers.size());
  std::transform(tiers.begin(), tiers.end(), levels.begin(), [](const auto& tier) { return tier.level; });
  auto* const on_device = arena.template take<Level<Real>>(exec, std::ssize(levels));
  copy_to_device(exec, on_device, levels.data(), levels.size());
  hierarchy.levels_on_device = on_device;
  const Run own = tiers.front().near().own;
  hierarchy.partition = Partition::of<Exec>(a.ranks(), {own.local, own.local + own.count});
  return hierarchy;
}

/// A hierarchy that halves every axis, with its margins and bottom level, and a tenth to spare for divided cells.
inline std::int64_t first_block_bytes(const Box& box, bool in_double) {
  return (std::int64_t{38} * box.cells() + std::int64_t{48} * box.widest_stride()) * (in_double ? 2 : 1) + (1 << 19);
}

template <class Exec>
class MultigridKernels final : public OperatorKernels<double, Exec> {
 public:
  MultigridKernels(const Exec& exec, std::shared_ptr<CutCellKernels<Exec>> a, const MultigridOptions& options)
      : OperatorKernels<double, Exec>(a->size(), a->ranks()),
        a_(std::move(a)),
        always_double_(on_any(a_->ranks(), options.always_double)),
        most_gathered_nodes_(
            greatest(a_->ranks(), max<std::int64_t>(options.most_gathered_nodes, +most_nodes_for_one_team))),
        arena_("idem::Multigrid::levels", first_block_bytes(a_->stencil().view().box, always_double_),
               3 * a_->size() + (1 << 18)),
        workspace_(exec, Tiling::most_tiles),
        product_(allocate<Array<double, Exec>>(exec, "idem::Multigrid::product", 1)) {
    MultigridKernels::refresh(exec);
  }

  bool is_stale() const override { return a_->is_stale() || version_ != a_->version(); }
  ActiveBits active() const override { return a_->active(); }

  void refresh(const Exec& exec) override {
    if (!is_stale()) return;
    a_->refresh(exec);
    const CutCellStencil<Exec>& stencil = a_->stencil();
    // Scaling takes care of where the coefficients lie; only their spread must fit, with room left for the vectors.
    constexpr int widest_spread_in_float = 60;
    scale_ = normalising_scale(std::ldexp(1.0, max(stencil.greatest_exponent(), -1022)));
    arena_.clear();
    if (always_double_ || stencil.greatest_exponent() - stencil.least_exponent() > widest_spread_in_float) {
      hierarchy_ = build_hierarchy<double>(exec, arena_, *a_, scale_, most_gathered_nodes_);
    } else {
      hierarchy_ = build_hierarchy<float>(exec, arena_, *a_, scale_, most_gathered_nodes_);
    }
    version_ = a_->version();
  }

  void precondition(const Exec& exec, Domain /*domain*/, const double* r, const double* /*q*/, double* /*z*/,
                    const ProductSink& sink) const override {
    std::visit([&](const auto& hierarchy) { cycle(exec, hierarchy, r, 1, sink); }, hierarchy_);
  }

  OwnResult own_result() const override {
    if (runs_in_double()) return {nullptr, std::get<Hierarchy<double, Exec>>(hierarchy_).result()};
    return {std::get<Hierarchy<float, Exec>>(hierarchy_).result(), nullptr};
  }

  void apply(const Exec& exec, const double* x, double* y, Gate gate) const override {
    const double scale = cycle_input_scale(exec, this->domain(), x);
    std::visit(
        [&]<class Real>(const Hierarchy<Real, Exec>& hierarchy) {
          cycle(exec, hierarchy, x, scale, {gate, workspace_.partial_sums(), product_.data()});
          unscale_result("idem::Multigrid::apply", exec, this->domain(), hierarchy.result(), scale_, scale, y);
        },
        hierarchy_);
  }

  bool runs_in_double() const { return std::holds_alternative<Hierarchy<double, Exec>>(hierarchy_); }
  std::vector<MultigridLevel> summary() const {
    std::vector<MultigridLevel> levels;
    std::visit(
        [&](const auto& hierarchy) {
          for (const auto& tier : hierarchy.tiers) levels.push_back(tier.whole);
        },
        hierarchy_);
    return levels;
  }

 private:
  template <class Real>
  static void cycle(const Exec& exec, const Hierarchy<Real, Exec>& hierarchy, const double* r, double scale,
                    const ProductSink& sink) {
    Cycle<Real, Exec>::run(exec, hierarchy, r, scale, sink);
  }

  std::shared_ptr<CutCellKernels<Exec>> a_;
  bool always_double_;
  std::int64_t most_gathered_nodes_;
  Arena<Exec> arena_;
  SweepWorkspace<Exec> workspace_;
  Array<double, Exec> product_;
  std::variant<Hierarchy<float, Exec>, Hierarchy<double, Exec>> hierarchy_;
  /// The hierarchy is for this multiple of the operator.
  double scale_ = 1;
  std::uint64_t version_ = 0;
};

template <class Exec>
std::shared_ptr<OperatorKernels<double, Exec>> MultigridFactory<Exec>::make(
    const Exec& exec, const std::shared_ptr<OperatorKernels<double, Exec>>& a, const MultigridOptions& options) {
  return made_together(a->ranks(), [&] {
    return std::make_shared<MultigridKernels<Exec>>(exec, std::static_pointer_cast<CutCellKernels<Exec>>(a), options);
  });
}

IDEM_INSTANTIATE_ON_SPACES(struct MultigridFactory)

}  // namespace detail

template <class Exec>
Multigrid<Exec>::Multigrid(const Exec& exec, const CutCellOperator<Exec>& a, MultigridOptions options)
    : LinearOperator<double, Exec>(exec, detail::MultigridFactory<Exec>::make(exec, a.kernels(), options)) {}

template <class Exec>
std::vector<MultigridLevel> Multigrid<Exec>::levels() const {
  return static_cast<const detail::MultigridKernels<Exec>&>(*this->kernels()).summary();
}

template <class Exec>
bool Multigrid<Exec>::runs_in_double() const {
  return static_cast<const detail::MultigridKernels<Exec>&>(*this->kernels()).runs_in_double();
}

IDEM_INSTANTIATE_ON_SPACES(class Multigrid)

}  // namespace idem
