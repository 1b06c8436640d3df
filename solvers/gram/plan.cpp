#include "gram/plan.hpp"

#include <algorithm>
#include <bit>

#include <numeric>

namespace idem::detail::gram {
namespace {

/// Gives each pair of groups to one of the two, so that group g gets `shares[g]` pairs, that with itself included.
/// Returns each group's partners. This is Landau's construction of a tournament from its scores.
std::vector<std::vector<int>> share_pairs(std::vector<int> shares) {
  std::vector<std::vector<int>> partners(shares.size());
  std::vector<int> open(shares.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    std::ranges::sort(open, [&](int a, int b) { return std::pair(shares[a], a) < std::pair(shares[b], b); });
    const int least = open.front();
    for (int rank = 0; rank < std::ssize(open); ++rank) {
      const bool keeps = rank < shares[least];
      partners[keeps ? least : open[rank]].push_back(keeps ? open[rank] : least);
      if (!keeps) --shares[open[rank]];
    }
    open.erase(open.begin());
  }
  return partners;
}

int divide_up(int count, int group) { return (count + group - 1) / group; }

}  // namespace

Plan::Plan(int model_channels, std::span<const BlockShape> blocks, std::optional<std::array<int, 2>> rectangle)
    : channels(static_cast<int>(std::bit_ceil(static_cast<unsigned>(model_channels)))),
      panel_rows(chain_length / channels),
      first_column(blocks.size(), -1) {
  std::vector<int> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  if (rectangle) {
    const auto [a, b] = *rectangle;
    // Either way round, the same block is on the right, so that (b, a) is exactly the transpose of (a, b).
    const bool a_is_right = std::pair(blocks[a].width, b) > std::pair(blocks[b].width, a);
    order = {a_is_right ? a : b, a_is_right ? b : a};
    if (a == b) order.pop_back();
  }
  const bool is_symmetric = !rectangle || order.size() == 1;
  place_columns(blocks, order, !is_symmetric);

  is_narrow = is_symmetric && groups <= narrow_groups;
  const int right_end = is_symmetric ? groups : first_column[order[1]] / group_columns;
  const int span = is_narrow ? narrow_groups : tile_groups;
  for (int right = 0; right < right_end; right += span) {
    for (int left = is_symmetric ? right + span : right_end; left < groups; left += span)
      add_rectangle(right, std::min(span, right_end - right), left, std::min(span, groups - left));
  }
  for (int right = 0; is_symmetric && right < groups; right += span)
    add_triangle(right, std::min(span, groups - right));
  choose_lanes();
}

void Plan::place_columns(std::span<const BlockShape> blocks, std::span<const int> order, bool apart) {
  int column = 0;
  for (const int block : order) {
    first_column[block] = column = apart ? groups * group_columns : column;
    for (std::int64_t j = 0; j < blocks[block].width; ++j, ++column) {
      groups = column / group_columns + 1;
      group_channels.resize(groups);
      group_widths.resize(groups);
      ++group_widths.back();
      group_channels.back() |= blocks[block].channels;
    }
  }
  cell_numbers.assign(static_cast<std::size_t>(groups) * groups, -1);
}

Tile& Plan::add_tile(int first_right, int rights, int first_left, int lefts) {
  Tile& tile = tiles.emplace_back(Tile{first_right, rights, first_left, lefts, {}, {}, false});
  std::copy_n(&group_channels[first_right], rights, tile.channels);
  std::copy_n(&group_channels[first_left], lefts, tile.channels + rights);
  // Each warp copies one of the right groups.
  warps = std::max(warps, rights);
  return tile;
}

void Plan::add_strip(Tile& tile, int number, int right, std::span<const int> lefts) {
  Strip& strip = tile.strips[number] = {static_cast<int>(lefts.size()), cells, static_cast<std::uint8_t>(right), {}};
  for (int n = 0; n < strip.cells; ++n) {
    strip.left[n] = static_cast<std::uint8_t>(tile.lefts > 0 ? tile.rights + lefts[n] : lefts[n]);
    cell_numbers[static_cast<std::size_t>(tile.first_left + lefts[n]) * groups + tile.first_right + right] = cells++;
  }
  warps = std::max(warps, number + 1);
  tile_cells = std::max(tile_cells, cells - tile.strips[0].first_cell);
}

void Plan::add_rectangle(int first_right, int rights, int first_left, int lefts) {
  Tile& tile = add_tile(first_right, rights, first_left, lefts);
  constexpr std::array<int, tile_groups> in_order{0, 1, 2, 3};
  for (int right = 0; right < rights; ++right) add_strip(tile, right, right, std::span(in_order).first(lefts));
  tile.is_full = std::count(tile.channels, std::end(tile.channels), (1 << channels) - 1) == 2 * tile_groups;
}

/// Either group of a pair can be its right one. That freedom makes the strips equally long.
void Plan::add_triangle(int first, int size) {
  const int pairs = size * (size + 1) / 2, teams = divide_up(pairs, narrow_strips * narrow_strip_cells);
  const int length = size <= 5 ? divide_up(pairs, size) : divide_up(pairs, teams * narrow_strips);
  const int strips = divide_up(pairs, length), team_strips = divide_up(strips, teams);
  const auto length_of = [&](int strip) { return std::min(length, pairs - strip * length); };
  std::vector<int> shares(size);
  for (int strip = 0; strip < strips; ++strip) shares[strip % size] += length_of(strip);
  const auto partners = share_pairs(shares);
  for (int strip = 0; strip < strips; ++strip) {
    if (strip % team_strips == 0) add_tile(first, size, first, 0);
    add_strip(tiles.back(), strip % team_strips, strip % size,
              std::span(partners[strip % size]).subspan(strip / size * length, length_of(strip)));
  }
}

/// Fills whole waves of a GPU with 132 multiprocessors. That is the same on every machine, because it fixes the bits.
void Plan::choose_lanes() {
  if (tiles.empty()) return;
  const auto count = static_cast<int>(tiles.size());
  const int wave = 132 * resident_teams();
  // A wide model's tiles differ in their work, and several waves even that out.
  const int most_teams = is_narrow ? wave : 3 * wave;
  const auto fill = [&](int candidate) { return static_cast<double>(candidate) / divide_up(candidate * count, wave); };
  for (int candidate = 2; candidate * count <= most_teams; ++candidate) {
    if (fill(candidate) >= fill(lanes)) lanes = candidate;
  }
}

}  // namespace idem::detail::gram
