#pragma once

#include <idem/multigrid.hpp>

#include "multigrid/cut_cell_stencil.hpp"
#include "sparse/operator_kernels.hpp"

namespace idem::detail {

template <class Exec>
class CutCellKernels final : public OperatorKernels<double, Exec> {
  using Base = OperatorKernels<double, Exec>;

 public:
  CutCellKernels(const Exec& exec, CutCellInputs<Exec> inputs);

  /// Runs `edit(exec, inputs)` and marks the operator as changed.
  template <class Edit>
  void change(const Edit& edit) {
    stale_ = true;
    this->ranks().together([&] { edit(exec_, inputs_); });
    // The caller's arrays may go once this returns.
    fence(exec_, "idem::CutCellOperator::change");
  }
  void assign(const CutCellCoefficients<Exec>& coefficients);

  const CutCellInputs<Exec>& inputs() const { return inputs_; }
  const CutCellStencil<Exec>& stencil() const { return stencil_; }
  /// Counts the refreshes that found a change.
  std::uint64_t version() const { return version_; }

  void refresh(const Exec& exec) override;
  bool is_stale() const override { return stale_; }
  ActiveBits active() const override { return stencil_.view().active; }
  const NullSpace<double, Exec>* null_space() const override { return &null_space_; }
  const Halo<Exec>* halo() const override { return inputs_.halo(); }
  void apply(const Exec& exec, const double* x, double* y, Gate gate) const override;
  void apply_and_dot(const Exec& exec, double* x, double* y, const ProductSink& sink) const override;
  void residual(const Exec& exec, const double* b, double* x, double* r) const override;
  void diagonal(const Exec& exec, double* out) const override;
  std::shared_ptr<Base> default_preconditioner(const Exec& exec, const std::shared_ptr<Base>& self) const override;

 private:
  Exec exec_;
  CutCellInputs<Exec> inputs_;
  CutCellStencil<Exec> stencil_;
  NullSpace<double, Exec> null_space_;
  std::uint64_t version_ = 0;
  bool stale_ = true;
  /// False after an `assign` that threw part of the way through.
  bool whole_ = false;
};

template <class Exec>
struct MultigridFactory {
  static std::shared_ptr<OperatorKernels<double, Exec>> make(const Exec& exec,
                                                             const std::shared_ptr<OperatorKernels<double, Exec>>& a,
                                                             const MultigridOptions& options);
};

}  // namespace idem::detail
