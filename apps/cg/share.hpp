// One rank's part of the rows. Their shape is that of the grid, as NumPy gives it, or for a matrix their count alone.
#pragma once

#include <idem/ranks.hpp>

#include "io/array_file.hpp"

namespace idem::app {

/// Across the first axis of more than one cell.
io::Slice own_planes(const io::Shape& shape, const Ranks& ranks);
Ranks::Range own_rows(const io::Shape& shape, const Ranks& ranks);

/// The columns keep their numbers.
io::SparseMatrix rows_of(io::SparseMatrix a, Ranks::Range rows);

}  // namespace idem::app
