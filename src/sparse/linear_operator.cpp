#include <idem/detail/error.hpp>

#include "sparse/operator_kernels.hpp"

namespace idem {
namespace detail {

/// Delivers y·x[k] for each k.
template <class Scalar, int Count>
struct ProductsStep {
  static constexpr int sums = Count;
  const Scalar* x[Count];
  const Scalar* y;
  ProductSink sink;

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return sink.gate.is_open(); }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      for (int k = 0; k < Count; ++k) sum[k][lane] = add_product(sum[k][lane], x[k][i], y[i]);
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const {
    for (int k = 0; k < Count; ++k) sink.products[k] = totals[k];
  }
};

template <class Scalar, class Exec>
OperatorKernels<Scalar, Exec>::OperatorKernels(std::int64_t size, const Ranks& ranks) : size_(size), ranks_(ranks) {
  ranks.together([&] {
    require(size >= 0, "idem::LinearOperator: the size is ", size);
    partition_ = Partition::of<Exec>(ranks, {0, size});
  });
}

template <class Scalar, class Exec>
Scalar* OperatorKernels<Scalar, Exec>::ghosted_copy(const Exec& exec, const Scalar* x) const {
  const char* const label = "idem::LinearOperator::ghosted";
  ranks_.together([&] { ghosted_.make_room(exec, label, halo()->numbering()); });
  copy_elements(label, exec, domain(), x, ghosted_.data());
  return ghosted_.data();
}

template <class Scalar, class Exec>
void OperatorKernels<Scalar, Exec>::apply_and_dot(const Exec& exec, Scalar* x, Scalar* y,
                                                  const ProductSink& sink) const {
  apply(exec, x, y, sink.gate);
  sweep("idem::LinearOperator::dot", exec, domain(), ProductsStep<Scalar, 1>{{x}, y, sink}, sink.partials);
}

template <class Scalar, class Exec>
void OperatorKernels<Scalar, Exec>::precondition(const Exec& exec, Domain domain, const Scalar* r, const Scalar* q,
                                                 Scalar* z, const ProductSink& sink) const {
  apply(exec, r, z, sink.gate);
  sweep("idem::LinearOperator::dots", exec, domain, ProductsStep<Scalar, 2>{{r, q}, z, sink}, sink.partials);
}

template <class Scalar, class Exec>
void OperatorKernels<Scalar, Exec>::residual(const Exec& exec, const Scalar* b, Scalar* x, Scalar* r) const {
  apply(exec, x, r, {});
  sweep_elements("idem::LinearOperator::residual", exec, size_, KOKKOS_LAMBDA(std::int64_t i) { r[i] = b[i] - r[i]; });
}

template <class Scalar, class Exec>
void OperatorKernels<Scalar, Exec>::diagonal(const Exec& /*exec*/, Scalar* /*out*/) const {
  throw std::invalid_argument("idem::Jacobi: this operator does not know its diagonal; pass the diagonal as a View");
}

template <class Scalar, class Exec>
class CallbackKernels final : public OperatorKernels<Scalar, Exec> {
  using Operator = LinearOperator<Scalar, Exec>;

 public:
  CallbackKernels(const Ranks& ranks, std::int64_t size, typename Operator::Callback callback)
      : OperatorKernels<Scalar, Exec>(size, ranks), callback_(std::move(callback)) {
    require(static_cast<bool>(callback_), "idem::LinearOperator: the callback is empty");
  }

  void apply(const Exec& exec, const Scalar* x, Scalar* y, Gate /*gate*/) const override {
    this->ranks().together([&] {
      callback_(exec, typename Operator::ConstVector(x, this->size()), typename Operator::Vector(y, this->size()));
    });
  }

  bool obeys_gate() const override { return false; }

 private:
  typename Operator::Callback callback_;
};

IDEM_INSTANTIATE(class OperatorKernels)

}  // namespace detail

template <class Scalar, class Exec>
LinearOperator<Scalar, Exec>::LinearOperator(const Exec& exec, std::int64_t size, Callback callback, const Ranks& ranks)
    : LinearOperator(exec, detail::made_together(ranks, [&] {
                       return std::make_shared<detail::CallbackKernels<Scalar, Exec>>(ranks, size, std::move(callback));
                     })) {}

template <class Scalar, class Exec>
const Ranks& LinearOperator<Scalar, Exec>::ranks() const {
  return kernels_->ranks();
}

template <class Scalar, class Exec>
std::int64_t LinearOperator<Scalar, Exec>::size() const {
  return kernels_->size();
}

template <class Scalar, class Exec>
void LinearOperator<Scalar, Exec>::refresh() const {
  ranks().together([&] { kernels_->refresh(exec_); });
}

template <class Scalar, class Exec>
void LinearOperator<Scalar, Exec>::apply_strided(detail::Strided<const Scalar> x, detail::Strided<Scalar> y) const {
  const char* const label = "idem::LinearOperator::apply";
  const std::int64_t n = size();
  const bool is_contiguous = x.is_contiguous() && y.is_contiguous();
  Vector packed;
  ranks().together([&] {
    detail::require(x.size == n && y.size == n, label, ": the operator has size ", n, " but x has ", x.size,
                    " and y has ", y.size);
    detail::require(!detail::overlap(x, y.as_const()), label, ": x and y overlap");
    if (kernels_->is_stale()) kernels_->refresh(exec_);
    if (!is_contiguous) packed = detail::allocate<Vector>(exec_, "idem::LinearOperator::packed", 2 * n);
  });
  if (is_contiguous) return kernels_->apply(exec_, x.data, y.data, {});

  detail::copy_elements(label, exec_, n, x, packed.data());
  detail::copy_elements(label, exec_, n, y, packed.data() + n);
  kernels_->apply(exec_, packed.data(), packed.data() + n, {});
  detail::copy_elements(label, exec_, n, packed.data() + n, y);
  detail::fence(exec_, label);
}

IDEM_INSTANTIATE(class LinearOperator)

}  // namespace idem
