// What a solver asks of an operator. Only `apply` is essential; the rest are passes that an operator can fuse.
#pragma once

#include <idem/linear_operator.hpp>

#include "ranks/ghosted_array.hpp"
#include "sparse/null_space.hpp"

namespace idem::detail {

/// A flag in device memory. Once it is set, kernels that were queued ahead of time return at once.
struct Gate {
  const int* closed = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION bool is_open() const { return closed == nullptr || *closed == 0; }
};

/// Where a fused pass delivers its inner products, in device memory.
struct ProductSink {
  Gate gate;
  PartialSums partials;
  double* products;
};

/// Where a fixed preconditioner leaves z, in the precision it works in. One of the two is set.
struct OwnResult {
  const float* as_float = nullptr;
  const double* as_double = nullptr;
};

template <class Scalar, class Exec>
class OperatorKernels {
 public:
  /// `size` counts this rank's rows. All ranks must call.
  explicit OperatorKernels(std::int64_t size, const Ranks& ranks = {});
  OperatorKernels(const OperatorKernels&) = delete;
  OperatorKernels& operator=(const OperatorKernels&) = delete;
  virtual ~OperatorKernels() = default;

  std::int64_t size() const { return size_; }

  const Ranks& ranks() const { return ranks_; }
  Domain domain() const { return {size_, active(), partition_.get()}; }

  /// Null on one rank. An x for `apply_and_dot` or `residual` has room for these ghosts, which the call fills.
  virtual const Halo<Exec>* halo() const { return nullptr; }

  virtual void refresh(const Exec& /*exec*/) {}
  /// Whether it knows that it must be refreshed before use.
  virtual bool is_stale() const { return false; }
  /// The entries that take part. No pass reads or writes the others.
  virtual ActiveBits active() const { return nullptr; }
  virtual const NullSpace<Scalar, Exec>* null_space() const { return nullptr; }
  /// y = Ax.
  virtual void apply(const Exec& exec, const Scalar* x, Scalar* y, Gate gate) const = 0;
  /// y = Ax, delivering x·y.
  virtual void apply_and_dot(const Exec& exec, Scalar* x, Scalar* y, const ProductSink& sink) const;
  /// z = Ar, delivering r·z and q·z. An operator with its `own_result` leaves a fixed multiple of z there instead, and
  /// delivers r·z alone; ‖r‖ is then at most about one.
  virtual void precondition(const Exec& exec, Domain domain, const Scalar* r, const Scalar* q, Scalar* z,
                            const ProductSink& sink) const;
  /// r = b − Ax, as accurately as the operator can.
  virtual void residual(const Exec& exec, const Scalar* b, Scalar* x, Scalar* r) const;
  /// Throws if the operator does not know its diagonal.
  virtual void diagonal(const Exec& exec, Scalar* out) const;

  /// For a diagonal operator its entries, which a solver folds into its own passes.
  virtual const Scalar* scaling() const { return nullptr; }
  virtual OwnResult own_result() const { return {}; }
  /// False for the user's code, which cannot see a gate and so must not be queued ahead.
  virtual bool obeys_gate() const { return true; }
  /// The preconditioner to use where the user names none, or null. `self` owns this object.
  virtual std::shared_ptr<OperatorKernels> default_preconditioner(
      const Exec& /*exec*/, const std::shared_ptr<OperatorKernels>& /*self*/) const {
    return nullptr;
  }

 protected:
  /// Calls `use(x, arrival)`, on several ranks with a copy of x whose ghosts are on their way.
  template <class Use>
  void with_ghosts(const Exec& exec, const Scalar* x, const Use& use) const {
    if (halo() == nullptr) return use(x, Arrival{});
    Scalar* const copy = ghosted_copy(exec, x);
    use(copy, halo()->start_sharing(exec, copy));
  }

 private:
  Scalar* ghosted_copy(const Exec& exec, const Scalar* x) const;

  std::int64_t size_;
  Ranks ranks_;
  std::shared_ptr<const Partition> partition_;
  mutable GhostedArray<Scalar, Exec> ghosted_;
};

}  // namespace idem::detail
