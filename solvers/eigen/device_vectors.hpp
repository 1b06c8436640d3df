// A GPU team writes 32 eigenvectors from the workspace, through a tile in scratch memory if it has to transpose.
#pragma once

#include "core/workers.hpp"
#include "eigen/workspace.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct DeviceVectors {
  static constexpr int most_warps = 8, resident_teams = 4;
  static constexpr int columns = warp_lanes, tile_rows = 64;

  struct Scratch {
    Peak<Scalar> peaks[columns][warp_lanes + 1];
    Scalar tile[columns][tile_rows + 1];
    Scalar signs[columns];
  };

  Wave<Scalar> wave;
  Outputs<Scalar> outputs;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    // Items come first, so that where they are the fast axis, neighbours meet in the cache.
    const std::int64_t band = team.index / wave.items, slot = team.index - band * wave.items;
    const int n = wave.workspace.order();
    const Interval own = piece(n, columns, static_cast<int>(band));
    const Panel<Scalar> q = wave.workspace.q(slot);
    const int* const order = wave.workspace.all(slot).column() + own.first;
    auto& scratch = *reinterpret_cast<Scratch*>(team.scratch);

    // Lanes past the last column repeat it, so that no load waits for a branch.
    const Scalar* from[each];
    Peak<Scalar> peaks[each];
    each_own(team, [&](int m, int j) { from[m] = q[order[min(j, own.count - 1)]]; });
    IDEM_DEVICE_UNROLL(2)
    for (int row = team.lane(); row < n; row += warp_lanes)
      each_own(team, [&](int m, int /*j*/) { peaks[m].meet(from[m][row], row); });
    each_own(team, [&](int m, int j) { scratch.peaks[j][team.lane()] = peaks[m]; });
    team.barrier();
    if (team.rank() < own.count) {
      Peak<Scalar> peak;
      for (int lane = 0; lane < warp_lanes; ++lane) peak.join(scratch.peaks[team.rank()][lane]);
      scratch.signs[team.rank()] = peak.sign(outputs.status[wave.first_item + slot]);
    }

    const StridedMatrix<Scalar> to = outputs.vectors[wave.first_item + slot];
    for (int first = 0; first < n; first += tile_rows) {
      IDEM_UNROLL
      for (int i = 0; i < tile_rows; i += warp_lanes) {
        each_own(team, [&](int m, int j) {
          scratch.tile[j][i + team.lane()] = from[m][min(first + i + team.lane(), n - 1)];
        });
      }
      team.barrier();
      write_tile(team, scratch, to, {first, min(tile_rows, n - first)}, own);
      team.barrier();
    }
  }

 private:
  static constexpr int each = columns / most_warps;

  /// `visit(m, j)` for this warp's columns.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_own(const Team& team, const Visit& visit) {
    IDEM_UNROLL
    for (int m = 0; m < each; ++m) visit(m, team.warp() * each + m);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void write_tile(const Team& team, const Scratch& scratch,
                                                     const StridedMatrix<Scalar>& to, Interval rows, Interval own) {
    const bool by_columns = to.row_stride <= to.column_stride;
    IDEM_UNROLL
    for (unsigned done = 0; done < columns * tile_rows; done += most_warps * warp_lanes) {
      const unsigned n = done + team.rank();
      const int i = by_columns ? n % tile_rows : n / columns, j = by_columns ? n / tile_rows : n % columns;
      if (i < rows.count && j < own.count)
        to(rows.first + i, own.first + j) = signed_as(scratch.tile[j][i], scratch.signs[j]);
    }
  }
};

}  // namespace idem::detail::eigen
