// A GPU team solves several subtrees, or whole matrices, in its scratch memory. It has a thread for each row, and takes
// all merges of a level at once.
#pragma once

#include "core/workers.hpp"
#include "eigen/secular.hpp"
#include "eigen/workspace.hpp"

namespace idem::detail::eigen {

template <class Scalar>
struct DeviceSubtrees {
  static constexpr int most_warps = 8, resident_teams = sizeof(Scalar) == 8 ? 2 : 3;
  /// A thread sums this many rows of its new column at a time.
  static constexpr int block_rows = 16;

  TridiagonalJob<Scalar> job;
  Wave<Scalar> wave;
  int level, size, per_team;

  /// Odd, so that neither rows nor columns meet in a bank.
  KOKKOS_FORCEINLINE_FUNCTION static int pitch(int size) { return size | 1; }
  KOKKOS_FORCEINLINE_FUNCTION static int capacity(int size, int subtrees) { return (subtrees * size + 3) & -4; }
  KOKKOS_FORCEINLINE_FUNCTION static int q_bytes(int size, int subtrees, bool vectors) {
    return vectors ? (static_cast<int>(sizeof(Scalar)) * (subtrees * size * pitch(size) + block_rows) + 15) & -16 : 0;
  }
  static std::size_t scratch_bytes(int size, int warps, bool vectors) {
    const int threads = warps * warp_lanes;
    return q_bytes(size, threads / size, vectors) + Merge<Scalar>::bytes(capacity(size, threads / size)) +
           threads * sizeof(std::uint64_t);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const Tree tree{wave.workspace.order()};
    const bool has_vectors = job.outputs.has_vectors();
    const int in_team = team.rank() / size, own_row = team.rank() - in_team * size;
    const std::int64_t index = min(team.index * per_team + in_team, (wave.items << level) - 1);
    const std::int64_t slot = index >> level, item = wave.first_item + slot;
    const Interval subtree = tree.node(level, static_cast<int>(index - (slot << level)));
    const bool is_idle = in_team >= per_team || index != team.index * per_team + in_team || own_row >= subtree.count;
    const int row = subtree.first + own_row, leaf_level = tree.leaf_level(), leaf = tree.node_of_row(leaf_level, row);

    // An idle thread is a crew of its own, with no rows.
    char* const memory = team.scratch + q_bytes(size, per_team, has_vectors);
    auto* const board = reinterpret_cast<std::uint64_t*>(memory + Merge<Scalar>::bytes(capacity(size, per_team)));
    const auto rows_at = [&](int depth) {
      return is_idle ? Interval{0, 0} : tree.node(depth, leaf >> (leaf_level - depth));
    };
    const auto rank_in = [&](Interval rows) { return is_idle ? 0 : row - rows.first; };
    const auto crew_for = [&](Interval rows) {
      return Crew<Team>{team, rank_in(rows), max(rows.count, 1), board + team.rank() - rank_in(rows)};
    };
    const auto merge_of = [&](Interval rows, int cut) {
      return Merge<Scalar>(memory, capacity(size, per_team), {team.rank() - rank_in(rows), rows.count}, cut);
    };
    const auto q_of = [&](Interval rows) {
      const Panel<Scalar> q{reinterpret_cast<Scalar*>(team.scratch) + in_team * size * pitch(size), pitch(size)};
      return q.from_diagonal(own_row - rank_in(rows));
    };
    const auto optional_q = [&](Interval rows) { return has_vectors ? q_of(rows) : Panel<Scalar>{}; };

    Tridiagonal<Scalar> matrix = job.matrix(item);
    if (level == 0) {
      matrix.survey(crew_for(rows_at(0)), rows_at(0).count);
    } else {
      matrix.scaling = wave.workspace.scaling(slot);
    }
    if (const Interval rows = rows_at(leaf_level); !is_idle && row == rows.first)
      matrix.solve_leaf(rows, merge_of(rows, 0), optional_q(rows));
    team.barrier();
    IDEM_NO_UNROLL
    for (int depth = leaf_level - 1; depth >= level; --depth) {
      const Interval rows = rows_at(depth);
      const Merge<Scalar> merge = merge_of(rows, is_idle ? 0 : tree.upper_size(depth, leaf >> (leaf_level - depth)));
      const Crew<Team> crew = crew_for(rows);
      const Census<Scalar> census = matrix.deflate(crew, merge, rows.first);
      find_values(crew, merge, census);
      if (has_vectors) update_columns(crew, merge, census, q_of(rows), tree.largest_node(depth + 1));
    }

    const Interval rows = rows_at(level);
    if (level > 0) return hand_over(crew_for(rows), merge_of(rows, 0), optional_q(rows), wave.workspace, slot, rows);
    const EigenStatus status = write_values(crew_for(rows), merge_of(rows, 0), matrix.scaling, job.outputs, item);
    if (has_vectors)
      write_vectors(crew_for(rows), merge_of(rows, 0), q_of(rows), status, job.outputs.vectors[item], rows);
  }

 private:
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static void find_values(const AnyCrew& crew, const Merge<Scalar>& merge,
                                                      const Census<Scalar>& census) {
    const Owner<Scalar, false> owner{crew.rank};
    const bool has_root = crew.rank < census.kept;
    if (has_root) find_roots(owner, merge, census);
    crew.barrier();
    if (has_root) recompute_z(owner, merge, census.kept);
    crew.barrier();
    if (has_root) form_vectors(owner, merge, census, Discard{});
    crew.barrier();
  }

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static void update_columns(const AnyCrew& crew, const Merge<Scalar>& merge,
                                                         const Census<Scalar>& census, Panel<Scalar> q,
                                                         int largest_half) {
    if (crew.rank < merge.size) deflate_columns(Solo{}, merge, census.kept, q, crew.rank);
    IDEM_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const Interval terms = census.terms(side == 1);
      const int first = side == 0 ? 0 : merge.cut, end = side == 0 ? merge.cut : merge.size;
      IDEM_NO_UNROLL
      for (int done = 0; done < largest_half; done += block_rows) {
        const Interval rows{first + done, end - first - done};
        if (largest_half - done <= 4) {
          multiply_rows<4>(crew, merge, census.kept, q, terms, rows);
        } else {
          multiply_rows<block_rows>(crew, merge, census.kept, q, terms, rows);
        }
      }
    }
    crew.barrier();
  }

  /// The tile product's chains, in place. The new vectors' entries are computed again, since storing them would halve
  /// the teams that fit. Sums past the end of `rows` are dropped.
  template <int Rows, class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static void multiply_rows(const AnyCrew& crew, const Merge<Scalar>& merge, int kept,
                                                        Panel<Scalar> q, Interval terms, Interval rows) {
    const bool has_root = crew.rank < kept;
    Scalar sums[Rows] = {};
    crew.barrier();
    if (has_root) {
      const Root<Scalar> root = merge.roots()[crew.rank];
      IDEM_DEVICE_UNROLL(2)
      for (int term = terms.first; term < terms.end(); ++term) {
        const int k = merge.term_pole()[term];
        const Scalar entry = vector_entry(Pole<Scalar>(merge.poles()[k]), root);
        const Scalar* const from = q[merge.kept_column()[k]] + rows.first;
        IDEM_UNROLL
        for (int i = 0; i < Rows; ++i) sums[i] = fma(from[i], entry, sums[i]);
      }
    }
    crew.barrier();
    if (!has_root) return;
    Scalar* const to = q[merge.kept_column()[crew.rank]] + rows.first;
    const Scalar inverse_norm = merge.inverse_norm()[crew.rank];
    IDEM_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (i < rows.count) to[i] = sums[i] * inverse_norm;
    }
  }
};

}  // namespace idem::detail::eigen
