#include <idem/jacobi.hpp>

#include "sparse/csr_passes.hpp"
#include "sparse/operator_kernels.hpp"

namespace idem {
namespace detail {

template <class Scalar, class Exec>
class JacobiKernels final : public OperatorKernels<Scalar, Exec> {
 public:
  using DiagonalSource = std::function<void(const Exec&, Scalar*)>;

  JacobiKernels(const Exec& exec, std::int64_t size, DiagonalSource source)
      : OperatorKernels<Scalar, Exec>(size),
        source_(std::move(source)),
        inverse_(allocate<Array<Scalar, Exec>>(exec, "idem::Jacobi::inverse", size)) {
    JacobiKernels::refresh(exec);
  }

  void refresh(const Exec& exec) override {
    Scalar* const d = inverse_.data();
    source_(exec, d);
    sweep_elements(
        "idem::Jacobi::invert", exec, this->size(),
        KOKKOS_LAMBDA(std::int64_t i) { d[i] = 1 / (d[i] == 0 ? Scalar{1} : abs(d[i])); });
  }

  void apply(const Exec& exec, const Scalar* x, Scalar* y, Gate /*gate*/) const override {
    const Scalar* const d = inverse_.data();
    sweep_elements("idem::Jacobi::apply", exec, this->size(), KOKKOS_LAMBDA(std::int64_t i) { y[i] = d[i] * x[i]; });
  }

  const Scalar* scaling() const override { return inverse_.data(); }

 private:
  DiagonalSource source_;
  Array<Scalar, Exec> inverse_;
};

template <class Scalar, class Exec, class Source>
LinearOperator<Scalar, Exec> make_jacobi(const Exec& exec, std::int64_t size, Source source) {
  return {exec, std::make_shared<JacobiKernels<Scalar, Exec>>(exec, size, std::move(source))};
}

template <class Scalar, class Exec>
LinearOperator<Scalar, Exec> make_csr_jacobi(const Exec& exec, const SharedCsr<Scalar>& a) {
  CsrPasses<Scalar, Exec>::validate(exec, a);
  return make_jacobi<Scalar>(exec, a.rows,
                             [a](const Exec& on, Scalar* out) { CsrPasses<Scalar, Exec>::diagonal(on, a, out); });
}

}  // namespace detail

template <class Scalar, class Exec>
Jacobi<Scalar, Exec>::Jacobi(const Exec& exec, const LinearOperator<Scalar, Exec>& a)
    : LinearOperator<Scalar, Exec>(detail::made_together(a.ranks(), [&] {
        return detail::make_jacobi<Scalar>(exec, a.size(), [kernels = a.kernels()](const Exec& on, Scalar* out) {
          if (kernels->is_stale()) kernels->refresh(on);
          kernels->diagonal(on, out);
        });
      })) {}

template <class Scalar, class Exec>
Jacobi<Scalar, Exec>::Jacobi(const Exec& exec, const detail::SharedCsr<Scalar>& a)
    : LinearOperator<Scalar, Exec>(detail::make_csr_jacobi(exec, a)) {}

template <class Scalar, class Exec>
Jacobi<Scalar, Exec>::Jacobi(const Exec& exec, detail::Strided<const Scalar> diagonal,
                             std::shared_ptr<const void> owner)
    : LinearOperator<Scalar, Exec>(detail::make_jacobi<Scalar>(
          exec, diagonal.size, [diagonal, kept = std::move(owner)](const Exec& on, Scalar* out) {
            detail::copy_elements("idem::Jacobi::diagonal", on, diagonal.size, diagonal, out);
          })) {}

IDEM_INSTANTIATE(class Jacobi)

}  // namespace idem
