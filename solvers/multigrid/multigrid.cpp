#include <idem/detail/exponent.hpp>
#include "multigrid/cut_cell_kernels.hpp"
#include "multigrid/hierarchy.hpp"
#include "sparse/own_result.hpp"

#include <variant>

namespace idem {
namespace detail {

template <class Real, class Exec>
Hierarchy<Real> build_hierarchy(const Exec& exec, Arena<Exec>& arena, const CutCellStencil<Exec>& a, double scale) {
  Hierarchy<Real> hierarchy;
  Coarsening<Real, Exec>::start(exec, arena, a, scale, hierarchy);
  double strength = 0.07;
  do {
    // Once the grid is a single cell, only joining weaker couplings makes a level smaller.
    if (hierarchy.levels.back().cells == 1) strength *= 4 * strength;
    Coarsening<Real, Exec>::extend(exec, arena, strength, hierarchy);
  } while (hierarchy.levels.back().nodes > most_bottom_nodes);
  hierarchy.bottom_inverse = Bottom<Real, Exec>::invert(exec, arena, hierarchy.levels.back());
  Coarsening<Real, Exec>::finish(exec, hierarchy);
  auto* const on_device = arena.template take<Level<Real>>(exec, std::ssize(hierarchy.levels));
  copy_to_device(exec, on_device, hierarchy.levels.data(), hierarchy.levels.size());
  hierarchy.levels_on_device = on_device;
  return hierarchy;
}

/// A hierarchy that halves every axis, with its margins and bottom level, and a tenth to spare for divided cells.
inline std::int64_t first_block_bytes(const Box& box, bool in_double) {
  return (std::int64_t{38} * box.cells() + std::int64_t{48} * box.widest_stride()) * (in_double ? 2 : 1) + (1 << 19);
}

template <class Exec>
class MultigridKernels final : public OperatorKernels<double, Exec> {
 public:
  MultigridKernels(const Exec& exec, std::shared_ptr<CutCellKernels<Exec>> a, bool always_double)
      : OperatorKernels<double, Exec>(a->size()),
        a_(std::move(a)),
        always_double_(always_double),
        arena_("idem::Multigrid::levels", first_block_bytes(a_->stencil().view().box, always_double),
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
      hierarchy_ = build_hierarchy<double>(exec, arena_, stencil, scale_);
    } else {
      hierarchy_ = build_hierarchy<float>(exec, arena_, stencil, scale_);
    }
    version_ = a_->version();
  }

  void precondition(const Exec& exec, ActiveBits /*active*/, const double* r, const double* /*q*/, double* /*z*/,
                    const ProductSink& sink) const override {
    std::visit([&](const auto& hierarchy) { cycle(exec, hierarchy, r, 1, sink); }, hierarchy_);
  }

  OwnResult own_result() const override {
    if (runs_in_double()) return {nullptr, std::get<Hierarchy<double>>(hierarchy_).levels[0].x};
    return {std::get<Hierarchy<float>>(hierarchy_).levels[0].x, nullptr};
  }

  void apply(const Exec& exec, const double* x, double* y, Gate gate) const override {
    const double scale = cycle_input_scale(exec, this->domain(), x);
    std::visit(
        [&]<class Real>(const Hierarchy<Real>& hierarchy) {
          cycle(exec, hierarchy, x, scale, {gate, workspace_.partial_sums(), product_.data()});
          unscale_result("idem::Multigrid::apply", exec, this->domain(), hierarchy.levels[0].x, scale_, scale, y);
        },
        hierarchy_);
  }

  bool runs_in_double() const { return std::holds_alternative<Hierarchy<double>>(hierarchy_); }
  std::vector<MultigridLevel> summary() const {
    return std::visit([](const auto& hierarchy) { return hierarchy.summary; }, hierarchy_);
  }

 private:
  template <class Real>
  static void cycle(const Exec& exec, const Hierarchy<Real>& hierarchy, const double* r, double scale,
                    const ProductSink& sink) {
    Cycle<Real, Exec>::run(exec, hierarchy, r, scale, sink);
  }

  std::shared_ptr<CutCellKernels<Exec>> a_;
  bool always_double_;
  Arena<Exec> arena_;
  SweepWorkspace<Exec> workspace_;
  Array<double, Exec> product_;
  std::variant<Hierarchy<float>, Hierarchy<double>> hierarchy_;
  /// The hierarchy is for this multiple of the operator.
  double scale_ = 1;
  std::uint64_t version_ = 0;
};

template <class Exec>
std::shared_ptr<OperatorKernels<double, Exec>> MultigridFactory<Exec>::make(
    const Exec& exec, const std::shared_ptr<OperatorKernels<double, Exec>>& a, bool always_double) {
  return std::make_shared<MultigridKernels<Exec>>(exec, std::static_pointer_cast<CutCellKernels<Exec>>(a),
                                                  always_double);
}

IDEM_INSTANTIATE_ON_SPACES(struct MultigridFactory)

}  // namespace detail

template <class Exec>
Multigrid<Exec>::Multigrid(const Exec& exec, const CutCellOperator<Exec>& a, MultigridOptions options)
    : LinearOperator<double, Exec>(exec,
                                   detail::MultigridFactory<Exec>::make(exec, a.kernels(), options.always_double)) {}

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
