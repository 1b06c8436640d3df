// The fixed-order team reduction. Element i of a tile belongs to virtual lane i mod 256. Each lane accumulates its
// elements in ascending order, and the lanes are folded by halves: lane l takes lane l + 128, then l + 64, and so on.
// Turning the lanes round leaves that fold the same, so a tile may start anywhere within a strip.
#pragma once

#include "core/team.hpp"

namespace idem::detail {

inline constexpr int most_fused_sums = 3;

template <int Count>
using Sums = Kokkos::Array<double, Count>;

inline constexpr int fold_width = 16;
static_assert(fold_width * fold_width == team_lanes);

KOKKOS_INLINE_FUNCTION constexpr int tile_sum_scratch(int sums) { return sums * (team_lanes + fold_width); }

/// Folds values[0], values[stride], ... by halves.
template <int Count>
KOKKOS_FORCEINLINE_FUNCTION double fold(const double* values, int stride) {
  if constexpr (Count == 1) {
    return *values;
  } else {
    return fold<Count / 2>(values, 2 * stride) + fold<Count / 2>(values + stride, 2 * stride);
  }
}

/// For a tile of which this rank has only a part, or that does not start with a strip.
struct TileEdges {
  int skipped_lanes = 0;
  /// The tile's own number for the first lane here.
  int first_lane = 0;
  /// The lanes' sums as the rank before left them, and where to leave them for the next. Either may be null.
  const double* taken_over = nullptr;
  double* handed_on = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int place(int k, int lane) const {
    return k * team_lanes + ((first_lane + lane) & (team_lanes - 1));
  }
};

/// Calls `terms(strip, sums)` on each strip of [first, last); it adds to `sums[k][lane]` for k < Count. The totals are
/// valid on the team's leader.
template <int Count, class Terms>
KOKKOS_FORCEINLINE_FUNCTION Sums<Count> tile_sum(const HostTeam& team, std::int64_t first, std::int64_t last,
                                                 const Terms& terms, ActiveBits active = nullptr,
                                                 const TileEdges& edges = {}) {
  LaneValues<double, strip_lanes> lanes[team_strips][Count] = {};
  const auto each_lane = [&](const auto& function) {
    for (int n = 0; n < Count * team_lanes; ++n) {
      const int k = n / team_lanes, lane = n % team_lanes;
      function(lanes[lane / strip_lanes][k][lane % strip_lanes], edges.place(k, lane));
    }
  };
  if (edges.taken_over != nullptr) each_lane([&](double& sum, int place) { sum = edges.taken_over[place]; });
  team.each_strip(
      first, last,
      [&](const auto& strip) {
        terms(strip, lanes[static_cast<std::size_t>(strip.first - first) / strip_lanes % team_strips]);
      },
      active, edges.skipped_lanes);
  if (edges.handed_on != nullptr) each_lane([&](double sum, int place) { edges.handed_on[place] = sum; });
  Sums<Count> totals;
  for (int k = 0; k < Count; ++k) {
    for (int half = team_strips / 2; half > 0; half /= 2) {
      for (int s = 0; s < half; ++s) {
        for (int lane = 0; lane < strip_lanes; ++lane) lanes[s][k][lane] += lanes[s + half][k][lane];
      }
    }
    totals[k] = fold<strip_lanes>(lanes[0][k].values, 1);
  }
  return totals;
}

template <int Count, class Member, class Terms>
KOKKOS_FORCEINLINE_FUNCTION Sums<Count> tile_sum(const DeviceTeam<Member>& team, std::int64_t first, std::int64_t last,
                                                 const Terms& terms, ActiveBits active = nullptr,
                                                 const TileEdges& edges = {}) {
  LaneValues<double, 1> own[Count] = {};
  const int rank = team.rank();
  for (int k = 0; k < Count && edges.taken_over != nullptr; ++k) own[k][0] = edges.taken_over[edges.place(k, rank)];
  team.each_strip(first, last, [&](const auto& strip) { terms(strip, own); }, active, edges.skipped_lanes);
  for (int k = 0; k < Count && edges.handed_on != nullptr; ++k) edges.handed_on[edges.place(k, rank)] = own[k][0];

  double* const lanes = team.scratch;
  double* const columns = lanes + Count * team_lanes;
  for (int k = 0; k < Count; ++k) lanes[k * team_lanes + rank] = own[k][0];
  team.barrier();
  if (rank < Count * fold_width) {
    columns[rank] = fold<fold_width>(lanes + rank / fold_width * team_lanes + rank % fold_width, fold_width);
  }
  team.barrier();
  Sums<Count> totals{};
  if (team.is_leader()) {
    for (int k = 0; k < Count; ++k) totals[k] = fold<fold_width>(columns + k * fold_width, 1);
  }
  return totals;
}

/// Adds up the tiles' sums, which are `tiles` apart for each k.
template <int Count, class Team, class Partial>
KOKKOS_FORCEINLINE_FUNCTION Sums<Count> sum_of_tiles(const Team& team, Partial* values, std::int64_t tiles) {
  return tile_sum<Count>(team, 0, tiles, [&](const auto& strip, auto& sums) {
    for (int k = 0; k < Count; ++k)
      strip.each([&](int lane) { sums[k][lane] += values[k * tiles + strip.first + lane]; });
  });
}

/// How a vector is cut into tiles. It depends on the length alone.
struct Tiling {
  static constexpr int most_tiles = 8192;

  std::int64_t size;
  std::int64_t tile_size;

  // Short vectors need many tiles to fill a GPU; long ones are better served by few partial sums.
  explicit Tiling(std::int64_t length, int least_depth = 2)
      : size(length),
        tile_size(team_lanes * max(std::clamp<std::int64_t>(length >> 19, least_depth, 8),
                                   divide_up(length, team_lanes * most_tiles))) {}

  /// At least one, so that an empty sum is still delivered.
  std::int64_t tiles() const { return max<std::int64_t>(divide_up(size, tile_size), 1); }
};

}  // namespace idem::detail
