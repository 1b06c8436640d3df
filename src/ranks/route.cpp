#include "ranks/route.hpp"

#include "core/algorithms.hpp"
#include "reduce/sweep.hpp"

#include <algorithm>

namespace idem::detail {

struct HeldRun : Run {
  int rank;
};

/// Everyone's runs, in ascending order.
inline std::vector<HeldRun> list_holders(const Ranks& ranks, const std::vector<Run>& held) {
  std::vector<HeldRun> all = ranks.gather([&] {
    std::vector<HeldRun> own;
    for (const Run& run : held) {
      if (run.count > 0) own.push_back({run, ranks.rank()});
    }
    return own;
  });
  std::ranges::sort(all, [](const Run& a, const Run& b) { return a.global < b.global; });
  return all;
}

/// to[to_places[k]] = from[from_places[k]], where null stands for k itself.
template <int Bytes>
struct CopyItems {
  const void* from;
  void* to;
  const int *from_places, *to_places;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t k) const {
    struct alignas(Bytes) Item {
      unsigned char bytes[Bytes];
    };
    static_cast<Item*>(to)[to_places != nullptr ? to_places[k] : k] =
        static_cast<const Item*>(from)[from_places != nullptr ? from_places[k] : k];
  }
};

template <class Exec>
void copy_items(const char* label, const Exec& exec, std::int64_t count, int bytes, const void* from,
                const int* from_places, void* to, const int* to_places) {
  if (bytes == 1) sweep_elements(label, exec, count, CopyItems<1>{from, to, from_places, to_places});
  if (bytes == 2) sweep_elements(label, exec, count, CopyItems<2>{from, to, from_places, to_places});
  if (bytes == 4) sweep_elements(label, exec, count, CopyItems<4>{from, to, from_places, to_places});
  if (bytes == 8) sweep_elements(label, exec, count, CopyItems<8>{from, to, from_places, to_places});
}

template <class Exec>
void Mailbox<Exec>::make_room(const Exec& exec, std::int64_t words) {
  const char* const label = "idem::Route::mailbox";
  if (runs_on_host<Exec> || ranks_.transport().takes_device_memory()) return reserve(exec, on_device_, label, words);
  if (static_cast<std::int64_t>(pinned_.size()) >= words) return;
  fence(exec, label);
  pinned_ = allocate_pinned<std::uint64_t, Exec>(label, words + words / 2);
}

template <class Exec>
Route<Exec>::Route(const Exec& exec, std::shared_ptr<Mailbox<Exec>> mailbox, const std::vector<Run>& held,
                   const std::vector<Run>& wanted)
    : mailbox_(std::move(mailbox)) {
  const Ranks& ranks = mailbox_->ranks();
  const std::vector<HeldRun> holders = list_holders(ranks, held);
  // Each letter lists a place and a count for each run.
  Letters there(ranks.size()), here(ranks.size());
  for (Run rest : wanted) {
    while (rest.count > 0) {
      const HeldRun& holder = *std::partition_point(
          holders.begin(), holders.end(), [&](const Run& run) { return run.global + run.count <= rest.global; });
      const std::int64_t skipped = rest.global - holder.global, count = min(rest.count, holder.count - skipped);
      if (holder.rank == ranks.rank()) {
        staying_.push_back({{holder.local + skipped, rest.local}, count});
      } else {
        there[holder.rank].insert(there[holder.rank].end(), {holder.local + skipped, count});
        here[holder.rank].insert(here[holder.rank].end(), {rest.local, count});
      }
      rest = {rest.global + count, rest.local + count, rest.count - count};
    }
  }
  ends_[0] = end_for(exec, deal(ranks, there));
  ends_[1] = end_for(exec, here);
  mailbox_->make_room(exec, ends_[0].places.size() + ends_[1].places.size());
}

template <class Exec>
auto Route<Exec>::end_for(const Exec& exec, const Letters& runs) -> End {
  End end;
  std::vector<int> places;
  for (int rank = 0; rank < std::ssize(runs); ++rank) {
    const std::int64_t first = std::ssize(places);
    for (std::size_t k = 0; k < runs[rank].size(); k += 2) {
      places.resize(places.size() + runs[rank][k + 1]);
      std::iota(places.end() - runs[rank][k + 1], places.end(), static_cast<int>(runs[rank][k]));
    }
    if (std::ssize(places) > first) end.peers.push_back({rank, first, std::ssize(places) - first});
  }
  end.places = copy_of(exec, "idem::Route::places", places);
  return end;
}

template <class Exec>
void Route<Exec>::send(const Exec& exec, const void* from, int bytes, Direction direction) const {
  const char* const label = "idem::Route::pack";
  const End &source = ends_[direction], &target = ends_[1 - direction];
  if (source.peers.empty() && target.peers.empty()) return;
  char* const out = static_cast<char*>(mailbox_->data());
  char* const in = out + source.places.size() * bytes;
  copy_items(label, exec, source.places.size(), bytes, from, source.places.data(), out, nullptr);
  // This also waits until the last message has been unpacked.
  fence(exec, label);
  Transport& transport = mailbox_->ranks().transport();
  for (const Peer& peer : target.peers)
    transport.start_receiving(Message{peer.rank, in + peer.first * bytes, peer.count * bytes});
  for (const Peer& peer : source.peers)
    transport.start_sending(Message{peer.rank, out + peer.first * bytes, peer.count * bytes});
}

template <class Exec>
void Route<Exec>::receive(const Exec& exec, const void* from, void* to, int bytes, Direction direction) const {
  const char* const label = "idem::Route::unpack";
  for (const Stay& stay : staying_) {
    copy_items(label, exec, stay.count, bytes, static_cast<const char*>(from) + stay.place[direction] * bytes, nullptr,
               static_cast<char*>(to) + stay.place[1 - direction] * bytes, nullptr);
  }
  mailbox_->ranks().transport().wait();
  const End &source = ends_[direction], &target = ends_[1 - direction];
  copy_items(label, exec, target.places.size(), bytes,
             static_cast<char*>(mailbox_->data()) + source.places.size() * bytes, nullptr, to, target.places.data());
}

IDEM_INSTANTIATE_ON_SPACES(class Mailbox)
IDEM_INSTANTIATE_ON_SPACES(class Route)

}  // namespace idem::detail
