// The roots of f(λ) = 1 + Σ weight / (position − λ), one after each pole.
#pragma once

#include "eigen/merge.hpp"
#include "eigen/owner.hpp"

namespace idem::detail::eigen {

/// The unknown is x > 0, the distance from the nearer pole. Each step solves a model with that pole and one other,
/// fitted to f, f′ and f″ (Gragg's scheme, which is cubic), and is kept inside a bracket.
template <class Scalar, class AnyOwner>
class SecularSearch {
  using Real = typename AnyOwner::Real;
  using Bits = LaneBits<Real, Scalar>;

  static constexpr Scalar epsilon = Format<Scalar>::epsilon;
  /// After a relative step this small, the error is below ε.
  static constexpr Scalar last_step = sizeof(Scalar) == 8 ? 0x1p-18 : 0x1p-9;
  /// From here on every other step halves the count of numbers in the bracket, so the search ends within 150.
  static constexpr int trusted_steps = 16;

  /// Σ t, Σ |t|, x·f′ and x²·f″/2, where t is a term of f. The powers of x keep float in range.
  struct Sums {
    Real terms = {}, magnitudes = {}, slope = {}, bend = {};

    KOKKOS_FORCEINLINE_FUNCTION void join(const Sums& other) {
      terms += other.terms;
      magnitudes += other.magnitudes;
      slope += other.slope;
      bend += other.bend;
    }
  };

 public:
  KOKKOS_FORCEINLINE_FUNCTION SecularSearch(const AnyOwner& owner, const Pole<Scalar>* poles, int count)
      : owner_(owner), poles_(poles), count_(count) {}

  /// `reach` is about the sum of the weights.
  KOKKOS_FORCEINLINE_FUNCTION Root<Real> find(Scalar reach) {
    start(reach);
    Real f = {}, slope = {}, bend = {};
    auto is_done = x_ < 0;
    for (int step = 0;; ++step) {
      const Sums sums = evaluate();
      if (step == 0) choose_origin(1 + sums.terms);
      // A lane that is done keeps its sums while the others go on.
      f = is_done ? f : direction_ * (1 + sums.terms);
      slope = is_done ? slope : sums.slope;
      bend = is_done ? bend : direction_ * sums.bend;
      const auto is_near = abs(f) <= last_step * slope;
      is_done =
          is_done || is_near || abs(f) <= 2 * epsilon * (1 + sums.magnitudes) || high_ - low_ <= 2 * epsilon * high_;
      if (all_of(is_done)) return {origin_, direction_ * (is_near ? polished(f, slope, bend) : x_)};
      move(is_done, f, step < trusted_steps || step % 2 == 1 ? model_root(f, slope, bend, step == 0) : Real{});
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void start(Scalar reach) {
    const int last = count_ - 1;
    origin_ = owner_.gather(count_, [&](int k) { return poles_[k].position; });
    weight_ = owner_.gather(count_, [&](int k) { return poles_[k].weight; });
    // The last root has no pole beyond it, and its model starts from the one before.
    other_ = owner_.gather(
        count_, [&](int k) { return last == 0 ? poles_[0].position - 1 : poles_[k == last ? k - 1 : k + 1].position; });
    const Real gap = other_ - origin_;
    x_ = (gap > 0 ? gap : broadcast<Real>(reach)) / 2;
    high_ = gap > 0 ? x_ : broadcast<Real>(2 * reach);
    direction_ = broadcast<Real>(Scalar{1});
  }

  /// Narrows the bracket, and goes to `guess` if that lies inside it.
  template <class Mask>
  KOKKOS_FORCEINLINE_FUNCTION void move(Mask is_done, Real f, Real guess) {
    low_ = !is_done && f < 0 ? x_ : low_;
    high_ = !is_done && f > 0 ? x_ : high_;
    const auto halfway = bit_cast<Real>((bit_cast<Bits>(low_) >> 1) + (bit_cast<Bits>(high_) >> 1));
    const Real next = guess > low_ && guess < high_ ? guess : halfway;
    x_ = is_done ? x_ : next;
  }

  /// From f in the middle of the interval.
  KOKKOS_FORCEINLINE_FUNCTION void choose_origin(Real f) {
    const Real gap = other_ - origin_;
    const auto is_beyond = f < 0 && gap > 0;
    origin_ = is_beyond ? other_ : origin_;
    direction_ = is_beyond ? -direction_ : direction_;
    weight_ = is_beyond ? owner_.gather(count_, [&](int k) { return poles_[min(k + 1, count_ - 1)].weight; }) : weight_;
    inverse_gap_ = reciprocal(gap);
    // The other terms add up to less than 2/ε, because deflation has parted the poles.
    low_ = weight_ * (epsilon / 4);
  }

  KOKKOS_FORCEINLINE_FUNCTION Sums evaluate() const {
    const Root<Real> at{origin_, direction_ * x_};
    return owner_.template fold<Sums>(count_, [&](int first, int last) {
      Sums sums;
      IDEM_DEVICE_UNROLL(4)
      for (int j = first; j < last; ++j) {
        const Pole<Scalar> pole = poles_[j];
        const Real inverse = reciprocal(at.distance_to(pole.position));
        const Real term = pole.weight * inverse, ratio = x_ * inverse, slope = term * ratio;
        sums.terms += term;
        sums.magnitudes += abs(term);
        sums.slope += slope;
        sums.bend = fma(slope, ratio, sums.bend);
      }
      return sums;
    });
  }

  /// The model shares the slope between the origin and another pole, which lies at x / `along`. Its root solves a
  /// quadratic in the ratio of the next x to this one.
  KOKKOS_FORCEINLINE_FUNCTION Real model_root(Real f, Real slope, Real bend, bool is_first) const {
    const Real own = weight_ * reciprocal(x_), others = max(slope - own, Real{});
    Real along = x_ * inverse_gap_, far = max(Real{}, min((1 - along) * (slope + bend), others));
    // From afar, a light origin would be overrated, and a root right beside it approached slowly.
    if (is_first) far = others - far > 3 * own ? others : far;
    // Beyond the last pole all others lie on one side, so one pole is placed to fit them.
    if (!all_of(along > 0)) {
      const Real fitted = (bend + own) / (slope + bend);
      far = along > 0 ? far : others;
      along = along < 0 && fitted > along ? min(fitted, Real{}) : along;
    }
    const Real near = max(slope - far, own), level = f + near, rest = 1 - along;
    const Real a = fma(far, rest, -level * along), b = fma(near, along, fma(-far, rest, level));
    const Real radical = sqrt(abs(fma(b, b, 4 * a * near)));
    return x_ * ((b > 0 ? 2 * near : radical - b) / (b > 0 ? b + radical : 2 * a));
  }

  /// Chebyshev's step.
  KOKKOS_FORCEINLINE_FUNCTION Real polished(Real f, Real slope, Real bend) const {
    const Real inverse = reciprocal(slope), newton = f * inverse;
    return max(low_, min(fma(-x_, fma(newton * newton, bend * inverse, newton), x_), high_));
  }

  const AnyOwner& owner_;
  const Pole<Scalar>* poles_;
  int count_;
  Real origin_ = {}, other_ = {}, weight_ = {}, direction_ = {}, inverse_gap_ = {};
  Real x_ = {}, low_ = {}, high_ = {};
};

template <class Scalar, class AnyOwner>
KOKKOS_FORCEINLINE_FUNCTION void find_roots(const AnyOwner& owner, const Merge<Scalar>& merge,
                                            const Census<Scalar>& census) {
  const auto root = SecularSearch<Scalar, AnyOwner>(owner, merge.poles(), census.kept).find(census.reach);
  owner.scatter(census.kept,
                [&](int k, int lane) { merge.roots()[k] = {lane_of(root.origin, lane), lane_of(root.offset, lane)}; });
}

}  // namespace idem::detail::eigen
