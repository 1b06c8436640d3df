// The memory of the matrices that are in progress, and the merges of one tree level in it.
#pragma once

#include "eigen/columns.hpp"
#include "eigen/tree.hpp"

namespace idem::detail::eigen {

/// One slot for each matrix of order `n`. Nothing in it is read before it is written.
template <class Scalar>
class Workspace {
 public:
  enum Holds { values, vectors, vectors_and_factors };

  char* memory = nullptr;

  Workspace(int n, Holds holds)
      : n_(n),
        capacity_((n + 15) & -16),
        pitch_(holds == values ? 0 : pitch_for(n)),
        merges_start_(line + divide_up<std::int64_t>(sizeof(Census<Scalar>) * (n / 2 + 1), line) * line),
        q_start_(merges_start_ + Merge<Scalar>::bytes(capacity_)),
        slot_bytes_(q_start_ +
                    sizeof(Scalar) * n *
                        (pitch_ + (holds == vectors_and_factors ? Factors<Scalar>::elements_per_term(n) : 0))) {}

  std::int64_t slot_bytes() const { return slot_bytes_; }
  KOKKOS_FORCEINLINE_FUNCTION int order() const { return n_; }

  KOKKOS_FORCEINLINE_FUNCTION Scaling<Scalar>& scaling(std::int64_t slot) const {
    return *at<Scaling<Scalar>>(slot, 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION Census<Scalar>& census(std::int64_t slot, int node) const {
    return at<Census<Scalar>>(slot, line)[node];
  }
  KOKKOS_FORCEINLINE_FUNCTION Merge<Scalar> merge(std::int64_t slot, Interval columns, int cut = 0) const {
    return {at<char>(slot, merges_start_), capacity_, columns, cut};
  }
  KOKKOS_FORCEINLINE_FUNCTION Merge<Scalar> all(std::int64_t slot) const { return merge(slot, {0, n_}, n_); }
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> q(std::int64_t slot) const { return {at<Scalar>(slot, q_start_), pitch_}; }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* factors(std::int64_t slot) const { return q(slot)[n_]; }

 private:
  static constexpr int line = 64;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* at(std::int64_t slot, std::int64_t offset) const {
    return reinterpret_cast<T*>(memory + slot * slot_bytes_ + offset);
  }

  int n_, capacity_, pitch_;
  std::int64_t merges_start_, q_start_, slot_bytes_;
};

/// The items of a batch from `first_item` on, in consecutive slots.
template <class Scalar>
struct Wave {
  Workspace<Scalar> workspace;
  std::int64_t first_item, items;
};

/// The merges of one level across a wave, numbered by slot and then node.
template <class Scalar>
struct Level {
  Wave<Scalar> wave;
  int level;
  /// A rank-one problem has no halves.
  bool is_torn = true;

  struct Site {
    std::int64_t slot;
    int first;
    Merge<Scalar> merge;
    Census<Scalar>& census;
    Panel<Scalar> q;
    Scalar* factor_memory;

    KOKKOS_FORCEINLINE_FUNCTION Factors<Scalar> factors() const { return {factor_memory, merge, census}; }
  };

  std::int64_t merges() const { return wave.items << level; }
  KOKKOS_FORCEINLINE_FUNCTION int largest() const { return Tree{wave.workspace.order()}.largest_node(level); }

  KOKKOS_FORCEINLINE_FUNCTION Site operator[](std::int64_t index) const {
    const Workspace<Scalar>& workspace = wave.workspace;
    const Tree tree{workspace.order()};
    const std::int64_t slot = index >> level;
    const auto node = static_cast<int>(index - (slot << level));
    const Interval rows = tree.node(level, node);
    return {slot,
            rows.first,
            workspace.merge(slot, rows, is_torn ? tree.upper_size(level, node) : rows.count),
            workspace.census(slot, node),
            workspace.q(slot).from_diagonal(rows.first),
            workspace.factors(slot) + rows.first * Factors<Scalar>::elements_per_term(largest())};
  }
};

/// Copies a solved subtree to its place in the workspace.
template <class Scalar, class AnyCrew>
KOKKOS_FORCEINLINE_FUNCTION void hand_over(const AnyCrew& crew, const Merge<Scalar>& solved, Panel<Scalar> q,
                                           const Workspace<Scalar>& workspace, std::int64_t slot, Interval rows) {
  const Merge<Scalar> to = workspace.merge(slot, rows);
  share_out(crew, rows.count, [&](int i) {
    to.value()[i] = solved.value()[i];
    to.ends()[i] = solved.ends()[i];
  });
  if (q.data == nullptr) return;
  const Panel<Scalar> to_q = workspace.q(slot).from_diagonal(rows.first);
  for (int j = 0; j < rows.count; ++j) share_out(crew, rows.count, [&](int i) { to_q[j][i] = q[j][i]; });
}

}  // namespace idem::detail::eigen
