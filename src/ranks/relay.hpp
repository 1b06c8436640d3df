// Items form groups of a fixed size, and a group's sum is a chain over its items. Ranks hold runs of items that need
// not end with a group. The rank that starts a group therefore hands its chain on to the next, which continues it.
#pragma once

#include <idem/detail/math.hpp>

#include "ranks/collectives.hpp"

namespace idem::detail {

class Relay {
 public:
  Relay(Range own, std::int64_t total, std::int64_t group)
      : own_(own),
        takes_over_(own.first % group != 0 && own.first != total),
        hands_on_(own.last % group != 0 && own.last != total),
        head_end_(min(divide_up(own.first, group) * group, own.last)),
        tail_start_(hands_on_ ? max(own.last / group * group, head_end_) : own.last) {}

  /// The items that continue a group, those of groups that lie wholly here, and those that start a group for the next
  /// rank.
  Range head() const { return {own_.first, head_end_}; }
  Range body() const { return {head_end_, tail_start_}; }
  Range tail() const { return {tail_start_, own_.last}; }
  /// Whether the head does not finish its group either.
  bool passes_through() const { return hands_on_ && tail().size() == 0; }

  /// Call it once the tail is summed. `swap(sends, receives)` moves the chains, and `add_head()` continues one.
  template <class Swap, class AddHead>
  void finish(const Swap& swap, const AddHead& add_head) const {
    if (tail().size() > 0 || takes_over_) swap(tail().size() > 0, takes_over_);
    if (takes_over_) add_head();
    if (passes_through()) swap(true, false);
  }

 private:
  Range own_;
  bool takes_over_, hands_on_;
  std::int64_t head_end_, tail_start_;
};

/// Sends `out` to the next rank while it receives `in` from the one before. Either may be null.
inline void pass_along(const Ranks& ranks, void* out, void* in, std::int64_t bytes) {
  Transport& transport = ranks.transport();
  if (in != nullptr) transport.start_receiving({ranks.rank() - 1, in, bytes});
  if (out != nullptr) transport.start_sending({ranks.rank() + 1, out, bytes});
  transport.wait();
}

}  // namespace idem::detail
