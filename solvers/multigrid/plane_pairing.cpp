// A point smoother leaves the error smooth only along strong couplings, so planes are paired only where the axis across
// them is strong. On stretched cells that coarsens the short axis first, and only where it is short.
#include "core/hash.hpp"
#include "multigrid/hierarchy.hpp"

namespace idem::detail {

/// Sums over samples of each plane, of those that lie on this rank. The sum is positive if the plane is weak.
template <class Real>
struct JudgePlanes {
  static constexpr int most_samples = 512;
  /// An axis is weak in a cell below `weak_ratio` of the strongest, and in a plane if such cells carry this share.
  static constexpr double most_weak_share = 0.15;
  Level<Real> level;
  Box whole;
  /// The index in the whole grid of the level's first cell, and the cells that are this rank's.
  std::int64_t window_start;
  Run own;
  double weak_ratio;
  OrderFreeAccumulator<double>* weakness;

  KOKKOS_FORCEINLINE_FUNCTION double weakness_of(int g, int axis) const {
    Real across = 0, strongest = 0;
    for (int d = 0; d < 3; ++d) {
      const Real weight = max<Real>(level.weights[d][g - level.stride[d]], level.weights[d][g]);
      strongest = max(strongest, weight);
      across = d == axis ? weight : across;
    }
    return across > 0 ? strongest * ((across < weak_ratio * strongest ? 1 : 0) - most_weak_share) : 0;
  }

  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& member) const {
    int axis = 0, plane = member.league_rank();
    // The plane's cells come in runs of `below`, one for each of `above` layers.
    std::uint64_t below = 1, above = 1;
    for (; plane >= whole.extent[axis]; ++axis) {
      plane -= whole.extent[axis];
      below *= whole.extent[axis];
    }
    for (int d = axis + 1; d < 3; ++d) above *= whole.extent[d];
    const std::uint64_t cells = below * above;
    OrderFreeAccumulator<double> total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(member, static_cast<int>(min<std::uint64_t>(cells, +most_samples))),
        [&](int sample, OrderFreeAccumulator<double>& sum) {
          const auto chosen =
              static_cast<std::uint32_t>(cells <= most_samples ? sample : (hash(sample) >> 32) * cells >> 32);
          const std::uint64_t layer = chosen / static_cast<std::uint32_t>(below);
          const auto g = static_cast<std::int64_t>(chosen + below * (plane + layer * (whole.extent[axis] - 1)));
          if (Numbering::within(g, own.global, own.count)) sum += weakness_of(static_cast<int>(g - window_start), axis);
        },
        OrderFreeSum<double>(total));
    if (member.team_rank() == 0) weakness[member.league_rank()] = total;
  }
};

/// A run of an odd number of strong planes leaves a widest one single. Otherwise one plane could stay single on level
/// after level, and become a sliver.
inline std::vector<int> pair_along_axis(const unsigned char* strong, const std::vector<int>& widths) {
  const auto planes = static_cast<int>(widths.size());
  std::vector<int> firsts;
  for (int start = 0, end = 0; start < planes; start = end) {
    end = start + 1;
    while (strong[start] != 0 && end < planes && strong[end] != 0) ++end;
    int single = -1;
    for (int p = start; (end - start) % 2 == 1 && p < end; p += 2)
      single = single < 0 || widths[p] >= widths[single] ? p : single;
    for (int p = start; p < end; p += p == single ? 1 : 2) firsts.push_back(p);
  }
  firsts.push_back(planes);
  return firsts;
}

inline PlanePairs pair_strong_planes(const PlaneWidths& widths, const std::vector<unsigned char>& is_strong) {
  PlanePairs pairs;
  const unsigned char* strong = is_strong.data();
  for (int axis = 0; axis < 3; ++axis) {
    pairs[axis] = pair_along_axis(strong, widths[axis]);
    strong += widths[axis].size();
  }
  return pairs;
}

template <class Real, class Exec>
PlanePairs PlanePairing<Real, Exec>::choose(const Exec& exec, Workshop<Exec>& shop, const Tier<Real, Exec>& tier,
                                            const PlaneWidths& widths) {
  const Box& box = tier.slabs.whole;
  const std::int64_t cells = tier.slabs.whole_cells();
  const std::vector<unsigned char> all(box.extent[0] + box.extent[1] + box.extent[2], 1);
  if (box.widest_stride() <= 1) return pair_strong_planes(widths, all);

  std::vector<OrderFreeAccumulator<double>> weakness(all.size());
  auto* const on_device = shop.arena.template take<OrderFreeAccumulator<double>>(exec, std::ssize(all));
  // On a small grid, planes of uneven width would pass for stretched cells.
  const double weak_ratio = cells > 16384 ? 0.4 : 0.22;
  const Numbering near = tier.near();
  Kokkos::parallel_for(
      "idem::Multigrid::judge_planes",
      light_weight(DevicePolicy<Exec>(exec, static_cast<int>(all.size()), runs_on_host<Exec> ? 1 : team_lanes)),
      JudgePlanes<Real>{tier.level, box, near.window.global, near.own, weak_ratio, on_device});
  copy_to_host(exec, weakness.data(), on_device, all.size());
  add_across(shop.ranks(), weakness);
  std::vector<unsigned char> is_strong(all.size());
  for (std::size_t plane = 0; plane < all.size(); ++plane) is_strong[plane] = weakness[plane].value() <= 0 ? 1 : 0;
  PlanePairs pairs = pair_strong_planes(widths, is_strong);
  // Where the strong axis changes from place to place no choice helps, and a level that hardly shrinks only costs.
  const auto coarse_cells = static_cast<double>((pairs[0].size() - 1) * (pairs[1].size() - 1) * (pairs[2].size() - 1));
  if (coarse_cells > 0.85 * static_cast<double>(cells)) return pair_strong_planes(widths, all);
  return pairs;
}

IDEM_INSTANTIATE(struct PlanePairing)

}  // namespace idem::detail
