// The files of idem-cg, read and checked against each other.
#pragma once

#include <idem/io.hpp>

namespace idem::app {

/// Refuses a matrix that is not square or is clearly not symmetric.
io::SparseMatrix read_symmetric_matrix(const std::filesystem::path& path);

/// One vector of `rows` entries, flat or of `grid_shape`, or one in each column.
io::Array read_vectors(const std::filesystem::path& path, std::int64_t rows,
                       const std::vector<std::int64_t>& grid_shape, io::Entries entries = io::Entries::any);

/// Whether it is small or diagonally dominant.
bool is_easy_for_jacobi(const io::SparseMatrix& a);

}  // namespace idem::app
