// The second launch for a column of the blocked reduction: the reflector, its column of W, and the next x.
#pragma once

#include "eigen/multiply_tile.hpp"

namespace idem::detail::eigen {

/// Every crew works out the scalars for itself, and then takes one tile's height of rows.
template <class Scalar>
struct FinishColumn : ColumnStep<Scalar> {
  using ColumnStep<Scalar>::dense;
  using ColumnStep<Scalar>::k;
  static constexpr int most_warps = 4, resident_teams = sizeof(Scalar) == 8 ? 6 : 8, threads = tile_height;

  struct Scratch {
    /// Vᵀx and Wᵀx, then xᵀx and row k + 1 of A·x. And row k + 1 of V and W.
    Scalar dots[2 * panel_width + 2], next_row[2 * panel_width], quadratic[threads];
  };

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, char* memory) const {
    using Real = RowsOf<AnyCrew, Scalar>;
    constexpr int width = width_of<Real, Scalar>;
    const unsigned item = static_cast<unsigned>(index) / this->down();
    const std::int64_t slot = this->first_slot + item;
    const int down = this->top() + static_cast<int>(index - item * this->down()), next = k + 1;
    auto& scratch = *reinterpret_cast<Scratch*>(memory);
    const int parts = gather(crew, slot, scratch);

    // With c as column k + 1 of B, and g as B·x.
    const Scalar *const v_dots = scratch.dots, *const w_dots = v_dots + panel_width;
    const Scalar *const v_next = scratch.next_row, *const w_next = v_next + panel_width;
    const Reflector<Scalar> reflector(dense.alpha(slot)[k], scratch.dots[2 * panel_width]);
    const auto dot = [&](const Scalar* a, const Scalar* b) { return short_dot(a, b, 0, this->pending()); };
    const Scalar c_next = 2 * (dense.a(slot)[next][next] - dot(v_next, w_next));
    const Scalar g_next = scratch.dots[2 * panel_width + 1] - (dot(v_next, w_dots) + dot(w_next, v_dots));
    const auto half_xax = short_sum<Scalar>(0, parts, [&](int i, Scalar sum) { return sum + scratch.quadratic[i]; });
    const Scalar vbv = fma(2 * reflector.scale, fma(reflector.scale, half_xax - dot(v_dots, w_dots), g_next), c_next);
    const Scalar gamma = reflector.tau * reflector.tau / 2 * vbv;
    const Scalar own_w = fma(reflector.tau, fma(reflector.scale, g_next, c_next), -gamma);

    const Panel<Scalar> panel = dense.panel(slot);
    share_out(crew, (min(tile_height, dense.n - down * tile_height) + width - 1) / width, [&](int job) {
      const int i = down * tile_height + job * width;
      if (i + width <= next) return;
      Real c = load<Real>(dense.a(slot)[next] + i), g = product_rows<Real>(slot, i);
      IDEM_DEVICE_UNROLL(4)
      for (int l = 0; l < this->pending(); ++l) {
        const Real v = -load<Real>(panel[l] + i), w = -load<Real>(panel[panel_width + l] + i);
        c = fma(v, broadcast<Real>(w_next[l]), fma(w, broadcast<Real>(v_next[l]), c));
        g = fma(v, broadcast<Real>(w_dots[l]), fma(w, broadcast<Real>(v_dots[l]), g));
      }
      const Real row = generate<Real>([&](int lane) { return static_cast<Scalar>(i + lane - next); });
      const Real v = row == 0 ? broadcast<Real>(Scalar{1}) : load<Real>(dense.x(slot) + i) * reflector.scale;
      const Real y = reflector.tau * fma(broadcast<Real>(reflector.scale), g, c);
      const Real w = row > 0 ? fma(broadcast<Real>(-gamma), v, y) : row == 0 ? broadcast<Real>(own_w) : Real{};
      const Real x = fma(broadcast<Real>(-own_w), v, c - w);
      store(dense.a(slot)[k] + i, v);
      store(panel[this->pending()] + i, v);
      store(panel[panel_width + this->pending()] + i, w);
      store(panel[2 * panel_width + this->pending()] + i, v);
      store(dense.x(slot) + i, row > 1 ? x : Real{});
      if (i <= next + 1 && next + 1 < i + width) dense.alpha(slot)[next] = lane_of(x, next + 1 - i);
    });
    if (crew.rank != 0 || down != this->top()) return;
    dense.a(slot)[k][k] = 0;
    dense.diagonal(slot)[next] = c_next - 2 * own_w;
    dense.off_diagonal(slot)[k] = reflector.beta;
    dense.tau(slot)[k] = reflector.tau;
  }

 private:
  /// Adds up the tiles' shares of the scalars, and returns how many parts of xᵀL·x are left to add.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION int gather(const AnyCrew& crew, std::int64_t slot, Scratch& scratch) const {
    const int tiles = this->down() * this->across(), parts = min(tiles, threads),
              in_panel = dense.tiles_across() * tile_width;
    share_out(crew, 4 * panel_width + 2, [&](int job) {
      if (job < 2 * panel_width) {
        if (job % panel_width < this->pending()) scratch.next_row[job] = dense.panel(slot)[job][this->next()];
        return;
      }
      const int which = job - 2 * panel_width;
      const int column = which < 2 * panel_width    ? in_panel + which
                         : which == 2 * panel_width ? in_panel + 3 * panel_width
                                                    : this->next();
      scratch.dots[which] = short_sum<Scalar>(this->top(), dense.tiles_down(), [&](int down, Scalar sum) {
        return sum + dense.column_sums(slot)[down][column];
      });
    });
    share_out(crew, parts, [&](int part) {
      scratch.quadratic[part] = short_sum<Scalar>(0, divide_up(tiles - part, threads), [&](int round, Scalar sum) {
        return sum + dense.tile_sums(slot)[round * threads + part];
      });
    });
    crew.barrier();
    return parts;
  }

  /// Rows of A·x from `i` on.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real product_rows(std::int64_t slot, int i) const {
    const auto total = [&](Panel<Scalar> parts, int first, int last) {
      return short_sum<Real>(first, last, [&](int part, Real sum) { return sum + load<Real>(parts[part] + i); });
    };
    return total(dense.row_sums(slot), this->left(), i / tile_width + 1) +
           total(dense.column_sums(slot), i / tile_height, dense.tiles_down());
  }
};

}  // namespace idem::detail::eigen
