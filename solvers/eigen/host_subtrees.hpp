// A CPU thread solves a subtree, or a whole matrix, depth first in its own scratch memory.
#pragma once

#include "dense/product.hpp"
#include "eigen/secular.hpp"
#include "eigen/workspace.hpp"

namespace idem::detail::eigen {

template <class Scalar>
class HostSubtree {
  using Vectors = Owner<Scalar, true>;

 public:
  static std::size_t scratch_bytes(int size, bool vectors) {
    return layout(size, vectors).slot_bytes() + (vectors ? HostProduct<Scalar>::scratch_bytes(size / 2 + 1, size) : 0);
  }

  /// Subtree `index` of those that start at `level`, numbered by slot and then node.
  static void solve(const TridiagonalJob<Scalar>& job, const Wave<Scalar>& wave, int level, std::int64_t index,
                    char* scratch) {
    const std::int64_t slot = index >> level, item = wave.first_item + slot;
    const auto node = static_cast<int>(index - (slot << level));
    HostSubtree subtree(job, item, Tree{wave.workspace.order()}, level, node, scratch);
    if (level == 0) return subtree.solve_matrix(job.outputs, item);
    subtree.matrix_.scaling = wave.workspace.scaling(slot);
    subtree.solve_node(level, node);
    hand_over(Solo{}, subtree.own_.all(0), subtree.q_at(0), wave.workspace, slot, subtree.rows_);
  }

 private:
  static Workspace<Scalar> layout(int size, bool vectors) {
    return {size, vectors ? Workspace<Scalar>::vectors_and_factors : Workspace<Scalar>::values};
  }

  HostSubtree(const TridiagonalJob<Scalar>& job, std::int64_t item, Tree tree, int level, int node, char* scratch)
      : matrix_(job.matrix(item)),
        tree_(tree),
        rows_(tree.node(level, node)),
        leaf_level_(tree.leaf_level()),
        has_vectors_(job.outputs.has_vectors()),
        own_(layout(rows_.count, has_vectors_)) {
    own_.memory = scratch;
  }

  Panel<Scalar> q_at(int first) const { return has_vectors_ ? own_.q(0).from_diagonal(first) : Panel<Scalar>{}; }

  void solve_matrix(const Outputs<Scalar>& outputs, std::int64_t item) {
    matrix_.survey(Solo{}, tree_.n);
    solve_node(0, 0);
    const EigenStatus status = write_values(Solo{}, own_.all(0), matrix_.scaling, outputs, item);
    for (int band = 0; has_vectors_ && band * band_columns < tree_.n; ++band)
      write_vectors(Solo{}, own_.all(0), q_at(0), status, outputs.vectors[item], piece(tree_.n, band_columns, band));
  }

  void solve_node(int level, int node) const {
    const Interval rows = tree_.node(level, node), local{rows.first - rows_.first, rows.count};
    if (level == leaf_level_) return matrix_.solve_leaf(rows, own_.merge(0, local), q_at(local.first));
    solve_node(level + 1, 2 * node);
    solve_node(level + 1, 2 * node + 1);
    const Merge<Scalar> merge = own_.merge(0, local, tree_.upper_size(level, node));
    const Census<Scalar> census = matrix_.deflate(Solo{}, merge, rows.first);
    const auto for_all_roots = [&](const auto& step) {
      for (int first = 0; first < census.kept; first += Vectors::width) step(Vectors{first});
    };
    for_all_roots([&](const Vectors& owner) { find_roots(owner, merge, census); });
    for_all_roots([&](const Vectors& owner) { recompute_z(owner, merge, census.kept); });
    if (!has_vectors_)
      return for_all_roots([&](const Vectors& owner) { form_vectors(owner, merge, census, Discard{}); });

    const Factors<Scalar> factors(own_.factors(0), merge, census);
    const Panel<Scalar> q = q_at(local.first);
    for_all_roots([&](const Vectors& owner) { factors.form_vectors(owner); });
    for (int i = 0; i < merge.size; ++i) {
      deflate_columns(Solo{}, merge, census.kept, q, i);
      if (i < census.kept) factors.copy_column(Solo{}, q, i);
    }
    for (const bool is_lower : {false, true}) {
      const auto product = factors.product(q, is_lower);
      if (product.rows * sizeof(Scalar) <= 256) {
        multiply_padded(product);
      } else {
        multiply_in(Worker{0, own_.memory + own_.slot_bytes()}, product);
      }
    }
  }

  Tridiagonal<Scalar> matrix_;
  Tree tree_;
  Interval rows_;
  int leaf_level_;
  bool has_vectors_;
  Workspace<Scalar> own_;
};

}  // namespace idem::detail::eigen
