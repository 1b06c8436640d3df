#pragma once

#include <idem/ranks.hpp>

namespace idem::app {

/// Runs MPI for as long as it lives, if a launcher started the program. Alone, MPI's start would take longer than most
/// jobs.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  const Ranks& ranks() const { return ranks_; }

 private:
  Ranks ranks_;
};

}  // namespace idem::app
