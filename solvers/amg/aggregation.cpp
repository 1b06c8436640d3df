// Roots are a maximal set of nodes at least three mutual couplings apart: the set that taking nodes in the order of a
// fixed hash would give. Each pass reads only what earlier passes wrote, so timing cannot matter.
#include "amg/level.hpp"

namespace idem::detail::amg {

/// From 1 to 2^31, and different for each node.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t priority(std::uint32_t node) {
  constexpr std::uint32_t low_bits = INT32_MAX;
  node = (node ^ node >> 16) * 0x7FEB352DU & low_bits;
  node = (node ^ node >> 15) * 0x846CA68BU & low_bits;
  return (node ^ node >> 16) + 1;
}

/// Calls `visit(k, is_strong)` for the entries of a node's rows.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_coupling(const Level& level, std::int64_t node, Strength strength,
                                               const Visit& visit) {
  const std::int64_t last = level.a.offsets[(node + 1) * level.block];
  IDEM_DEVICE_UNROLL(4)
  for (std::int64_t k = level.a.offsets[node * level.block]; k < last; ++k)
    visit(k, (level.strengths[k] & strength) != 0);
}

KOKKOS_FORCEINLINE_FUNCTION bool takes_part(const Level& level, std::int64_t node) {
  bool any = false;
  for (int i = 0; i < level.block; ++i) any |= level.heaviest[node * level.block + i] > 0;
  return any;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t highest_around(const Level& level, std::int64_t node,
                                                         const std::uint32_t* values) {
  std::uint32_t highest = values[node];
  each_coupling(level, node, mutual, [&](std::int64_t k, bool is_strong) {
    // A GPU saves the load, and a CPU the branch.
    if (is_strong || !compiling_for_device)
      highest = max(highest, kept_if(is_strong ? 1 : 0, values[level.node_of(static_cast<int>(level.a.columns[k]))]));
  });
  return highest;
}

/// Calls `visit(other)` for the node's mutual neighbours, perhaps more than once.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_neighbour(const Level& level, std::int64_t node, const Visit& visit) {
  each_coupling(level, node, mutual, [&](std::int64_t k, bool is_strong) {
    if (is_strong) visit(level.node_of(static_cast<int>(level.a.columns[k])));
  });
}

/// Each root and its neighbours get that root, and other nodes no aggregate.
template <class Exec>
void choose_roots(Workspace<Exec>& work, const Level& level, int* root_of) {
  const char* const label = "idem::AlgebraicMultigrid::roots";
  const std::int64_t nodes = level.nodes();
  // The priority of a node that may still become a root, or 0; and the highest around each node.
  auto* const claims = work.template borrow<std::uint32_t>(nodes);
  auto* const nearby = work.template borrow<std::uint32_t>(nodes);
  auto* const last_busy_round = work.template borrow<std::uint64_t>(1);
  fill(label, work.exec, last_busy_round, 1, 0);
  for_each_index(
      label, work.exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
        bool is_coupled = false;
        if (takes_part(level, node))
          each_coupling(level, node, mutual, [&](std::int64_t, bool is_strong) { is_coupled |= is_strong; });
        nearby[node] = claims[node] = is_coupled ? priority(node) : 0;
        root_of[node] = no_aggregate;
      });
  for (std::uint64_t round = 1, busy = 0; busy + 1 == round; ++round) {
    for_each_index(
        label, work.exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
          if (nearby[node] != 0) nearby[node] = highest_around(level, node, claims);
        });
    for_each_index(
        label, work.exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
          if (claims[node] == 0 || claims[node] != nearby[node] || claims[node] != highest_around(level, node, nearby))
            return;
          raise(last_busy_round, round);
          // Only where rounding has made a coupling one-sided can two roots want a node.
          Kokkos::atomic_fetch_max(root_of + node, static_cast<int>(node));
          each_neighbour(level, node,
                         [&](int other) { Kokkos::atomic_fetch_max(root_of + other, static_cast<int>(node)); });
        });
    for_each_index(
        label, work.exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
          if (nearby[node] == 0 || root_of[node] == no_aggregate) return;
          nearby[node] = claims[node] = 0;
          each_neighbour(level, node, [&](int other) { claims[other] = 0; });
        });
    copy_to_host(work.exec, &busy, last_busy_round, 1);
  }
}

/// A node without an aggregate joins the one that pulls hardest.
struct Join {
  Level level;
  Strength strength;
  const int* before;
  int* after;
  /// Otherwise a node that nothing pulls waits.
  bool is_last;

  KOKKOS_INLINE_FUNCTION int choice(std::int64_t node) const {
    // Any further aggregates are passed over.
    constexpr int candidates = 4;
    int roots[candidates] = {no_aggregate, no_aggregate, no_aggregate, no_aggregate};
    double pulls[candidates] = {};
    auto row = static_cast<int>(node * level.block);
    each_coupling(level, node, strength, [&](std::int64_t k, bool is_strong) {
      while (k >= level.a.offsets[row + 1]) ++row;
      const Entry entry = level.entry(row, k);
      int root = before[level.node_of(entry.column)];
      if (!is_strong || root == no_aggregate) return;
      const double weight = level.weight(entry);
      IDEM_UNROLL
      for (int i = 0; i < candidates; ++i) {
        if (root == no_aggregate || (roots[i] != root && roots[i] != no_aggregate)) continue;
        roots[i] = root;
        pulls[i] += weight;
        root = no_aggregate;
      }
    });
    IDEM_UNROLL
    for (int i = 1; i < candidates; ++i) {
      const bool wins_tie = priority(roots[i] ^ node) > priority(roots[0] ^ node);
      if (roots[i] == no_aggregate || pulls[i] < pulls[0] || (pulls[i] == pulls[0] && !wins_tie)) continue;
      roots[0] = roots[i];
      pulls[0] = pulls[i];
    }
    return roots[0] == no_aggregate && is_last ? static_cast<int>(node) : roots[0];
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t node) const {
    after[node] = before[node] == no_aggregate && takes_part(level, node) ? choice(node) : before[node];
  }
};

template <class Exec>
void Aggregation<Exec>::run(Workspace<Exec>& work, Level& level) {
  const char* const label = "idem::AlgebraicMultigrid::aggregate";
  const std::int64_t nodes = level.nodes();
  work.passing.clear();
  int *root_of = work.template borrow<int>(nodes + 1), *spare = work.template borrow<int>(nodes + 1);
  choose_roots(work, level, root_of);
  // One pass reaches all nodes with a mutual coupling. The others, such as slivers of cut cells, follow what they
  // depend on.
  for (int pass = 0; pass < 3; ++pass) {
    for_each_index(label, work.exec, nodes, Join{level, pass == 0 ? mutual : needed, root_of, spare, pass == 2});
    std::swap(root_of, spare);
  }
  int* const numbers = spare;
  fill(label, work.exec, numbers, nodes, 0);
  for_each_index(
      label, work.exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
        if (root_of[node] != no_aggregate) numbers[root_of[node]] = 1;
      });
  const int aggregates = counts_to_offsets(label, work.exec, numbers, nodes);
  int* const aggregate_of = level.aggregate_of = work.template keep<int>(nodes);
  for_each_index(
      label, work.exec, nodes, KOKKOS_LAMBDA(std::int64_t node) {
        aggregate_of[node] = root_of[node] == no_aggregate ? no_aggregate : numbers[root_of[node]];
      });
  level.members = Transpose<Exec>::of(work, Sparse{nodes, nodes, nullptr, aggregate_of, nullptr}, aggregates);
}

IDEM_INSTANTIATE_ON_SPACES(struct Aggregation)

}  // namespace idem::detail::amg
