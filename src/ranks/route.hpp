// A plan for copying items, by their global numbers, from the ranks that hold them to the ranks that want them.
#pragma once

#include "core/team.hpp"
#include "ranks/collectives.hpp"

namespace idem::detail {

/// Consecutive items, and where they stand in this rank's arrays.
struct Run {
  std::int64_t global = 0, local = 0, count = 0;
};

/// The buffer for the messages of several routes, one at a time. It is on the device if MPI can reach that, and
/// otherwise in pinned host memory, which the kernels pack and unpack directly.
template <class Exec>
class Mailbox {
 public:
  explicit Mailbox(Ranks ranks) : ranks_(std::move(ranks)) {}

  const Ranks& ranks() const { return ranks_; }
  void make_room(const Exec& exec, std::int64_t words);
  void* data() const { return on_device_.size() > 0 ? on_device_.data() : pinned_.data(); }

 private:
  Ranks ranks_;
  Array<std::uint64_t, Exec> on_device_;
  Kokkos::View<std::uint64_t*, PinnedSpace<Exec>> pinned_;
};

/// All ranks make each call. Items have 1, 2, 4 or 8 bytes.
template <class Exec>
class Route {
 public:
  /// Back, from those that wanted the items to those that held them, needs each item to be wanted once at most.
  enum Direction { forth, back };

  Route(const Exec& exec, std::shared_ptr<Mailbox<Exec>> mailbox, const std::vector<Run>& held,
        const std::vector<Run>& wanted);

  /// For set-up: it first meets any rank that has failed.
  template <class T>
  void copy(const Exec& exec, const T* from, T* to, Direction direction = forth) const {
    meet(mailbox_->ranks());
    start(exec, from, direction);
    finish(exec, from, to, direction);
  }

  template <class T>
  void start(const Exec& exec, const T* from, Direction direction = forth) const {
    send(exec, from, sizeof(T), direction);
  }

  template <class T>
  void finish(const Exec& exec, const T* from, T* to, Direction direction = forth) const {
    receive(exec, from, to, sizeof(T), direction);
  }

 private:
  struct Peer {
    int rank;
    std::int64_t first, count;
  };
  /// One end of the route: the places of the items that cross ranks, peer by peer.
  struct End {
    std::vector<Peer> peers;
    Array<int, Exec> places;
  };
  struct Stay {
    std::int64_t place[2], count;
  };

  static End end_for(const Exec& exec, const Letters& runs);
  void send(const Exec& exec, const void* from, int bytes, Direction direction) const;
  void receive(const Exec& exec, const void* from, void* to, int bytes, Direction direction) const;

  std::shared_ptr<Mailbox<Exec>> mailbox_;
  /// That of the held items, and that of the wanted ones.
  End ends_[2];
  std::vector<Stay> staying_;
};

}  // namespace idem::detail
