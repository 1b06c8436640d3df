// Takes problems to an execution space, and their solutions back.
#pragma once

#include <idem/rank_one_merge.hpp>
#include <idem/tridiagonal_eigensolver.hpp>

#include "eigen/problems.hpp"
#include "support/spaces.hpp"

#include <algorithm>

namespace idem::test {

using Problems = std::vector<EigenProblem>;
using Solutions = std::vector<EigenSolution>;

template <class Scalar>
Problems rounded_to(Problems problems) {
  for (auto& [diagonal, other, rho] : problems) {
    diagonal = rounded_to<Scalar>(diagonal);
    other = rounded_to<Scalar>(other);
    if (rho) rho = static_cast<Scalar>(*rho);
  }
  return problems;
}

enum class Axes { none, by_columns, by_rows, batch_fastest };

/// Problems of one order and kind, with room for their solutions.
template <class Scalar, class Exec>
struct PlacedProblems {
  template <class Shape>
  using View = Kokkos::View<Shape, Kokkos::LayoutStride, typename Exec::memory_space>;
  using Arguments = detail::EigenArguments<Scalar, Exec>;

  std::int64_t items, n;
  Axes axes;
  std::vector<detail::Array<Scalar, Exec>> arrays;
  typename Arguments::Input diagonal, other;
  detail::Array<Scalar, Exec> rho;
  typename Arguments::Values values;
  typename Arguments::Vectors vectors;

  PlacedProblems(const Problems& problems, Axes vector_axes)
      : items(std::ssize(problems)), n(problems.front().order()), axes(vector_axes) {
    Values diagonals, others, rhos;
    for (const EigenProblem& problem : problems) {
      diagonals.insert(diagonals.end(), problem.diagonal.begin(), problem.diagonal.end());
      others.insert(others.end(), problem.other.begin(), problem.other.end());
      rhos.push_back(problem.rho.value_or(0));
    }
    rho = upload<Scalar>(Exec(), rhos);
    diagonal = table(diagonals);
    other = table(others);
    values = table(Values(items * n, -7));
    if (axes == Axes::none) return;
    arrays.push_back(upload<Scalar>(Exec(), Values(items * n * n, -7)));
    const auto [item, row, column] = strides();
    vectors = View<Scalar***>(arrays.back().data(), Kokkos::LayoutStride(items, item, n, row, n, column));
  }

  EigenOptions options() const { return {items, axes != Axes::none}; }

  Solutions solutions(const EigenResult<Exec>& result) const {
    const Values all_values = doubles(Exec(), arrays[2]), all_vectors = doubles(Exec(), arrays.back());
    const auto status = download(Exec(), result.status);
    EXPECT_EQ(result.failed, items - std::count(status.begin(), status.end(), EigenStatus::success));
    const auto [item, row, column] = strides();
    Solutions each(items);
    for (std::int64_t b = 0; b < items; ++b) {
      each[b].status = static_cast<int>(status[b]);
      each[b].values.assign(all_values.begin() + b * n, all_values.begin() + (b + 1) * n);
      each[b].vectors.resize(axes == Axes::none ? 0 : n * n);
      for (std::int64_t j = 0; axes != Axes::none && j < n; ++j) {
        for (std::int64_t i = 0; i < n; ++i) each[b].vectors[j * n + i] = all_vectors[b * item + i * row + j * column];
      }
    }
    return each;
  }

  std::array<std::int64_t, 3> strides() const {
    if (axes == Axes::batch_fastest) return {1, items, items * n};
    return {n * n, axes == Axes::by_rows ? n : 1, axes == Axes::by_rows ? 1 : n};
  }

 private:
  View<Scalar**> table(const Values& entries) {
    arrays.push_back(upload<Scalar>(Exec(), entries));
    const std::size_t length = entries.size() / items;
    return View<Scalar**>(arrays.back().data(), Kokkos::LayoutStride(items, length, length, 1));
  }
};

template <class Scalar, class Exec>
Solutions solve(const Problems& problems, Axes axes = Axes::by_columns, std::int64_t workspace_bytes = 1 << 30) {
  const PlacedProblems<Scalar, Exec> placed(problems, axes);
  EigenOptions options = placed.options();
  options.workspace_bytes = workspace_bytes;
  if (problems.front().rho) {
    return placed.solutions(RankOneMerge<Scalar, Exec>(Exec(), placed.n, options)
                                .solve(placed.diagonal, placed.other, placed.rho, placed.values, placed.vectors));
  }
  return placed.solutions(TridiagonalEigensolver<Scalar, Exec>(Exec(), placed.n, options)
                              .solve(placed.diagonal, placed.other, placed.values, placed.vectors));
}

/// Solves, checks, and adds to `fingerprint`.
template <class Scalar, class Exec>
Solutions expect_solved(const Problems& exact, Fingerprint& fingerprint, Axes axes = Axes::by_columns) {
  const Problems problems = rounded_to<Scalar>(exact);
  Solutions solutions = solve<Scalar, Exec>(problems, axes);
  for (std::size_t item = 0; item < problems.size(); ++item) {
    SCOPED_TRACE(testing::Message() << "item " << item << " in " << sizeof(Scalar) << " bytes");
    expect_accurate(problems[item], solutions[item], std::numeric_limits<Scalar>::epsilon());
    fingerprint.add(solutions[item].values).add(solutions[item].vectors);
  }
  return solutions;
}

template <class Exec>
void expect_solved_in_both_precisions(const Problems& problems, Fingerprint& fingerprint,
                                      Axes axes = Axes::by_columns) {
  expect_solved<double, Exec>(problems, fingerprint, axes);
  expect_solved<float, Exec>(problems, fingerprint, axes);
}

template <class Make>
Problems batch_of(int items, const Make& make) {
  Problems problems;
  problems.reserve(items);
  for (int item = 0; item < items; ++item) problems.push_back(make(item));
  return problems;
}

inline bool is_all_nan(const EigenSolution& solution) {
  const auto is_nan = [](double x) { return std::isnan(x); };
  return std::ranges::all_of(solution.values, is_nan) && std::ranges::all_of(solution.vectors, is_nan);
}

}  // namespace idem::test
