#pragma once

#include <idem/detail/math.hpp>

#include "ranks/collectives.hpp"

#include <functional>

namespace idem::detail {

/// Values that are on their way from other ranks. By default there are none.
struct Arrival {
  /// The indices that need none of them.
  Range inner = {0, 0};
  std::function<void()> wait = nullptr;

  /// Calls `work(part)` for parts of `all` that are cut at whole steps from its start: first the inner one, and the
  /// others once the values are here.
  template <class Work>
  void overlap(Range all, std::int64_t step, const Work& work) const {
    const std::int64_t first = all.first + divide_up(max<std::int64_t>(inner.first - all.first, 0), step) * step;
    const std::int64_t last = inner.last >= all.last ? all.last : all.first + (inner.last - all.first) / step * step;
    const bool is_split = wait && first < last;
    if (is_split) work(Range{first, last});
    if (wait) wait();
    for (const Range rest :
         {Range{all.first, is_split ? first : all.last}, Range{is_split ? last : all.last, all.last}})
      if (rest.size() > 0) work(rest);
  }
};

}  // namespace idem::detail
