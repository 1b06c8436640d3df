// The files of idem-cg, read and checked against each other.
#pragma once

#include "cg/share.hpp"

namespace idem::app {

/// Refuses a matrix that is not square or is clearly not symmetric.
io::SparseMatrix read_symmetric_matrix(const std::filesystem::path& path);

struct Vectors {
  /// Of the whole.
  io::Shape shape;
  std::int64_t count;
  /// This rank's rows.
  std::vector<double> values;
};

/// One vector with an entry for each cell of `grid_shape`, flat or of that shape, or one in each column.
Vectors read_vectors(const std::filesystem::path& path, const io::Shape& grid_shape, const Ranks& ranks,
                     io::Entries entries = io::Entries::any);

/// Whether it is small or diagonally dominant.
bool is_easy_for_jacobi(const io::SparseMatrix& a);

}  // namespace idem::app
