#include "reduce/partition.hpp"

#include <idem/detail/error.hpp>

#include "ranks/relay.hpp"

#include <algorithm>

namespace idem::detail {

Partition::Partition(const Ranks& ranks, Range local) : ranks_(ranks) {
  const std::vector<std::int64_t> starts = starts_of(ranks, local.size());
  own_ = {starts[ranks.rank()], starts[ranks.rank() + 1]};
  shift_ = local.first - own_.first;
  total_ = starts.back();
  require(total_ <= most_entries, "idem: the operator has ", total_, " rows; the limit is 2^33");
  const Tiling tiling(min(total_, +longest_in_order));
  tile_size_ = tiling.tile_size;
  tiles_ = total_ <= longest_in_order ? Range{0, tiling.tiles()}
                                      : Range{own_.first / tile_size_, divide_up(own_.last, tile_size_)};
}

void Partition::add_up(int count, const Arrival& arrival, const std::function<void(const Tiles&)>& launch,
                       const std::function<void()>& wait, double* totals) const {
  double* const in = memory_.get();
  double* const out = in + lane_doubles;
  double* const sums = out + lane_doubles;
  std::fill_n(sums, count * tiles_.size(), 0.0);
  const auto add = [&](Range part, const double* taken_over, double* handed_on) {
    const std::int64_t tile = part.first / tile_size_;
    launch({{tile * tile_size_ + shift_, tile_size_, part.first + shift_, part.last + shift_},
            sums + (tile - tiles_.first),
            tiles_.size(),
            taken_over,
            handed_on});
  };

  const Relay relay(own_, total_, tile_size_);
  arrival.overlap({relay.body().first + shift_, relay.body().last + shift_}, tile_size_,
                  [&](Range part) { add({part.first - shift_, part.last - shift_}, nullptr, nullptr); });
  if (relay.tail().size() > 0) add(relay.tail(), nullptr, out);
  relay.finish(
      [&](bool sends, bool receives) {
        if (sends) wait();
        pass_along(ranks_, sends ? out : nullptr, receives ? in : nullptr, sizeof(double) * count * team_lanes);
      },
      [&] { add(relay.head(), in, relay.passes_through() ? out : nullptr); });
  wait();
  join(count, sums, totals);
}

void Partition::join(int count, double* sums, double* totals) const {
  const std::int64_t tiles = tiles_.size();
  if (total_ <= longest_in_order) {
    // One rank has each tile's sums and the others have zeros, so adding their bits copies them.
    ranks_.transport().add(reinterpret_cast<std::int64_t*>(sums), count * tiles);
    for (int k = 0; k < count; ++k) totals[k] = sum_of_tiles<1>(HostTeam{0}, sums + k * tiles, tiles)[0];
    return;
  }
  OrderFreeAccumulator<double> own[most_fused_sums];
  for (std::int64_t n = 0; n < count * tiles; ++n) own[n / tiles] += sums[n];
  if (ranks_.size() > 1) ranks_.transport().add(own, count);
  for (int k = 0; k < count; ++k) totals[k] = own[k].value();
}

}  // namespace idem::detail
