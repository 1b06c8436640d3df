// The one concept for matrices and preconditioners.
#pragma once

#include <idem/detail/strided.hpp>
#include <idem/ranks.hpp>

#include <functional>
#include <memory>

namespace idem {
namespace detail {
template <class Scalar, class Exec>
class OperatorKernels;
}

/// A square operator y = Ax. It is a shared handle, like a View: copies refer to the same operator. On several ranks
/// each holds a run of the rows, in order, and all make every call.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class LinearOperator {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>, "Scalar must be float or double");

 public:
  using value_type = Scalar;
  using ConstVector = Kokkos::View<const Scalar*, typename Exec::memory_space>;
  using Vector = Kokkos::View<Scalar*, typename Exec::memory_space>;
  /// Writes every entry of y, by kernels on the given instance. It need not wait for them.
  using Callback = std::function<void(const Exec&, ConstVector x, Vector y)>;
  using Kernels = detail::OperatorKernels<Scalar, Exec>;

  LinearOperator(const Exec& exec, std::int64_t size, Callback callback, const Ranks& ranks = {});
  LinearOperator(const Exec& exec, std::shared_ptr<Kernels> kernels) : exec_(exec), kernels_(std::move(kernels)) {}

  /// This rank's rows.
  std::int64_t size() const;
  const Ranks& ranks() const;

  /// y = Ax, on the instance given at construction.
  template <class X, class Y>
  void apply(const X& x, const Y& y) const {
    apply_strided(detail::strided<const Scalar, Exec>(x), detail::strided<Scalar, Exec>(y));
  }

  /// Takes up new values in the matrix that this operator was built from. Every solve does so by itself.
  void refresh() const;

  const Exec& execution_space() const { return exec_; }
  const std::shared_ptr<Kernels>& kernels() const { return kernels_; }

 private:
  void apply_strided(detail::Strided<const Scalar> x, detail::Strided<Scalar> y) const;

  Exec exec_;
  std::shared_ptr<Kernels> kernels_;
};

/// The operator whose product is `callback(exec, x, y)`. On several ranks the callback sends its own messages.
template <class Scalar, class Exec, class Callback>
LinearOperator<Scalar, Exec> matrix_free(const Exec& exec, std::int64_t size, Callback callback,
                                         const Ranks& ranks = {}) {
  return {exec, size, std::move(callback), ranks};
}

}  // namespace idem
