// Model problems on an n × n × n grid, for tests and benchmarks.
#pragma once

#include <idem/io.hpp>

#include <array>

namespace idem::test {

/// The seven-point operator with these weights along the axes, and Dirichlet walls.
io::SparseMatrix anisotropic_matrix(int n, std::array<double, 3> weights);

/// 26 on the diagonal, and −1 for each neighbour.
io::SparseMatrix twenty_seven_point_matrix(int n);

struct ElasticBody {
  io::SparseMatrix stiffness;
  /// The six rigid motions, by rows.
  std::vector<double> motions;
};

/// Trilinear elements on n³ nodes with Poisson's ratio 0.3. Unless it floats, the face x = 0 is held by unit rows.
ElasticBody elastic_cube(int n, bool floats = false);

/// A fixed random order of 0 to `count` − 1.
std::vector<int> shuffled(std::int64_t count);

/// Row and column i of the result are `order[i]` of `a`. Its rows are left unsorted.
io::SparseMatrix renumbered(const io::SparseMatrix& a, const std::vector<int>& order);

}  // namespace idem::test
