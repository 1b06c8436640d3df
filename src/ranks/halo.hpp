// A rank's copies of other ranks' nodes: its ghosts. They stand in the same arrays as its own nodes, so that a kernel
// is the same on one rank or many.
#pragma once

#include "core/algorithms.hpp"
#include "ranks/route.hpp"
#include "reduce/sweep.hpp"

namespace idem::detail {

inline constexpr int no_node = INT32_MIN;

/// Between the local and global numbers of nodes. Locally the window comes first, then the extra nodes, then the far
/// ghosts in ascending order.
struct Numbering {
  /// The main run of own nodes, that run with the ghosts on either side, and a second run of own nodes.
  Run own, window, extra = {};
  const std::int64_t* far = nullptr;
  int far_count = 0;

  KOKKOS_FORCEINLINE_FUNCTION static bool within(std::int64_t index, std::int64_t first, std::int64_t count) {
    return static_cast<std::uint64_t>(index - first) < static_cast<std::uint64_t>(count);
  }

  KOKKOS_FORCEINLINE_FUNCTION int first_far() const {
    return static_cast<int>(window.local + window.count + extra.count);
  }
  KOKKOS_FORCEINLINE_FUNCTION int end() const { return first_far() + far_count; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_own(std::int64_t local) const {
    return within(local, own.local, own.count) || within(local, extra.local, extra.count);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_far(std::int64_t global) const {
    return !within(global, window.global, window.count) && !within(global, extra.global, extra.count);
  }

  KOKKOS_INLINE_FUNCTION std::int64_t global_of(std::int64_t local) const {
    if (local >= first_far()) return far[local - first_far()];
    const Run& run = local < window.local + window.count ? window : extra;
    return run.global + (local - run.local);
  }

  KOKKOS_INLINE_FUNCTION int local_of(std::int64_t global) const {
    if (within(global, window.global, window.count)) return static_cast<int>(window.local + (global - window.global));
    if (within(global, extra.global, extra.count)) return static_cast<int>(extra.local + (global - extra.global));
    int low = 0;
    for (int high = far_count; low < high;) {
      const int middle = low + (high - low) / 2;
      far[middle] < global ? low = middle + 1 : high = middle;
    }
    return first_far() + low;
  }
};

template <class Globals>
struct ListFar {
  Numbering near;
  Globals globals;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k, Collector<std::int64_t>& list) const {
    if (globals[k] >= 0 && near.is_far(globals[k])) list.add(globals[k]);
  }
};

/// Adds to `far` those of `count` global numbers that are neither negative nor near.
template <class Exec, class Globals>
void list_far(const Exec& exec, const Numbering& near, Globals globals, std::int64_t count,
              std::vector<std::int64_t>& far) {
  const auto more = collect<std::int64_t>("idem::Halo::list_far", exec, count, ListFar<Globals>{near, globals});
  far.insert(far.end(), more.begin(), more.end());
}

template <class Globals>
struct Localise {
  Numbering numbering;
  Globals globals;
  int* locals;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    locals[k] = globals[k] < 0 ? -1 : numbering.local_of(globals[k]);
  }
};

/// A negative number becomes -1.
template <class Exec, class Globals>
void localise(const Exec& exec, const Numbering& numbering, Globals globals, std::int64_t count, int* locals) {
  for_each_index("idem::Halo::localise", exec, count, Localise<Globals>{numbering, globals, locals});
}

template <class Predicate>
struct Outwards {
  Predicate matches;
  std::int64_t start, step;

  KOKKOS_INLINE_FUNCTION bool operator()(std::int64_t k) const { return matches(start + k * step); }
};

template <class Exec>
class Halo {
 public:
  /// `far` may be in any order and repeat itself. All ranks must call.
  Halo(const Exec& exec, const std::shared_ptr<Mailbox<Exec>>& mailbox, const Numbering& near,
       std::vector<std::int64_t> far);

  const Numbering& numbering() const { return numbering_; }
  const std::vector<std::int64_t>& far() const { return far_; }
  const Route<Exec>& route() const { return route_; }

  /// Fills the ghosts of `values`, in set-up.
  template <class T>
  void share(const Exec& exec, T* values) const {
    route_.copy(exec, values, values);
  }

  /// The same within an iteration. The ghosts are good once the arrival has been waited for.
  template <class T>
  Arrival start_sharing(const Exec& exec, T* values) const {
    route_.start(exec, values);
    return {inner_, [this, &exec, values] { route_.finish(exec, values, values); }};
  }

  /// Of the own nodes with no plane of ghosts beside them, the inner ones are the run about the middle for which
  /// `reads_a_ghost(node)` is false.
  template <class Predicate>
  void find_inner(const Exec& exec, const Predicate& reads_a_ghost) {
    const auto& [own, window, extra, far, far_count] = numbering_;
    const std::int64_t below = own.local - window.local, above = window.count - below - own.count;
    const std::int64_t first = own.local + below, last = max(own.local + own.count - above, first);
    const std::int64_t middle = (first + last) / 2;
    const char* const label = "idem::Halo::inner";
    inner_ = {middle - find_first(label, exec, middle - first, Outwards<Predicate>{reads_a_ghost, middle - 1, -1}),
              middle + find_first(label, exec, last - middle, Outwards<Predicate>{reads_a_ghost, middle, 1})};
  }
  Range inner() const { return inner_; }

 private:
  std::vector<std::int64_t> far_;
  Array<std::int64_t, Exec> far_on_device_;
  Numbering numbering_;
  Route<Exec> route_;
  Range inner_{};
};

/// Nothing arrives without a halo.
template <class Exec, class T>
Arrival start_sharing(const Exec& exec, const Halo<Exec>* halo, T* values) {
  return halo == nullptr ? Arrival{} : halo->start_sharing(exec, values);
}

}  // namespace idem::detail
