#include "gram/host_pass.hpp"

#include "dense/pack.hpp"
#include "dense/register_tile.hpp"
#include "gram/lookahead.hpp"

#include <algorithm>
#include <bit>

namespace idem::detail::gram {
namespace {

constexpr int widest_patch = 4 * tile_groups;
/// A panel is packed in slabs one vector wide, so that a register tile reads no cache line that it does not use up. A
/// slab runs by channel, then row. The padding keeps slabs out of each other's cache sets.
constexpr int slab_columns = simd_width<double>, slab_elements = chain_length * slab_columns + 8;
constexpr int group_elements = group_columns / slab_columns * slab_elements;
constexpr int weight_elements = packed_size(most_channels) * chain_length;

constexpr std::size_t lookahead_bytes = Lookahead::capacity * sizeof(char*);

using Sums = RegisterTile<double, 2, simd_registers / 4>;

/// Of one cell. No output comes from its padding, or from above its diagonal.
struct Operands {
  const double *left, *right;
  int left_width, right_width;
  bool is_diagonal;
  unsigned channels;
};

template <class Scalar, int Channels>
class HostTask {
  static constexpr int panel_rows = chain_length / Channels, channel_elements = panel_rows * slab_columns;
  static constexpr int quads_between_lookaheads = max(4 / Channels, 1);

 public:
  HostTask(const Plan& plan, const Pass<Scalar>& pass, const Patch& patch, char* scratch)
      : plan_(plan),
        pass_(pass),
        patch_(patch),
        lookahead_(reinterpret_cast<const char**>(scratch)),
        weighed_(reinterpret_cast<double*>(scratch + lookahead_bytes)),
        weights_(weighed_ + group_elements),
        right_(weights_ + weight_elements),
        left_(is_diagonal() ? right_ : right_ + (patch.end_right - patch.first_right) * group_elements) {}

  void run(int start) {
    for (int index = start; index < pass_.panels(); index += pass_.lanes) {
      const Panel panel = pass_.panel(index);
      const bool is_fresh = index == start || panel.rows < panel_rows;
      pack(right_, patch_.first_right, patch_.end_right, panel, is_fresh);
      if (!is_diagonal()) pack(left_, patch_.first_left, patch_.end_left, panel, is_fresh);
      if (pass_.wants[weighted]) pack_weights(panel);
      if (index + pass_.lanes < pass_.panels()) look_ahead_to(pass_.panel(index + pass_.lanes));
      for (int right = patch_.first_right; right < patch_.end_right; ++right)
        add_strip(right, panel, pass_.lane_offset(start));
    }
  }

 private:
  bool is_diagonal() const { return patch_.first_left == patch_.first_right; }

  /// Calls `visit(piece, columns)` with each piece's own columns in the groups from `first_group` to `end_group`.
  template <class Visit>
  void each_piece(int first_group, int end_group, const Visit& visit) const {
    for (const Piece<Scalar>* piece = pass_.pieces; piece != pass_.pieces_end; ++piece) {
      const int first = max(first_group * group_columns - piece->first_column, 0);
      const int end = min(end_group * group_columns - piece->first_column, static_cast<int>(piece->matrix.columns));
      if (first < end) visit(*piece, Interval{first, end - first});
    }
  }

  /// What no piece covers is zero, and stays so from panel to panel.
  void pack(double* to, int first_group, int end_group, const Panel& panel, bool is_fresh) const {
    if (is_fresh) std::fill_n(to, (end_group - first_group) * group_elements, 0.0);
    each_piece(first_group, end_group, [&](const Piece<Scalar>& piece, Interval columns) {
      const auto& matrix = piece.matrix;
      const PackedSlabs<double, slab_columns> slabs{to + piece.channel * channel_elements, slab_elements};
      const Operand<Scalar> rows{&matrix(panel.first_row, 0), matrix.column_stride, matrix.row_stride};
      slabs.pack(piece.first_column + columns.first - first_group * group_columns, rows, columns, {0, panel.rows});
    });
  }

  void look_ahead_to(const Panel& panel) {
    lookahead_.clear();
    const auto add = [&](const Piece<Scalar>& piece, Interval columns) {
      lookahead_.add(piece.matrix, panel.first_row, panel.rows, columns.first, columns.count);
    };
    each_piece(patch_.first_right, patch_.end_right, add);
    if (!is_diagonal()) each_piece(patch_.first_left, patch_.end_left, add);
    if (pass_.wants[weighted]) lookahead_.add(pass_.weights, panel.first_row, panel.rows, 0, pass_.weights.columns);
    const auto width = [&](int first, int end) {
      return (end - first - 1) * group_columns + plan_.group_widths[end - 1];
    };
    const int sums = width(patch_.first_right, patch_.end_right) * width(patch_.first_left, patch_.end_left) /
                     (is_diagonal() ? 2 : 1);
    const int tiles = divide_up(sums, Sums::rows * Sums::columns) * std::popcount(pass_.wanted());
    lookahead_.spread_over(tiles * panel_rows / quad_rows / quads_between_lookaheads);
  }

  void pack_weights(const Panel& panel) const {
    const Column<Scalar>* const entries = pass_.table + plan_.columns() * Channels;
    for (int entry = 0; entry < packed_size(Channels); ++entry) {
      const auto [data, stride] = entries[entry];
      const int rows = data == nullptr ? 0 : panel.rows;
      double* const to = weights_ + entry * panel_rows;
      for (int row = 0; row < rows; ++row) to[row] = data[(panel.first_row + row) * stride];
      std::fill(to + rows, to + panel_rows, 0.0);
    }
  }

  void weigh_group(const double* __restrict x, unsigned present, unsigned wanted) const {
    constexpr int vectors = group_columns / simd_width<double>;
    // The stores could change the members, for all that the compiler knows.
    const double* const weights = weights_;
    double* const to = weighed_;
    for (int c = 0; c < Channels; ++c) {
      for (int row = 0; (wanted >> c & 1) != 0 && row < panel_rows; ++row) {
        RegisterTile<double, vectors, 1> y(nullptr, 0);
        IDEM_UNROLL
        for (int d = 0; d < Channels; ++d) {
          if ((present >> d & 1) != 0)
            y.add(x + d * channel_elements + row * slab_columns,
                  weights + packed_place(Channels, c, d) * panel_rows + row, slab_elements);
        }
        y.store(to + c * channel_elements + row * slab_columns, 0, slab_elements);
      }
    }
  }

  void add_strip(int right, const Panel& panel, std::int64_t lane_offset) {
    const unsigned present = plan_.group_channels[right];
    const double* const x = right_ + (right - patch_.first_right) * group_elements;
    unsigned wanted = 0;
    for (int left = patch_.first_left; left < patch_.end_left; ++left) {
      if (plan_.cell(left, right) >= 0) wanted |= pass_.channels_of(weighted, plan_.group_channels[left], present);
    }
    if (wanted != 0) weigh_group(x, present, wanted);
    for (int kind = 0; kind < kinds; ++kind) {
      for (int left = patch_.first_left; pass_.wants[kind] && left < patch_.end_left; ++left) {
        const std::int64_t cell = plan_.cell(left, right);
        if (cell < 0) continue;
        const Operands operands{left_ + (left - patch_.first_left) * group_elements,
                                kind == weighted ? weighed_ : x,
                                plan_.group_widths[left],
                                plan_.group_widths[right],
                                left == right,
                                pass_.channels_of(kind, plan_.group_channels[left], present)};
        add_cell(operands, panel, lane_offset + cell * cell_sums + kind * kind_sums);
      }
    }
  }

  [[gnu::noinline]] void add_cell(const Operands& cell, const Panel& panel, std::int64_t offset) {
    Head* __restrict const heads = pass_.heads + offset;
    double* __restrict const tails = pass_.tails + offset;
    const bool closes_lane =
        !pass_.may_continue && panel.first_row + pass_.lanes * panel_rows >= pass_.first_row + pass_.rows;
    if (!panel.opens_lane) {
      for (int n = 0; n < kind_sums; ++n) heads[n].absorb(tails[n]);
    } else if (!closes_lane) {
      std::fill_n(heads, kind_sums, Head{});
    }
    // As a rule the next cell follows in memory.
    for (int n = 0; n < kind_sums; n += 8) {
      __builtin_prefetch(tails + cell_sums + n, 1, 2);
      if (n % 16 == 0 && !panel.opens_lane) __builtin_prefetch(heads + cell_sums + n, 1, 2);
    }
    if (panel.opens_lane) std::fill_n(tails, kind_sums, 0.0);
    // The left slabs stay in the first cache, and the narrower right ones stream past them.
    for (int i = 0; i < cell.left_width; i += Sums::rows) {
      const int end = cell.is_diagonal ? min(i + Sums::rows, cell.right_width) : cell.right_width;
      for (int j = 0; j < end; j += Sums::columns) {
        add_tile(tails + j * group_columns + i, cell.left + i / slab_columns * slab_elements,
                 cell.right + j / slab_columns * slab_elements, cell.channels);
      }
    }
    for (int n = 0; closes_lane && !panel.opens_lane && n < kind_sums; ++n) tails[n] += heads[n].value();
  }

  [[gnu::always_inline]] void add_tile(double* corner, const double* left, const double* right, unsigned channels) {
    Sums tile(corner, group_columns);
    const auto add_quads = [&](auto present) {
      for (int quad = 0; quad < panel_rows / quad_rows; ++quad) {
        if (quad % quads_between_lookaheads == 0) lookahead_.advance();
        IDEM_UNROLL
        for (int k = 0; k < Channels * quad_rows; ++k) {
          const int place = k / quad_rows * channel_elements + (quad * quad_rows + k % quad_rows) * slab_columns;
          if ((present >> k / quad_rows & 1) != 0) tile.add(left + place, right + place, slab_elements);
        }
      }
    };
    using All = std::integral_constant<unsigned, (1U << Channels) - 1>;
    channels == All::value ? add_quads(All{}) : add_quads(channels);
    tile.store(corner, group_columns);
  }

  const Plan& plan_;
  const Pass<Scalar>& pass_;
  Patch patch_;
  Lookahead lookahead_;
  double *weighed_, *weights_, *right_, *left_;
};

std::vector<Patch> patches_of(const Plan& plan, int span) {
  std::vector<Patch> patches;
  for (int right = 0; right < plan.groups; right += span) {
    for (int left = right; left < plan.groups; left += span) {
      const Patch patch{right, min(right + span, plan.groups), left, min(left + span, plan.groups)};
      // A rectangle's cells have low right groups and high left ones.
      if (plan.cell(patch.end_left - 1, right) >= 0 || plan.cell(left, right) >= 0) patches.push_back(patch);
    }
  }
  return patches;
}

}  // namespace

std::vector<Patch> cut_into_patches(const Plan& plan, int starts, int threads) {
  int span = widest_patch;
  while (!plan.is_narrow && span > tile_groups && starts * std::ssize(patches_of(plan, span)) < 4 * (threads - 1))
    span /= 2;
  return patches_of(plan, span);
}

std::size_t host_scratch_bytes(const Plan& plan) {
  return lookahead_bytes +
         sizeof(double) * (weight_elements + (1 + min(plan.groups, 2 * widest_patch)) * group_elements);
}

template <class Scalar>
void run_host_task(const Plan& plan, const Pass<Scalar>& pass, const Patch& patch, int start, char* scratch) {
  with_channels(plan.channels, [&](auto channels) {
    HostTask<Scalar, decltype(channels)::value>(plan, pass, patch, scratch).run(start);
  });
}

template void run_host_task(const Plan&, const Pass<float>&, const Patch&, int, char*);
template void run_host_task(const Plan&, const Pass<double>&, const Patch&, int, char*);

}  // namespace idem::detail::gram
