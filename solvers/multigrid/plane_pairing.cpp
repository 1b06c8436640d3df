// A point smoother leaves the error smooth only along strong couplings, so planes are paired only where the axis across
// them is strong. On stretched cells that coarsens the short axis first, and only where it is short.
#include "core/hash.hpp"
#include "multigrid/hierarchy.hpp"

namespace idem::detail {

template <class Real>
struct JudgePlanes {
  static constexpr int scratch_doubles = tile_sum_scratch(2);
  static constexpr int most_samples = 1024;
  static constexpr double least_share = 0.3;
  Level<Real> level;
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
        sum[0][lane] += across;
        sum[1][lane] += across > 0 ? strongest : 0;
      });
    });
    if (team.is_leader()) is_strong[team.index] = sums[0] >= least_share * sums[1] ? 1 : 0;
  }
};

inline PlanePairs pair_strong_planes(const Box& box, const std::vector<unsigned char>& is_strong) {
  PlanePairs pairs;
  const unsigned char* strong = is_strong.data();
  for (int axis = 0; axis < 3; ++axis) {
    const int planes = box.extent[axis];
    for (int p = 0; p < planes; p += p + 1 < planes && strong[p] != 0 && strong[p + 1] != 0 ? 2 : 1)
      pairs[axis].push_back(p);
    pairs[axis].push_back(planes);
    strong += planes;
  }
  return pairs;
}

template <class Real, class Exec>
PlanePairs PlanePairing<Real, Exec>::choose(const Exec& exec, Arena<Exec>& arena, const Level<Real>& level) {
  const Box& box = level.box;
  const std::vector<unsigned char> all(box.extent[0] + box.extent[1] + box.extent[2], 1);
  if (box.widest_stride() <= 1) return pair_strong_planes(box, all);

  std::vector<unsigned char> is_strong(all.size());
  auto* const on_device = arena.template take<unsigned char>(exec, std::ssize(all));
  for_each_team("idem::Multigrid::judge_planes", exec, std::ssize(all), level.cells,
                JudgePlanes<Real>{level, on_device});
  copy_to_host(exec, is_strong.data(), on_device, all.size());
  PlanePairs pairs = pair_strong_planes(box, is_strong);
  // Where the strong axis changes from place to place no choice helps, and a level that hardly shrinks only costs.
  const auto coarse_cells = static_cast<double>((pairs[0].size() - 1) * (pairs[1].size() - 1) * (pairs[2].size() - 1));
  if (coarse_cells > 0.85 * level.cells) return pair_strong_planes(box, all);
  return pairs;
}

IDEM_INSTANTIATE(struct PlanePairing)

}  // namespace idem::detail
