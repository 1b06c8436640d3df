// A sum whose bits do not depend on the order of its terms, and the Kokkos reducer for it.
#pragma once

#include <idem/detail/compat.hpp>

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

// Unrolling a rare loop would cost the user's kernel registers, and so occupancy.
#ifdef __CUDA_ARCH__
#define IDEM_KEEP_LOOP _Pragma("unroll 1")
#else
#define IDEM_KEEP_LOOP
#endif

namespace idem {

/// Sums up to 2^35 terms. Each term is cut, at fixed binary positions, into digits of 28 bits, and the four highest
/// positions that any term reaches are summed as integers. No carry passes between positions before `value()`, so the
/// state depends only on the set of terms. A term loses less than 2^-84 of the largest one; the total is rounded once.
///
/// There is no floating-point arithmetic here, so the caller's compiler flags and flush-to-zero mode have no effect.
template <class Scalar>
class OrderFreeAccumulator {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>, "Scalar must be float or double");

 public:
  KOKKOS_FORCEINLINE_FUNCTION OrderFreeAccumulator& operator+=(Scalar term) {
    Bits bits;
    memcpy(&bits, &term, sizeof bits);
    int field = static_cast<int>(bits >> fraction_bits) & special_exponent;
    const std::uint64_t fraction = bits & ((Bits{1} << fraction_bits) - 1);
    // In arithmetic, because a CPU cannot predict a branch on the sign.
    const int sign = 1 - 2 * static_cast<int>(bits >> (8 * sizeof bits - 1));
#ifndef __CUDA_ARCH__
    // Most terms are zero, or lose no bit and raise nothing. A CPU predicts that; a GPU's threads would diverge.
    const std::int64_t unless_zero = -static_cast<std::int64_t>(static_cast<Bits>(bits << 1) != 0);
    const auto drop = static_cast<unsigned>((top_ - field) & unless_zero);
    if (drop <= pair_bits) [[likely]] {
      const std::uint64_t normal = (fraction | std::uint64_t{1} << fraction_bits) << (pair_bits - 1 - fraction_bits);
      const std::int64_t factor = (-static_cast<std::int64_t>(bits >> (8 * sizeof bits - 1)) | 1) & unless_zero;
      add_pair(0, factor, normal >> drop);
      add_pair(2, factor, normal << (pair_bits - drop));
      return *this;
    }
#endif
    if (field > top_) {
      if (field == special_exponent) {
        // From here on the digits no longer matter.
        specials_ |= fraction != 0 ? both_infinities : (sign < 0 ? minus_infinity : plus_infinity);
        --field;
      }
      raise_to(field);
    }
    const std::uint64_t significand = (fraction | static_cast<std::uint64_t>(field != 0) << fraction_bits)
                                      << (pair_bits - 1 - fraction_bits);
    const int depth = top_ - max(field, 1);
    add_pair(0, sign, significand >> min(depth, 63));
    add_pair(2, sign, (significand << max(pair_bits - depth, 0)) >> min(max(depth - pair_bits, 0), 63));
    return *this;
  }

  KOKKOS_FORCEINLINE_FUNCTION OrderFreeAccumulator& operator-=(Scalar term) { return *this += -term; }

  KOKKOS_FORCEINLINE_FUNCTION OrderFreeAccumulator& operator+=(const OrderFreeAccumulator& other) {
    if (other.top_ > top_) raise_to(other.top_);
    // Constant indices keep the sums in a GPU's registers.
    const int gap = top_ - other.top_;
    for (int steps = 0; steps < positions; ++steps) {
      if (gap != steps * digit_bits) continue;
      for (int k = steps; k < positions; ++k) sums_[k] += other.sums_[k - steps];
    }
    specials_ |= other.specials_;
    return *this;
  }

  /// The sum, rounded to nearest. It is NaN after a NaN or infinities of both signs, and +0 if it is zero.
  KOKKOS_INLINE_FUNCTION Scalar value() const {
    Bits bits = infinity_bits;
    if (specials_ == both_infinities) {
      bits |= Bits{1} << (fraction_bits - 1);
    } else if (specials_ == minus_infinity) {
      bits |= sign_bit;
    } else if (specials_ == 0) {
      const OrderFreeAccumulator total = carried(1);
      bits = total.sums_[0] < 0 ? carried(-1).rounded() | sign_bit : total.rounded();
    }
    Scalar result;
    memcpy(&result, &bits, sizeof bits);
    return result;
  }

 private:
  using Bits = std::conditional_t<sizeof(Scalar) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int positions = 4;
  static constexpr int digit_bits = 28;
  static constexpr int pair_bits = 2 * digit_bits;
  static constexpr int digit_mask = (1 << digit_bits) - 1;
  static constexpr int fraction_bits = std::numeric_limits<Scalar>::digits - 1;
  static constexpr int special_exponent = 2 * std::numeric_limits<Scalar>::max_exponent - 1;
  static constexpr Bits sign_bit = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits infinity_bits = Bits{special_exponent} << fraction_bits;
  static constexpr unsigned plus_infinity = 1, minus_infinity = 2, both_infinities = 3;

  KOKKOS_FORCEINLINE_FUNCTION static int min(int a, int b) { return a < b ? a : b; }
  KOKKOS_FORCEINLINE_FUNCTION static int max(int a, int b) { return a < b ? b : a; }

  KOKKOS_INLINE_FUNCTION static int bit_width(std::uint64_t value) {
    int width = 0;
    for (int step = 32; step > 0; step /= 2) {
      if ((value >> (width + step)) != 0) width += step;
    }
    return value == 0 ? 0 : width + 1;
  }

  /// A GPU multiplies faster in 32 bits, and a CPU saves widening the products in 64.
  template <class Integer>
  KOKKOS_FORCEINLINE_FUNCTION void add_pair(int k, Integer sign, std::uint64_t digits) {
    const Integer high = sign * (static_cast<Integer>(digits >> digit_bits) & digit_mask);
    const Integer low = sign * (static_cast<Integer>(digits) & digit_mask);
    sums_[k] += high;
    sums_[k + 1] += low;
  }

  KOKKOS_FORCEINLINE_FUNCTION void raise_to(int exponent) {
    // Steps beyond those that empty every position are taken at once.
    top_ += max((exponent - top_) / digit_bits - positions, 0) * digit_bits;
    IDEM_KEEP_LOOP
    for (; top_ < exponent; top_ += digit_bits) {
      for (int k = positions - 1; k > 0; --k) sums_[k] = sums_[k - 1];
      sums_[0] = 0;
    }
  }

  /// sign · this, with every position but the highest reduced to one digit.
  KOKKOS_INLINE_FUNCTION OrderFreeAccumulator carried(int sign) const {
    OrderFreeAccumulator result = *this;
    std::int64_t carry = 0;
    for (int k = positions - 1; k >= 0; --k) {
      const std::int64_t sum = sign * sums_[k] + carry;
      result.sums_[k] = k == 0 ? sum : sum & digit_mask;
      carry = sum >> digit_bits;
    }
    return result;
  }

  /// The bits of a carried, non-negative sum.
  KOKKOS_INLINE_FUNCTION Bits rounded() const {
    auto head = static_cast<std::uint64_t>(sums_[0]);
    int last_bit_exponent = top_ - (digit_bits - 1);
    for (int k = 1; k < positions; ++k) {
      const auto digit = static_cast<std::uint64_t>(sums_[k]);
      const int taken = max(min(62 - bit_width(head), digit_bits), 0);
      const bool inexact = (digit & (digit_mask >> taken)) != 0;
      head = head << taken | digit >> (digit_bits - taken) | (inexact ? 1U : 0U);
      last_bit_exponent -= taken;
    }
    if (head == 0) return 0;
    const int exponent = max(last_bit_exponent + bit_width(head) - 1, 1);
    if (exponent >= special_exponent) return infinity_bits;
    const int dropped = exponent - fraction_bits - last_bit_exponent;
    if (dropped > 0) {
      const std::uint64_t tie_to_even = (head >> dropped) & 1;
      head = (head + (std::uint64_t{1} << (dropped - 1)) - 1 + tie_to_even) >> dropped;
    } else {
      head <<= -dropped;
    }
    return static_cast<Bits>((static_cast<std::uint64_t>(exponent - 1) << fraction_bits) + head);
  }

  std::int64_t sums_[positions] = {};
  // The biased exponent of the highest bit kept. Its steps end on the largest finite exponent, so one comparison
  // catches both a larger term and a non-finite one. It starts more than a pair above subnormals, yet keeps them whole.
  int top_ = (special_exponent - 1) % digit_bits + pair_bits;
  unsigned specials_ = 0;
};

/// Use in place of `Kokkos::Sum`, with any policy and at any level of a team:
///
///     idem::OrderFreeAccumulator<double> total;
///     Kokkos::parallel_reduce(n, KOKKOS_LAMBDA(int i, idem::OrderFreeAccumulator<double>& sum) { sum += x(i); },
///                             idem::OrderFreeSum<double>(total));
///     const double result = total.value();
template <class Scalar, class Space = Kokkos::HostSpace>
class OrderFreeSum : public detail::JoinByAddition<OrderFreeAccumulator<Scalar>> {
 public:
  using reducer = OrderFreeSum;
  using value_type = OrderFreeAccumulator<Scalar>;
  using result_view_type = Kokkos::View<value_type, Space, Kokkos::MemoryUnmanaged>;

  KOKKOS_INLINE_FUNCTION explicit OrderFreeSum(value_type& total) : total_(&total), references_scalar_(true) {}
  /// With a View the reduction does not wait for its result.
  KOKKOS_INLINE_FUNCTION explicit OrderFreeSum(const result_view_type& total) : total_(total) {}

  KOKKOS_INLINE_FUNCTION void init(value_type& sum) const { sum = value_type{}; }
  KOKKOS_INLINE_FUNCTION value_type& reference() const { return *total_.data(); }
  KOKKOS_INLINE_FUNCTION result_view_type view() const { return total_; }
  KOKKOS_INLINE_FUNCTION bool references_scalar() const { return references_scalar_; }

 private:
  result_view_type total_;
  bool references_scalar_ = false;
};

}  // namespace idem

#undef IDEM_KEEP_LOOP
