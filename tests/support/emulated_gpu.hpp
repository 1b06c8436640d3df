// Runs a kernel for teams of warps on the CPU, with a thread for each lane.
#pragma once

#include "core/workers.hpp"

#include <algorithm>
#include <barrier>
#include <bit>
#include <deque>
#include <thread>
#include <vector>

namespace idem::test {

struct EmulatedMember {
  int rank, size;
  std::barrier<>* meeting;
  /// A word for each lane, and a barrier for each group of lanes, numbered like the nodes of a heap.
  std::uint32_t* words;
  std::deque<std::barrier<>>* groups;

  int team_rank() const { return rank; }
  int team_size() const { return size; }
  void team_barrier() const { meeting->arrive_and_wait(); }

  void warp_barrier() const { word_from(0, 0, detail::warp_lanes); }

  std::uint32_t word_from(std::uint32_t word, int source, int lanes) const {
    std::barrier<>& group = (*groups)[rank / detail::warp_lanes * detail::warp_lanes +
                                      (detail::warp_lanes + rank % detail::warp_lanes) / lanes];
    words[rank] = word;
    group.arrive_and_wait();
    word = words[rank / lanes * lanes + source];
    group.arrive_and_wait();
    return word;
  }
};

template <class Kernel>
void emulate(const detail::League& league, const Kernel& kernel) {
  const int size = league.warps * detail::warp_lanes;
  std::vector<char> scratch(league.scratch_bytes);
  std::barrier<> meeting(size);
  std::vector<std::uint32_t> words(size);
  std::deque<std::barrier<>> groups;
  for (int node = 0; node < size; ++node)
    groups.emplace_back(detail::warp_lanes /
                        std::bit_floor(std::max(1U, static_cast<unsigned>(node % detail::warp_lanes))));
  std::vector<std::jthread> lanes;
  lanes.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    lanes.emplace_back([&, rank] {
      for (std::int64_t team = 0; team < league.teams; ++team) {
        // Whatever reads scratch memory that it has not written gets a NaN.
        if (rank == 0) std::ranges::fill(scratch, '\xFF');
        meeting.arrive_and_wait();
        kernel(detail::WarpTeam<EmulatedMember>{team, {rank, size, &meeting, words.data(), &groups}, scratch.data()});
        meeting.arrive_and_wait();
      }
    });
  }
}

}  // namespace idem::test
