// A vector of which each rank holds one run, and the way its tiles' sums come together. Up to 2^26 entries they are
// added as one process adds them. A longer vector keeps that length's tiles, so that every GPU still has many, and
// their sums are added order-free, so that a rank sends 40 bytes however many there are.
#pragma once

#include "ranks/arrival.hpp"
#include "reduce/tile_sum.hpp"

namespace idem::detail {

/// Tiles that follow each other from `origin`, cut off at `first` and `last`.
struct TileRun {
  std::int64_t origin, tile_size, first, last;

  std::int64_t tiles() const { return divide_up(last - origin, tile_size); }
};

class Partition {
 public:
  static constexpr std::int64_t longest_in_order = 1 << 26;
  /// Beyond this the integer sums of a singular region could overflow.
  static constexpr std::int64_t most_entries = std::int64_t{1} << 33;

  /// What to sum, and where to leave each tile's sums, or the lanes of one that is cut.
  struct Tiles {
    TileRun run;
    double* sums;
    std::int64_t stride;
    const double* taken_over;
    double* handed_on;
  };

  /// `local` is where this rank's entries stand in its arrays. Null where one process can finish its sums by itself.
  template <class Exec>
  static std::shared_ptr<const Partition> of(const Ranks& ranks, Range local) {
    if (ranks.size() == 1 && local.size() <= longest_in_order) return nullptr;
    const auto partition = std::make_shared<Partition>(ranks, local);
    const auto memory = allocate_pinned<double, Exec>("idem::sweep::shared_sums", partition->doubles());
    partition->memory_ = std::shared_ptr<double>(memory.data(), [memory](double*) {});
    return partition;
  }

  Partition(const Ranks& ranks, Range local);

  const Ranks& ranks() const { return ranks_; }

  /// Leaves `count` totals on every rank. `launch` queues a kernel, and `wait` waits for those queued.
  void add_up(int count, const Arrival& arrival, const std::function<void(const Tiles&)>& launch,
              const std::function<void()>& wait, double* totals) const;

 private:
  static constexpr int lane_doubles = most_fused_sums * team_lanes;

  std::int64_t doubles() const { return 2 * lane_doubles + most_fused_sums * tiles_.size(); }
  void join(int count, double* sums, double* totals) const;

  Ranks ranks_;
  /// In the whole vector.
  Range own_{};
  /// From an index of the whole vector to a local one.
  std::int64_t shift_ = 0;
  std::int64_t total_ = 0, tile_size_ = 0;
  /// Those with room for their sums here.
  Range tiles_{};
  std::shared_ptr<double> memory_;
};

}  // namespace idem::detail
