// A cut-cell operator's arrays in files. Their last axis is x, as NumPy users index them: a[k, j, i].
#pragma once

#include <idem/io.hpp>
#include <idem/ranks.hpp>

#include "params/schema.hpp"

#include <array>
#include <optional>

namespace idem::app {

inline constexpr std::array side_names{"West", "East", "South", "North", "Bottom", "Top"};

struct CoefficientFiles {
  std::array<std::filesystem::path, 3> faces;
  std::array<std::filesystem::path, 6> sides;
  std::filesystem::path diagonal, mask, links;

  bool operator==(const CoefficientFiles&) const = default;
};

void bind(params::Schema& schema, CoefficientFiles& files);

/// One rank's planes of them. An array that was not given is empty.
struct CoefficientArrays {
  /// Of all the cells: (ny, nx) or (nz, ny, nx).
  std::vector<std::int64_t> shape;
  std::array<std::vector<double>, 3> faces;
  std::array<std::vector<double>, 6> sides;
  std::vector<double> diagonal;
  std::vector<unsigned char> mask;
  std::optional<io::SparseMatrix> links;

  std::int64_t extent(std::size_t axis) const { return axis < shape.size() ? shape[shape.size() - 1 - axis] : 1; }
};

CoefficientArrays read_coefficients(const CoefficientFiles& files, const Ranks& ranks);

}  // namespace idem::app
