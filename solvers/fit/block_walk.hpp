// The analysis behind `identify`, on the host.
#pragma once

#include <idem/identifiability.hpp>

#include "fit/algebra.hpp"

namespace idem::detail::fit {

struct Walk {
  IdentifiabilityStatus status = IdentifiabilityStatus::success;
  std::vector<BlockRank> blocks = {};
  std::vector<DroppedDirection> dropped = {};
  Matrix basis = {}, null_vectors = {};
};

/// `weighted` may be null.
Walk walk_blocks(Algebra& algebra, const Matrix& structural, const Matrix* weighted, const std::vector<int>& widths,
                 const std::vector<int>& order, double tolerance);

}  // namespace idem::detail::fit
