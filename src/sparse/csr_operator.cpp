#include <idem/csr_operator.hpp>
#include <idem/jacobi.hpp>

#include "sparse/csr_passes.hpp"
#include "sparse/sliced_product.hpp"

#include <optional>

namespace idem {
namespace detail {

template <class Scalar>
struct CsrGraph {
  Csr<Scalar> a;

  /// A row whose sum is more than the rounding of its entries ties its region down.
  KOKKOS_INLINE_FUNCTION bool is_grounded(int row) const {
    constexpr double rounding = sizeof(Scalar) == sizeof(float) ? 0x1p-22 : 0x1p-50;
    double sum = 0, magnitude = 0;
    for (std::int64_t k = a.offsets[row], last = a.offsets[row + 1]; k < last; ++k) {
      sum += a.values[k];
      magnitude += abs(a.values[k]);
    }
    return !is_finite(magnitude) || abs(sum) > rounding * magnitude;
  }

  template <class Visit>
  KOKKOS_INLINE_FUNCTION void for_each_neighbour(int row, const Visit& visit) const {
    for (std::int64_t k = a.offsets[row], last = a.offsets[row + 1]; k < last; ++k) {
      if (a.values[k] != 0) visit(static_cast<int>(a.columns[k]));
    }
  }
};

template <class Scalar, class Exec>
class CsrKernels final : public OperatorKernels<Scalar, Exec> {
  using Base = OperatorKernels<Scalar, Exec>;

 public:
  CsrKernels(const Exec& exec, const SharedCsr<Scalar>& csr)
      : Base(csr.rows), csr_(validated(exec, csr)), sliced_(exec, csr, csr.rows), null_space_(exec, csr.rows) {
    CsrKernels::refresh(exec);
  }

  void refresh(const Exec& exec) override {
    const std::uint64_t digest = sliced_.copy_values(exec);
    if (digest != digest_) null_space_.find(exec, CsrGraph<Scalar>{csr_});
    digest_ = digest;
  }

  const NullSpace<Scalar, Exec>* null_space() const override { return &null_space_; }

  void apply(const Exec& exec, const Scalar* x, Scalar* y, Gate gate) const override {
    multiply<0>(exec, x, y, {gate, {}, nullptr});
  }

  void apply_and_dot(const Exec& exec, const Scalar* x, Scalar* y, const ProductSink& sink) const override {
    multiply<1>(exec, x, y, sink);
  }

  void residual(const Exec& exec, const Scalar* b, const Scalar* x, Scalar* r) const override {
    if (const auto teams = static_cast<int>(sliced_.long_row_count()); teams > 0) {
      Kokkos::parallel_for("idem::CsrOperator::long_residual",
                           light_weight(DevicePolicy<Exec>(exec, teams, runs_on_host<Exec> ? 1 : team_lanes)),
                           LongRowResiduals<Scalar>{sliced_.view(), b, x, r});
    }
    sweep("idem::CsrOperator::residual", exec, csr_.rows, ResidualStep<Scalar>{sliced_.view(), b, x, r}, {},
          csr_.entries);
  }

  void diagonal(const Exec& exec, Scalar* out) const override { CsrPasses<Scalar, Exec>::diagonal(exec, csr_, out); }

  std::shared_ptr<Base> default_preconditioner(const Exec& exec, const std::shared_ptr<Base>& self) const override {
    return Jacobi<Scalar, Exec>(exec, LinearOperator<Scalar, Exec>(exec, self)).kernels();
  }

 private:
  static SharedCsr<Scalar> validated(const Exec& exec, const SharedCsr<Scalar>& csr) {
    CsrPasses<Scalar, Exec>::validate(exec, csr);
    return csr;
  }

  template <int Count>
  void multiply(const Exec& exec, const Scalar* x, Scalar* y, const ProductSink& sink) const {
    for_each_team("idem::CsrOperator::long_rows", exec, sliced_.long_row_count(), csr_.entries,
                  LongRowProducts<Scalar>{sliced_.view(), x, y, sink.gate});
    sweep("idem::CsrOperator::apply", exec, csr_.rows, ProductStep<Scalar, Count>{sliced_.view(), x, y, sink},
          sink.partials, csr_.entries);
  }

  SharedCsr<Scalar> csr_;
  SlicedMatrix<Scalar, Exec> sliced_;
  NullSpace<Scalar, Exec> null_space_;
  std::optional<std::uint64_t> digest_;
};

}  // namespace detail

template <class Scalar, class Exec>
CsrOperator<Scalar, Exec>::CsrOperator(const Exec& exec, const detail::SharedCsr<Scalar>& a)
    : LinearOperator<Scalar, Exec>(exec, std::make_shared<detail::CsrKernels<Scalar, Exec>>(exec, a)) {}

IDEM_INSTANTIATE(class CsrOperator)

}  // namespace idem
