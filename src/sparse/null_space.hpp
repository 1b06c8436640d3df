// The null space of a Laplacian-like operator: one constant vector for each connected region that nothing grounds.
#pragma once

#include <idem/detail/strided.hpp>

#include "ranks/halo.hpp"
#include "sparse/region_merge.hpp"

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
        if (0 <= other && other < node) root = forest.join(root, other);
      });
    } else {
      int lowest = graph.is_grounded(node) ? Forest::ground : node;
      if (lowest == node)
        graph.for_each_neighbour(node, [&](int other) { lowest = other < 0 ? lowest : min(lowest, other); });
      forest.parent[node] = lowest;
    }
  }
};

struct RegionTotals;

template <class Graph>
struct ListRegionPairs {
  Graph graph;
  Numbering numbering;
  Range inner;
  const std::int64_t* regions;

  /// As on one rank, an edge counts from its higher end.
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t node, Collector<RegionPair>& pairs) const {
    if (inner.first <= node && node < inner.last) return;
    graph.for_each_neighbour(static_cast<int>(node), [&](int other) {
      if (numbering.global_of(other) < numbering.own.global && regions[other] != regions[node])
        pairs.add({regions[node], regions[other]});
    });
  }
};

template <class Scalar, class Exec>
class NullSpace {
 public:
  NullSpace(const Exec& exec, std::int64_t size, Ranks ranks);

  /// `graph` has `is_grounded(node)` and `for_each_neighbour(node, visit)`. On several ranks it has a `halo`.
  template <class Graph>
  void find(const Exec& exec, const Graph& graph, const Halo<Exec>* halo) {
    const auto size = static_cast<std::int64_t>(region_.size());
    for_each_index("idem::NullSpace::seed", exec, size, GrowForest<Graph, false>{graph, {region_.data()}});
    for_each_index("idem::NullSpace::join", exec, size, GrowForest<Graph, true>{graph, {region_.data()}});
    number_regions(exec);
    if (halo == nullptr) return;
    join_ranks(exec, *halo, [&](const std::int64_t* regions) {
      return collect<RegionPair>("idem::NullSpace::pairs", exec, size,
                                 ListRegionPairs<Graph>{graph, halo->numbering(), halo->inner(), regions});
    });
  }

  /// On all ranks.
  bool is_empty() const { return is_empty_; }

  /// Subtracts each region's mean from its entries of `v`, none of which exceeds `bound` in magnitude.
  void remove_means(const Exec& exec, Scalar* v, double bound) const;
  /// Writes each region's mean of `v` to its entries of `out`, and zero to all other entries.
  void means(const Exec& exec, const Scalar* v, double bound, Scalar* out) const;

 private:
  using ListPairs = std::function<std::vector<RegionPair>(const std::int64_t* regions)>;

  void number_regions(const Exec& exec);
  void join_ranks(const Exec& exec, const Halo<Exec>& halo, const ListPairs& list_pairs);
  RegionTotals totals_of(const Exec& exec, const Scalar* v, double bound) const;

  /// Each node's region, or Forest::ground.
  Array<int, Exec> region_;
  Array<std::int64_t, Exec> totals_;
  Ranks ranks_;
  /// The first regions are shared with other ranks.
  std::int64_t regions_ = 0, shared_regions_ = 0;
  bool is_empty_ = true;
};

}  // namespace idem::detail
