#include "spectrum/plan.hpp"

#include "core/workers.hpp"
#include "spectrum/fft.hpp"

#include <algorithm>

namespace idem::detail::spectrum {
namespace {

/// Of the lengths 2^a·m that are at least `least`, the fastest.
std::int64_t fastest_length(std::int64_t least, bool on_host) {
  std::int64_t best = 0;
  for (std::int64_t length : {1, 3, 5, 9, 25, 27}) {
    while (length < least) length *= 2;
    if (best == 0 || fft_cost(length, on_host) < fft_cost(best, on_host)) best = length;
  }
  return best;
}

Grid choose_grid(std::int64_t rows, const Machine& machine) {
  if (is_smooth(rows)) return {rows, rows, fft_pitch(rows, machine.on_host), 0, machine.block_rows};
  // On σ points for each row, aliasing falls as exp(−π·taps·√(σ² − σ)). A coarser grid would magnify the FFT's
  // rounding.
  const bool is_float = machine.scalar_bytes == 4;
  const std::int64_t points = fastest_length(divide_up(rows * (is_float ? 16 : 19), 10), machine.on_host);
  const double sigma = static_cast<double>(points) / static_cast<double>(rows);
  const auto taps = static_cast<int>(std::ceil((is_float ? 18.4 : 38.5) / (M_PI * std::sqrt(sigma * sigma - sigma))));
  const auto block_points = static_cast<int>((machine.block_rows - taps) * points / rows / warp_lanes * warp_lanes);
  return {rows, points, fft_pitch(points, machine.on_host), taps, block_points};
}

/// As many of `lines` as make whole runs, or failing that whole groups.
std::int64_t whole_runs(std::int64_t lines) {
  const std::int64_t unit = lines >= run_lines ? run_lines : min<std::int64_t>(lines, group_lines);
  return lines / unit * unit;
}

class Planner {
 public:
  Planner(const HostPattern& pattern, const Machine& machine)
      : pattern_(pattern),
        machine_(machine),
        number_bytes_(2 * machine.scalar_bytes),
        dense_pair_bytes_(fft_pitch(pattern.columns, machine.on_host) * number_bytes_ *
                          fft_workspace_factor(pattern.columns, machine.on_host)),
        fft_entries_(is_smooth(pattern.columns) ? 40 : 200) {
    plan_.grid = choose_grid(pattern.rows, machine);
    plan_.frequencies = pattern.columns / 2 + 1;
    line_bytes_ = plan_.grid.pitch * number_bytes_;
    for (std::int64_t row = 0; row < pattern.rows; ++row) {
      if (pattern.length(row) > copy_entries + fft_entries_) long_rows_.push_back(row);
    }
    std::ranges::stable_sort(long_rows_, std::greater{}, [&](std::int64_t row) { return pattern.length(row); });
  }

  Plan plan(std::int64_t room) && {
    // Two buffers hold a tile and the FFT's workspace, and dense rows may take as much as both.
    const std::int64_t ample = 4 * max(line_bytes_ * min<std::int64_t>(group_lines, plan_.frequencies),
                                       long_rows_.empty() ? 0 : dense_pair_bytes_);
    if (room == 0) room = max(ample, std::int64_t{256} << 20);
    require(room >= 2 * line_bytes_, "idem::PatternSpectrum: workspace_bytes is ", room, ", and ", pattern_.rows,
            " rows need at least ", 2 * line_bytes_);
    const std::int64_t table_bytes = pattern_.columns * (1 + group_lines / 2) * number_bytes_;
    plan_.tabulates_roots = machine_.on_host && 2 * table_bytes <= room - ample;
    if (plan_.tabulates_roots) room -= table_bytes;
    if (room >= 4 * max(line_bytes_, dense_pair_bytes_)) room -= choose_dense_rows(room / 2);
    choose_tiles(room / 2);
    fill_slots();
    return std::move(plan_);
  }

 private:
  /// Keeping and reading a dense row's transform costs as much as this many entries.
  static constexpr std::int64_t copy_entries = 16;

  /// Takes the longest rows for as long as that pays: each needs an FFT for each band. Returns the bytes used.
  std::int64_t choose_dense_rows(std::int64_t room) {
    std::int64_t entries = 0, best_saving = 0, best_count = 0;
    for (std::int64_t count = 1; count <= std::ssize(long_rows_); ++count) {
      const std::int64_t fitting = room / (count * number_bytes_);
      if (fitting < min<std::int64_t>(run_lines, plan_.frequencies)) break;
      const std::int64_t band = fitting >= plan_.frequencies ? plan_.frequencies : whole_runs(fitting);
      entries += pattern_.length(long_rows_[count - 1]);
      const std::int64_t saving = entries - count * (copy_entries + fft_entries_ * divide_up(plan_.frequencies, band));
      if (saving <= best_saving) continue;
      best_saving = saving;
      best_count = count;
      plan_.band_lines = band;
    }
    plan_.dense_rows.assign(long_rows_.begin(), long_rows_.begin() + best_count);
    std::ranges::sort(plan_.dense_rows);
    return best_count * plan_.band_lines * number_bytes_;
  }

  void choose_tiles(std::int64_t buffer_bytes) {
    const std::int64_t all = plan_.frequencies, band = plan_.dense_rows.empty() ? all : plan_.band_lines;
    // Kernels index a tile in 32 bits.
    const std::int64_t fitting = min(buffer_bytes / line_bytes_, INT32_MAX / plan_.grid.pitch);
    std::int64_t lines = fitting >= band ? band : whole_runs(fitting);
    if (machine_.on_host) {
      // A CPU's tile should stay in cache, and have some lines for each thread.
      buffer_bytes = min(buffer_bytes, (std::int64_t{1} << 19) * machine_.threads);
      const auto wanted = max<std::int64_t>(buffer_bytes / line_bytes_, 4 * machine_.threads);
      lines = min(lines, divide_up(wanted, run_lines) * run_lines);
    }
    if (lines < band && lines >= run_lines)
      lines = divide_up(divide_up(band, divide_up(band, lines)), run_lines) * run_lines;
    plan_.tile_lines = lines;
    if (band < all) plan_.band_lines = band / lines * lines;
    const std::int64_t pairs = divide_up(std::ssize(plan_.dense_rows), 2);
    const std::int64_t batches =
        divide_up(pairs, max(max(buffer_bytes, lines * line_bytes_) / dense_pair_bytes_, std::int64_t{1}));
    plan_.dense_batch = pairs == 0 ? 0 : divide_up(pairs, batches);
  }

  Slot slot_for(std::int64_t row, std::int64_t place) const {
    const auto dense = std::ranges::lower_bound(plan_.dense_rows, row);
    const auto short_place = static_cast<std::int16_t>(place);
    if (dense != plan_.dense_rows.end() && *dense == row)
      return {dense - plan_.dense_rows.begin(), 0, short_place, true};
    return {pattern_.offsets[row], static_cast<std::int32_t>(pattern_.length(row)), short_place, false};
  }

  void fill_slots() {
    const Grid& grid = plan_.grid;
    plan_.slots.reserve(grid.blocks() * machine_.block_rows);
    for (std::int64_t point = 0; point < grid.points; point += grid.block_points) {
      const std::int64_t first = grid.first_row(point);
      const std::int64_t last = grid.first_row(min(point + grid.block_points, grid.points) - 1) + max(grid.taps, 1);
      for (std::int64_t row = first; row < last; ++row)
        plan_.slots.push_back(slot_for((row + grid.rows) % grid.rows, row - first));
      std::ranges::stable_sort(plan_.slots.end() - (last - first), plan_.slots.end(), std::greater{}, &Slot::length);
      plan_.slots.insert(plan_.slots.end(), machine_.block_rows - (last - first), Slot{0, 0, -1, false});
    }
  }

  const HostPattern& pattern_;
  Machine machine_;
  std::int64_t number_bytes_, dense_pair_bytes_, line_bytes_ = 0;
  /// An FFT of one row costs as much as this many entries.
  std::int64_t fft_entries_;
  std::vector<std::int64_t> long_rows_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const HostPattern& pattern, const Machine& machine, std::int64_t workspace_bytes) {
  return Planner(pattern, machine).plan(workspace_bytes);
}

}  // namespace idem::detail::spectrum
