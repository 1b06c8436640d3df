// Tears a tridiagonal matrix into leaves of one or two rows, and poses the merges that join them again.
#pragma once

#include "eigen/deflation.hpp"
#include "eigen/results.hpp"

namespace idem::detail::eigen {

/// Level 0 is the whole matrix. The nodes of a level differ in size by at most one, so nothing is padded.
struct Tree {
  int n;

  KOKKOS_FORCEINLINE_FUNCTION Interval node(int level, int number) const {
    const auto first = static_cast<int>(std::int64_t{number} * n >> level);
    return {first, static_cast<int>((std::int64_t{number} + 1) * n >> level) - first};
  }
  KOKKOS_FORCEINLINE_FUNCTION int upper_size(int level, int number) const { return node(level + 1, 2 * number).count; }
  KOKKOS_FORCEINLINE_FUNCTION int node_of_row(int level, int row) const {
    return static_cast<int>((((std::int64_t{row} + 1) << level) - 1) / n);
  }
  KOKKOS_FORCEINLINE_FUNCTION int largest_node(int level) const { return ((n - 1) >> level) + 1; }

  /// The first level whose nodes have at most `size` rows.
  KOKKOS_FORCEINLINE_FUNCTION int level_within(int size) const {
    int level = 0;
    while (largest_node(level) > size) ++level;
    return level;
  }
  KOKKOS_FORCEINLINE_FUNCTION int leaf_level() const { return level_within(2); }
};

template <class Scalar>
class Tridiagonal {
  using F = Format<Scalar>;

 public:
  Scaling<Scalar> scaling = {1, EigenStatus::success};

  KOKKOS_FORCEINLINE_FUNCTION Tridiagonal(const StridedMatrix<const Scalar>& diagonal,
                                          const StridedMatrix<const Scalar>& off_diagonal)
      : diagonal_{diagonal.data, diagonal.rows, diagonal.row_stride},
        off_diagonal_{off_diagonal.data, off_diagonal.rows, off_diagonal.row_stride} {}

  /// Scales all `rows` close to the top of the range, which leaves small blocks the most room. Tearing makes
  /// eigenvalues of up to five times the largest entry.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void survey(const AnyCrew& crew, int rows) {
    const Scalar largest = largest_magnitude(crew, max(2 * rows - 1, 0),
                                             [&](int i) { return i < rows ? diagonal_[i] : off_diagonal_[i - rows]; });
    scaling = {power_of_two<Scalar>(F::bias - 4 - exponent_of(largest)),
               largest < F::infinity ? EigenStatus::success : EigenStatus::non_finite};
  }

  /// Solves the leaf at `rows` into the first columns of `leaf` and, if it has data, `q`.
  KOKKOS_FORCEINLINE_FUNCTION void solve_leaf(Interval rows, const Merge<Scalar>& leaf, Panel<Scalar> q) const {
    const Scalar above = abs(coupling(rows.first)), below = abs(coupling(rows.end()));
    const Scalar top = scaling(diagonal_[rows.first]) - above;
    if (rows.count == 1) {
      leaf.value()[0] = top - below;
      leaf.ends()[0] = {1, 1};
      if (q.data != nullptr) q[0][0] = 1;
      return;
    }
    const Scalar bottom = scaling(diagonal_[rows.first + 1]) - below, inner = coupling(rows.first + 1);
    const Scalar tangent = inner == 0 ? 0 : jacobi_tangent((bottom - top) / 2, inner);
    const Scalar c = reciprocal(sqrt(fma(tangent, tangent, Scalar{1}))), s = tangent * c;
    leaf.value()[0] = fma(-tangent, inner, top);
    leaf.value()[1] = fma(tangent, inner, bottom);
    leaf.ends()[0] = {c, -s};
    leaf.ends()[1] = {s, c};
    if (q.data == nullptr) return;
    q[0][0] = q[1][1] = c;
    q[0][1] = -s;
    q[1][0] = s;
  }

  /// Poses the merge whose first row is `first`, and deflates it.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION Census<Scalar> deflate(const AnyCrew& crew, const Merge<Scalar>& merge, int first) const {
    const Scalar entry = coupling(first + merge.cut), sign = entry < 0 ? -1 : 1;
    share_out(crew, merge.size, [&](int i) {
      const Ends<Scalar> ends = merge.ends()[i];
      merge.z()[i] = i < merge.cut ? ends.last : sign * ends.first;
      merge.ends()[i] = i < merge.cut ? Ends<Scalar>{ends.first, 0} : Ends<Scalar>{0, ends.last};
    });
    return Deflation<Scalar>::run(crew, merge, abs(entry), sqrt(Scalar{2}));
  }

 private:
  /// The entry that joins `row` to the one before, or zero if the matrix splits there.
  KOKKOS_FORCEINLINE_FUNCTION Scalar coupling(int row) const {
    if (row == 0 || row == diagonal_.size) return 0;
    const Scalar entry = scaling(off_diagonal_[row - 1]);
    const Scalar a = abs(scaling(diagonal_[row - 1])), b = abs(scaling(diagonal_[row]));
    const bool splits = abs(entry) < F::least_normal ||
                        (abs(entry) <= F::epsilon * max(a, b) && abs(entry) <= F::epsilon / 2 * sqrt(a) * sqrt(b));
    return splits ? 0 : entry;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Scalar jacobi_tangent(Scalar half_gap, Scalar entry) {
    const Scalar scale = normalising_scale(max(abs(half_gap), abs(entry))), a = half_gap * scale, b = entry * scale;
    const Scalar length = sqrt(fma(a, a, b * b));
    return b / (a < 0 ? a - length : a + length);
  }

  Strided<const Scalar> diagonal_, off_diagonal_;
};

/// A batch, or a part of one.
template <class Scalar>
struct TridiagonalJob {
  StridedBatch<const Scalar> diagonals, off_diagonals;
  Outputs<Scalar> outputs;

  KOKKOS_FORCEINLINE_FUNCTION Tridiagonal<Scalar> matrix(std::int64_t item) const {
    return {diagonals[item], off_diagonals[item]};
  }
};

}  // namespace idem::detail::eigen
