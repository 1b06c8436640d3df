// The null space of a Laplacian-like operator: one constant vector for each connected region that nothing grounds.
#pragma once

#include <idem/detail/strided.hpp>

#include "core/algorithms.hpp"

namespace idem::detail {

/// Lock-free union-find in which the smaller index becomes the root, so the outcome does not depend on timing.
struct Forest {
  /// The root of everything that is grounded or takes no part.
  static constexpr int ground = -1;
  volatile int* parent;

  KOKKOS_INLINE_FUNCTION int root(int node) const {
    while (node != ground) {
      const int above = parent[node];
      if (above == node || above == ground) return above;
      const int next = parent[above];
      if (next != above) parent[node] = next;
      node = next;
    }
    return ground;
  }

  /// `a` is a root, or was one. Returns the root of the union.
  KOKKOS_INLINE_FUNCTION int join(int a, int b) const {
    for (b = root(b); a != b; a = root(a), b = root(b)) {
      const int high = max(a, b), low = min(a, b);
      if (Kokkos::atomic_compare_exchange(const_cast<int*>(parent) + high, high, low) == high) return low;
    }
    return a;
  }
};

template <class Graph, bool Join>
struct GrowForest {
  Graph graph;
  Forest forest;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const auto node = static_cast<int>(index);
    if constexpr (Join) {
      int root = forest.root(node);
      graph.for_each_neighbour(node, [&](int other) {
        if (other < node) root = forest.join(root, other);
      });
    } else {
      int lowest = graph.is_grounded(node) ? Forest::ground : node;
      if (lowest == node) graph.for_each_neighbour(node, [&](int other) { lowest = min(lowest, other); });
      forest.parent[node] = lowest;
    }
  }
};

template <class Scalar, class Exec>
class NullSpace {
 public:
  NullSpace(const Exec& exec, std::int64_t size);

  /// `graph` has `is_grounded(node)` and `for_each_neighbour(node, visit)`.
  template <class Graph>
  void find(const Exec& exec, const Graph& graph) {
    const auto size = static_cast<std::int64_t>(region_.size());
    for_each_index("idem::NullSpace::seed", exec, size, GrowForest<Graph, false>{graph, {region_.data()}});
    for_each_index("idem::NullSpace::join", exec, size, GrowForest<Graph, true>{graph, {region_.data()}});
    number_regions(exec);
  }

  std::int64_t regions() const { return regions_; }

  /// Subtracts each region's mean from its entries of `v`, none of which exceeds `bound` in magnitude.
  void remove_means(const Exec& exec, Scalar* v, double bound) const;
  /// Writes each region's mean of `v` to its entries of `out`, and zero to all other entries.
  void means(const Exec& exec, const Scalar* v, double bound, Scalar* out) const;

 private:
  void number_regions(const Exec& exec);

  /// Each node's region, or Forest::ground.
  Array<int, Exec> region_;
  Array<std::int64_t, Exec> totals_;
  std::int64_t regions_ = 0;
};

}  // namespace idem::detail
