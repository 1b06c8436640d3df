// A point smoother leaves the error smooth only along strong couplings, so planes are paired only where the axis across
// them is strong. On stretched cells that coarsens the short axis first, and only where it is short.
#include "core/hash.hpp"
#include "multigrid/hierarchy.hpp"

namespace idem::detail {

template <class Real>
struct JudgePlanes {
  static constexpr int scratch_doubles = tile_sum_scratch(2);
  static constexpr int most_samples = 512;
  /// An axis is weak in a cell below `weak_ratio` of the strongest, and in a plane if such cells carry this share.
  static constexpr double most_weak_share = 0.15;
  Level<Real> level;
  double weak_ratio;
  unsigned char* is_strong;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    int axis = 0;
    auto plane = static_cast<int>(team.index);
    for (; plane >= level.box.extent[axis]; ++axis) plane -= level.box.extent[axis];
    Box slab = level.box;
    slab.extent[axis] = 1;
    const int cells = slab.cells();
    const auto sums = tile_sum<2>(team, 0, min(cells, +most_samples), [&](const auto& strip, auto& sum) {
      strip.each([&](int lane) {
        const auto sample = static_cast<std::uint64_t>(strip.first + lane);
        const auto chosen = static_cast<int>(cells <= most_samples ? sample : (hash(sample) >> 32) * cells >> 32);
        const int g = level.box.index(slab.cell(chosen)) + plane * level.box.stride(axis);
        Real across = 0, strongest = 0;
        for (int d = 0; d < 3; ++d) {
          const Real weight = max<Real>(level.weights[d][g - level.stride[d]], level.weights[d][g]);
          strongest = max(strongest, weight);
          across = d == axis ? weight : across;
        }
        sum[0][lane] += across > 0 && across < weak_ratio * strongest ? strongest : 0;
        sum[1][lane] += across > 0 ? strongest : 0;
      });
    });
    if (team.is_leader()) is_strong[team.index] = sums[0] <= most_weak_share * sums[1] ? 1 : 0;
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
PlanePairs PlanePairing<Real, Exec>::choose(const Exec& exec, Arena<Exec>& arena, const Level<Real>& level,
                                            const PlaneWidths& widths) {
  const Box& box = level.box;
  const std::vector<unsigned char> all(box.extent[0] + box.extent[1] + box.extent[2], 1);
  if (box.widest_stride() <= 1) return pair_strong_planes(widths, all);

  std::vector<unsigned char> is_strong(all.size());
  auto* const on_device = arena.template take<unsigned char>(exec, std::ssize(all));
  // On a small grid, planes of uneven width would pass for stretched cells.
  const double weak_ratio = level.cells > 16384 ? 0.4 : 0.22;
  for_each_team("idem::Multigrid::judge_planes", exec, std::ssize(all), level.cells,
                JudgePlanes<Real>{level, weak_ratio, on_device});
  copy_to_host(exec, is_strong.data(), on_device, all.size());
  PlanePairs pairs = pair_strong_planes(widths, is_strong);
  // Where the strong axis changes from place to place no choice helps, and a level that hardly shrinks only costs.
  const auto coarse_cells = static_cast<double>((pairs[0].size() - 1) * (pairs[1].size() - 1) * (pairs[2].size() - 1));
  if (coarse_cells > 0.85 * level.cells) return pair_strong_planes(widths, all);
  return pairs;
}

IDEM_INSTANTIATE(struct PlanePairing)

}  // namespace idem::detail
