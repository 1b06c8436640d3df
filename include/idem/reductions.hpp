// Sums and norms of float or double vectors, with the same bits on every back end. Each call waits for its result.
#pragma once

#include <idem/detail/strided.hpp>
#include <idem/ranks.hpp>

namespace idem {
namespace detail {

template <class Scalar, class Exec>
struct Reductions {
  using Vector = Strided<const Scalar>;
  static double dot(const Exec& exec, Vector x, Vector y);
  static double sum(const Exec& exec, Vector x);
  static double norm1(const Exec& exec, Vector x);
  static double norm2(const Exec& exec, Vector x);
  static double norm_max(const Exec& exec, Vector x);
  static std::int64_t digest(const Exec& exec, Vector x, const Ranks& ranks);
};

template <class Exec, class View>
using ReductionsFor = Reductions<typename View::non_const_value_type, Exec>;

}  // namespace detail

template <class Exec, class X, class Y>
double dot(const Exec& exec, const X& x, const Y& y) {
  using T = typename X::const_value_type;
  return detail::ReductionsFor<Exec, X>::dot(exec, detail::strided<T, Exec>(x), detail::strided<T, Exec>(y));
}

template <class Exec, class X>
double sum(const Exec& exec, const X& x) {
  return detail::ReductionsFor<Exec, X>::sum(exec, detail::strided<typename X::const_value_type, Exec>(x));
}

template <class Exec, class X>
double norm1(const Exec& exec, const X& x) {
  return detail::ReductionsFor<Exec, X>::norm1(exec, detail::strided<typename X::const_value_type, Exec>(x));
}

/// Accurate wherever the norm itself is within double's range, even if the squares are not.
template <class Exec, class X>
double norm2(const Exec& exec, const X& x) {
  return detail::ReductionsFor<Exec, X>::norm2(exec, detail::strided<typename X::const_value_type, Exec>(x));
}

/// NaN if any entry is NaN.
template <class Exec, class X>
double norm_max(const Exec& exec, const X& x) {
  return detail::ReductionsFor<Exec, X>::norm_max(exec, detail::strided<typename X::const_value_type, Exec>(x));
}

/// A hash of the entries' bits and places, for comparing runs without copying to the host. Every NaN hashes alike. With
/// `ranks`, it is that of their parts joined in order.
template <class Exec, class X>
std::int64_t digest(const Exec& exec, const X& x, const Ranks& ranks = {}) {
  return detail::ReductionsFor<Exec, X>::digest(exec, detail::strided<typename X::const_value_type, Exec>(x), ranks);
}

}  // namespace idem
