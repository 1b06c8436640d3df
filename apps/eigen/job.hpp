// What idem-eigen is asked to do, and everything it reads from files for that.
#pragma once

#include <idem/io.hpp>
#include <idem/ranks.hpp>

#include "params/schema.hpp"

namespace idem::app {

struct EigenSettings {
  std::filesystem::path matrix, diagonal, off_diagonal, update, eigenvalues, eigenvectors;
  std::optional<double> rho;
};

void bind(params::Schema& schema, EigenSettings& settings);

struct EigenJob {
  enum Kind { tridiagonal, rank_one, dense };

  Kind kind = tridiagonal;
  std::int64_t items = 1, n = 0;
  /// Whether the outputs get a leading axis.
  bool is_batch = false;
  io::Precision precision = io::Precision::float64;
  Ranks::Range own_items = {};
  /// Of those, by item. The other is the off-diagonal, the update, or the dense matrix by rows.
  std::vector<double> diagonal, other;
  double rho = 1;

  /// The shape of an output with `axes` axes for each item.
  std::vector<std::int64_t> shape(int axes) const;
};

EigenJob load(const EigenSettings& settings, const Ranks& ranks);

}  // namespace idem::app
