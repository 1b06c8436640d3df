// The order of a Gram matrix's sums. It follows from the model's shape alone.
//
// Columns form groups of 16, and two groups meet in a cell; of a cell and its mirror image only one is computed. Rows
// form panels, and a panel gives each output one chain of 256 fma: by quads of rows, then channels, then rows. Panel q
// joins the compensated sum of lane q mod `lanes`, and the lanes are added up at the end of a section.
// The sections are added order-free, so ranks can work on different ones at once.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace idem::detail::gram {

inline constexpr int group_columns = 16, quad_rows = 4, chain_length = 256, most_channels = 8;
/// A GPU team's tile is this many groups on a side. But a narrow model is not cut: each of its teams reads all groups,
/// and has more warps with fewer cells.
inline constexpr int tile_groups = 4, narrow_groups = 11, narrow_strips = 12, narrow_strip_cells = 3;

struct BlockShape {
  std::int64_t width;
  /// A bit for each channel that is present.
  unsigned channels;
  bool operator==(const BlockShape&) const = default;
};

/// A warp's cells, which share the right group. The weights are applied to that. Groups are counted within the tile.
struct Strip {
  int cells, first_cell;
  std::uint8_t right, left[tile_groups];
};

/// The tile's groups are its right ones and then its left ones, which a tile on the diagonal does not have.
struct Tile {
  int first_right, rights, first_left, lefts;
  std::uint8_t channels[narrow_groups];
  Strip strips[narrow_strips];
  /// It is off the diagonal, and has every cell and every channel.
  bool is_full;
};

struct Plan {
  /// All pairs of columns, or with `rectangle` those of its first block with its second.
  Plan(int model_channels, std::span<const BlockShape> blocks, std::optional<std::array<int, 2>> rectangle);

  /// Rounded up to a power of two.
  int channels;
  int panel_rows;
  /// Where each block's columns start, or -1 for a block that takes no part.
  std::vector<int> first_column;
  bool is_narrow = false;
  int groups = 0, cells = 0, lanes = 1;
  /// The most in a tile.
  int tile_cells = 0, warps = 0;
  /// The channels in which each group has a column.
  std::vector<std::uint8_t> group_channels;
  /// The columns of each group that are not padding.
  std::vector<int> group_widths;
  /// For left · `groups` + right, or -1.
  std::vector<int> cell_numbers;
  std::vector<Tile> tiles;

  /// The teams that a multiprocessor holds at once.
  int resident_teams() const { return is_narrow ? narrow_strips / warps : 2; }
  /// Long enough that ending one costs a GPU little: a millisecond of work, or several.
  std::int64_t section_rows() const { return std::int64_t{is_narrow ? 64 : 256} * lanes * panel_rows; }
  int columns() const { return groups * group_columns; }
  int cell(int left, int right) const { return cell_numbers[static_cast<std::size_t>(left) * groups + right]; }

 private:
  void place_columns(std::span<const BlockShape> blocks, std::span<const int> order, bool apart);
  Tile& add_tile(int first_right, int rights, int first_left, int lefts);
  void add_strip(Tile& tile, int number, int right, std::span<const int> lefts);
  void add_rectangle(int first_right, int rights, int first_left, int lefts);
  void add_triangle(int first, int size);
  void choose_lanes();
};

}  // namespace idem::detail::gram
