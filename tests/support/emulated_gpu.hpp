// Runs a kernel for teams of warps on the CPU, with a thread for each lane.
#pragma once

#include "core/workers.hpp"

#include <barrier>
#include <thread>
#include <vector>

namespace idem::test {

struct EmulatedMember {
  int rank, size;
  std::barrier<>* meeting;

  int team_rank() const { return rank; }
  int team_size() const { return size; }
  void team_barrier() const { meeting->arrive_and_wait(); }
};

template <class Kernel>
void emulate(const detail::League& league, const Kernel& kernel) {
  const int size = league.warps * detail::warp_lanes;
  std::vector<char> scratch(league.scratch_bytes);
  std::barrier<> meeting(size);
  std::vector<std::jthread> lanes;
  lanes.reserve(size);
  for (int rank = 0; rank < size; ++rank) {
    lanes.emplace_back([&, rank] {
      for (std::int64_t team = 0; team < league.teams; ++team) {
        // Whatever reads scratch memory that it has not written gets a NaN.
        if (rank == 0) std::fill(scratch.begin(), scratch.end(), '\xFF');
        meeting.arrive_and_wait();
        kernel(detail::WarpTeam<EmulatedMember>{team, {rank, size, &meeting}, scratch.data()});
        meeting.arrive_and_wait();
      }
    });
  }
}

}  // namespace idem::test
