// The reductions of <idem/reductions.hpp> over the active entries of a vector.
#pragma once

#include <idem/detail/strided.hpp>

#include "core/team.hpp"

namespace idem::detail {

template <class Scalar, class Exec>
struct ActiveReductions {
  using Vector = Strided<const Scalar>;
  static double dot(const Exec& exec, ActiveBits active, Vector x, Vector y);
  static double norm1(const Exec& exec, ActiveBits active, Vector x);
  static double norm2(const Exec& exec, ActiveBits active, Vector x);
  static double norm_max(const Exec& exec, ActiveBits active, Vector x);
};

}  // namespace idem::detail
