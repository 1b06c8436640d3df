// The reductions of <idem/reductions.hpp> over the active entries of a vector, on all ranks.
#pragma once

#include <idem/detail/strided.hpp>

#include "reduce/sweep.hpp"

namespace idem::detail {

template <class Scalar, class Exec>
struct ActiveReductions {
  using Vector = Strided<const Scalar>;
  static double dot(const Exec& exec, Domain domain, Vector x, Vector y);
  static double norm1(const Exec& exec, Domain domain, Vector x);
  static double norm2(const Exec& exec, Domain domain, Vector x);
  static double norm_max(const Exec& exec, Domain domain, Vector x);
};

}  // namespace idem::detail
