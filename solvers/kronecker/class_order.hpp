// Decides which classes a plain product may sum, so that its proven error leaves every coefficient exact.
#pragma once

#include "core/extended.hpp"
#include "kronecker/shapes.hpp"

namespace idem::detail::kronecker {

/// Light even, light odd, heavy even and heavy odd classes, each from the lightest up.
struct ClassOrder {
  /// The numbers of the classes. −1 pads each light part to an even length.
  std::vector<int> classes;
  /// 1 / z_ρ
  std::vector<Extended<>> weights;
  /// Where each of the four parts starts, and where the last ends.
  int starts[5] = {};

  /// `largest` is each class's largest |χ|.
  ClassOrder(const std::vector<Beads>& shapes, const std::vector<double>& largest, double budget);
};

}  // namespace idem::detail::kronecker
