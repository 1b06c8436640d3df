#pragma once

#include <idem/symmetric_eigensolver.hpp>

#include "eigen/dense_problems.hpp"
#include "eigen/solve.hpp"

namespace idem::test {

using DenseProblems = std::vector<DenseProblem>;

template <class Scalar>
DenseProblems awkward_dense_batch(Random& random, int n, int items) {
  DenseProblems problems;
  problems.reserve(items);
  for (int kind = 0; kind < items; ++kind)
    problems.push_back({n, rounded_to<Scalar>(awkward_dense(random, n, kind).entries)});
  return problems;
}

/// The upper triangles hold NaN, since nothing may read them.
template <class Scalar, class Exec>
struct PlacedDense : PlacedProblems<Scalar, Exec> {
  detail::Array<Scalar, Exec> entries;
  typename PlacedProblems<Scalar, Exec>::template View<Scalar***> matrices;

  PlacedDense(const DenseProblems& problems, Axes vector_axes)
      : PlacedProblems<Scalar, Exec>(Problems(problems.size(), toeplitz(problems.front().n)), vector_axes) {
    const std::int64_t order = this->n;
    const auto [item, row, column] = this->strides();
    Values all(this->items * order * order, NAN);
    for (std::int64_t b = 0; b < this->items; ++b) {
      for (int i = 0; i < order; ++i) {
        for (int j = 0; j <= i; ++j) all[b * item + i * row + j * column] = problems[b](i, j);
      }
    }
    entries = upload<Scalar>(Exec(), all);
    matrices = decltype(matrices)(entries.data(), Kokkos::LayoutStride(this->items, item, order, row, order, column));
  }
};

template <class Scalar, class Exec>
Solutions solve_dense(const DenseProblems& problems, Axes axes = Axes::by_columns) {
  const PlacedDense<Scalar, Exec> placed(problems, axes);
  return placed.solutions(eigh(Exec(), placed.matrices, placed.values, placed.vectors));
}

template <class Scalar>
void expect_all_accurate(const DenseProblems& problems, const Solutions& solutions, Fingerprint& fingerprint) {
  for (std::size_t item = 0; item < problems.size(); ++item) {
    SCOPED_TRACE(testing::Message() << "item " << item << " in " << sizeof(Scalar) << " bytes");
    expect_accurate(problems[item], solutions[item], std::numeric_limits<Scalar>::epsilon());
    fingerprint.add(solutions[item].values).add(solutions[item].vectors);
  }
}

}  // namespace idem::test
