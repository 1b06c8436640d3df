// The memory of the dense matrices that are in progress, beside the Workspace that receives their results.
#pragma once

#include <idem/detail/householder.hpp>

#include "eigen/workspace.hpp"

#include <utility>

namespace idem::detail::eigen {

// Each of these decides the order of some sum, so they depend on n alone.
inline constexpr int largest_direct_order = 8, largest_small_order = 128;
/// Reflectors between updates of the trailing matrix.
inline constexpr int panel_width = 16;
/// A tile of the product with a vector. It has four strips, and a strip has four blocks of 32 rows.
inline constexpr int tile_height = 128, tile_width = 64, strip_width = 16;

template <class Scalar>
class DenseWorkspace {
 public:
  Scalar* memory = nullptr;
  int n, pitch;
  /// Reflectors that are applied to the eigenvectors at once.
  int block_width;

  /// `spill_elements` stand in for scratch memory, on a GPU that has too little.
  DenseWorkspace(int order, bool vectors, int spill_elements)
      : n(order), pitch(pitch_for(is_blocked() ? divide_up(n, 32) * 32 : n)), block_width(n > 1024 ? 128 : 64) {
    std::int64_t used = std::int64_t{pitch} * (is_blocked() ? padded_columns() : n);
    const auto take = [&](bool is_needed, std::int64_t count) {
      return std::exchange(used, used + (is_needed ? divide_up<std::int64_t>(count, 16) * 16 : 0));
    };
    vectors_ = take(true, 4 * pitch);
    second_ = take(vectors, std::int64_t{pitch} * n);
    panel_ = take(is_blocked(), tile_width * pitch);
    row_sums_ = take(is_blocked(), std::int64_t{tiles_across()} * pitch);
    column_sums_ = take(is_blocked(), std::int64_t{tiles_down()} * (tiles_across() + 1) * tile_width);
    tile_sums_ = take(is_blocked(), std::int64_t{tiles_down()} * (tiles_across() + 1));
    blocks_ = take(is_blocked() && vectors, std::int64_t{2} * block_width * block_width * blocks());
    spill_ = take(true, spill_elements);
    slot_elements_ = used;
  }

  std::int64_t slot_bytes() const { return slot_elements_ * sizeof(Scalar); }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t slot_elements() const { return slot_elements_; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_blocked() const { return n > largest_small_order; }
  KOKKOS_FORCEINLINE_FUNCTION int padded_columns() const { return divide_up(n, strip_width) * strip_width; }
  KOKKOS_FORCEINLINE_FUNCTION int tiles_down() const { return divide_up(n, tile_height); }
  KOKKOS_FORCEINLINE_FUNCTION int tiles_across() const { return divide_up(n, tile_width); }
  KOKKOS_FORCEINLINE_FUNCTION int blocks() const { return divide_up(n, block_width); }

  /// A blocked matrix is L + Lᵀ, and this is L: zero above its halved diagonal and in its padding. Its columns become
  /// the reflectors. A small matrix leaves Qᵀ here.
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> a(std::int64_t slot) const { return {at(slot, 0), pitch}; }
  /// For a small matrix, the tridiagonal's eigenvectors. For a blocked one, the reflectors times their block's T.
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> second(std::int64_t slot) const { return {at(slot, second_), pitch}; }

  KOKKOS_FORCEINLINE_FUNCTION Scalar* diagonal(std::int64_t slot) const { return at(slot, vectors_); }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* off_diagonal(std::int64_t slot) const { return diagonal(slot) + pitch; }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* tau(std::int64_t slot) const { return diagonal(slot) + 2 * pitch; }
  /// Each column's entry below the diagonal, before it is reflected.
  KOKKOS_FORCEINLINE_FUNCTION Scalar* alpha(std::int64_t slot) const { return diagonal(slot) + 3 * pitch; }

  /// Four strips: V, W, V again, and the next column x from its second entry below the diagonal. So [V W] and [W V] are
  /// both contiguous, and a product with x takes them as one more tile.
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> panel(std::int64_t slot) const { return {at(slot, panel_), pitch}; }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* x(std::int64_t slot) const { return panel(slot)[3 * panel_width]; }

  // The tiles' shares of L·x, by column of tiles; of Lᵀ·x, by row of tiles; and of xᵀL·x.
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> row_sums(std::int64_t slot) const { return {at(slot, row_sums_), pitch}; }
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> column_sums(std::int64_t slot) const {
    return {at(slot, column_sums_), (tiles_across() + 1) * tile_width};
  }
  KOKKOS_FORCEINLINE_FUNCTION Scalar* tile_sums(std::int64_t slot) const { return at(slot, tile_sums_); }

  /// Two strips of `block_width` rows across the matrix, for the back-transformation.
  KOKKOS_FORCEINLINE_FUNCTION Panel<Scalar> band(std::int64_t slot, int which) const {
    return {at(slot, blocks_ + std::int64_t{which} * block_width * block_width * blocks()), block_width};
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar* spill(std::int64_t slot) const { return at(slot, spill_); }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Scalar* at(std::int64_t slot, std::int64_t offset) const {
    return memory + slot * slot_elements_ + offset;
  }

  std::int64_t vectors_, second_, panel_, row_sums_, column_sums_, tile_sums_, blocks_, spill_, slot_elements_;
};

template <class Scalar>
struct SubtractFrom {
  Panel<Scalar> a;
  /// Whether `a` is a triangle with a halved diagonal.
  bool is_triangle;

  KOKKOS_FORCEINLINE_FUNCTION Scalar adjust(int i, int j, Scalar sum) const {
    const Scalar share = !is_triangle || i > j ? 1 : i == j ? Scalar{0.5} : 0;
    return fma(-share, sum, a[j][i]);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, Scalar entry) const { a[j][i] = entry; }
};

}  // namespace idem::detail::eigen
