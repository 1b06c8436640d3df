#pragma once

#include "ranks/halo.hpp"

namespace idem::detail {

/// Values for own nodes from index zero, with room for the ghosts before and after them.
template <class T, class Exec>
class GhostedArray {
 public:
  /// Only the number of far ghosts may differ from call to call. The own nodes keep their values.
  void make_room(const Exec& exec, const char* label, const Numbering& numbering) {
    const std::int64_t below = divide_up(-numbering.window.local, team_lanes) * team_lanes;
    // A sweep may read to the end of a strip.
    const std::int64_t size = below + divide_up<std::int64_t>(numbering.end(), strip_lanes) * strip_lanes;
    if (size <= static_cast<std::int64_t>(values_.size())) return;
    const auto larger = allocate<Array<T, Exec>>(exec, label, size + numbering.far_count / 2);
    if (values_.size() > 0) {
      Kokkos::deep_copy(exec, Array<T, Exec>(larger.data(), values_.size()), values_);
      fence(exec, label);
    }
    values_ = larger;
    data_ = larger.data() + below;
  }

  T* data() const { return data_; }

 private:
  Array<T, Exec> values_;
  T* data_ = nullptr;
};

}  // namespace idem::detail
