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

template <class Scalar>
struct RowReadsAGhost {
  Csr<Scalar> a;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t row) const {
    bool any = false;
    for (std::int64_t k = a.offsets[row], last = a.offsets[row + 1]; k < last; ++k) any |= a.columns[k] >= a.rows;
    return any;
  }
};

template <class Scalar, class Exec>
class CsrKernels final : public OperatorKernels<Scalar, Exec> {
  using Base = OperatorKernels<Scalar, Exec>;

 public:
  CsrKernels(const Exec& exec, const SharedCsr<Scalar>& csr, const Ranks& ranks)
      : Base(csr.rows, ranks),
        csr_(localised(exec, csr)),
        sliced_(exec, csr_, csr.rows),
        null_space_(exec, csr.rows, ranks) {
    CsrKernels::refresh(exec);
  }

  void refresh(const Exec& exec) override {
    const std::uint64_t digest = sliced_.copy_values(exec);
    if (on_any(this->ranks(), digest != digest_)) null_space_.find(exec, CsrGraph<Scalar>{csr_}, halo());
    digest_ = digest;
  }

  const NullSpace<Scalar, Exec>* null_space() const override { return &null_space_; }
  const Halo<Exec>* halo() const override { return halo_ ? &*halo_ : nullptr; }

  void apply(const Exec& exec, const Scalar* x, Scalar* y, Gate gate) const override {
    this->with_ghosts(exec, x, [&](const Scalar* whole, const Arrival& arrival) {
      multiply<0>(exec, whole, y, {gate, {}, nullptr}, arrival);
    });
  }

  void apply_and_dot(const Exec& exec, Scalar* x, Scalar* y, const ProductSink& sink) const override {
    multiply<1>(exec, x, y, sink, start_sharing(exec, halo(), x));
  }

  void residual(const Exec& exec, const Scalar* b, Scalar* x, Scalar* r) const override {
    const Arrival arrival = after_long_rows(start_sharing(exec, halo(), x));
    if (const auto teams = static_cast<int>(sliced_.long_row_count()); teams > 0) {
      Kokkos::parallel_for("idem::CsrOperator::long_residual",
                           light_weight(DevicePolicy<Exec>(exec, teams, runs_on_host<Exec> ? 1 : team_lanes)),
                           LongRowResiduals<Scalar>{sliced_.view(), b, x, r});
    }
    sweep("idem::CsrOperator::residual", exec, csr_.rows, ResidualStep<Scalar>{sliced_.view(), b, x, r}, {},
          csr_.entries, arrival);
  }

  void diagonal(const Exec& exec, Scalar* out) const override { CsrPasses<Scalar, Exec>::diagonal(exec, csr_, out); }

  std::shared_ptr<Base> default_preconditioner(const Exec& exec, const std::shared_ptr<Base>& self) const override {
    return Jacobi<Scalar, Exec>(exec, LinearOperator<Scalar, Exec>(exec, self)).kernels();
  }

 private:
  /// On several ranks the ghosts' columns follow this rank's own.
  SharedCsr<Scalar> localised(const Exec& exec, SharedCsr<Scalar> csr) {
    const std::vector<std::int64_t> starts = starts_of(this->ranks(), csr.rows);
    const Run own{starts[this->ranks().rank()], 0, csr.rows};
    CsrPasses<Scalar, Exec>::validate(exec, csr, own.global, starts.back());
    if (this->ranks().size() == 1) return csr;
    const Numbering near{own, own};
    std::vector<std::int64_t> far;
    list_far(exec, near, csr.columns, csr.entries, far);
    halo_.emplace(exec, std::make_shared<Mailbox<Exec>>(this->ranks()), near, std::move(far));
    columns_ = allocate<Array<int, Exec>>(exec, "idem::CsrOperator::local_columns", csr.entries);
    localise(exec, halo_->numbering(), csr.columns, csr.entries, columns_.data());
    csr.columns = IndexArray{columns_.data(), false};
    halo_->find_inner(exec, RowReadsAGhost<Scalar>{csr});
    return csr;
  }

  /// Long rows go first, and may read any ghost.
  Arrival after_long_rows(const Arrival& arrival) const {
    if (sliced_.long_row_count() == 0 || !arrival.wait) return arrival;
    arrival.wait();
    return {};
  }

  template <int Count>
  void multiply(const Exec& exec, const Scalar* x, Scalar* y, const ProductSink& sink, const Arrival& ghosts) const {
    const Arrival arrival = after_long_rows(ghosts);
    for_each_team("idem::CsrOperator::long_rows", exec, sliced_.long_row_count(), csr_.entries,
                  LongRowProducts<Scalar>{sliced_.view(), x, y, sink.gate});
    sweep("idem::CsrOperator::apply", exec, this->domain(), ProductStep<Scalar, Count>{sliced_.view(), x, y, sink},
          sink.partials, csr_.entries, arrival);
  }

  std::optional<Halo<Exec>> halo_;
  Array<int, Exec> columns_;
  SharedCsr<Scalar> csr_;
  SlicedMatrix<Scalar, Exec> sliced_;
  NullSpace<Scalar, Exec> null_space_;
  std::optional<std::uint64_t> digest_;
};

}  // namespace detail

template <class Scalar, class Exec>
CsrOperator<Scalar, Exec>::CsrOperator(const Exec& exec, const detail::SharedCsr<Scalar>& a, const Ranks& ranks)
    : LinearOperator<Scalar, Exec>(exec, detail::made_together(ranks, [&] {
                                     return std::make_shared<detail::CsrKernels<Scalar, Exec>>(exec, a, ranks);
                                   })) {}

IDEM_INSTANTIATE(class CsrOperator)

}  // namespace idem
