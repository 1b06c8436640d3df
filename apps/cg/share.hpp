// Cuts what was read from files down to one rank's part.
#pragma once

#include <idem/ranks.hpp>

#include "cg/coefficient_files.hpp"

namespace idem::app {

/// The columns keep their numbers.
io::SparseMatrix rows_of(io::SparseMatrix a, Ranks::Range rows);
/// Of an array that has `all` rows.
std::vector<double> rows_of(std::vector<double> values, std::int64_t all, Ranks::Range rows);

/// Keeps these planes across the last axis of more than one cell. The shape stays that of the whole grid.
void keep_planes(CoefficientArrays& arrays, Ranks::Range planes);

}  // namespace idem::app
