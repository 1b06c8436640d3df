// A View with an optional leading axis for the batch, with its type erased.
#pragma once

#include <idem/detail/matrix.hpp>

namespace idem::detail {

template <class T>
struct StridedBatch {
  StridedMatrix<T> first;
  std::int64_t items = 0, item_stride = 0;

  KOKKOS_INLINE_FUNCTION StridedMatrix<T> operator[](std::int64_t item) const {
    StridedMatrix<T> matrix = first;
    matrix.data += item * item_stride;
    return matrix;
  }
};

/// Made from a View of rank `Rank` for one item, or of one rank more for a batch.
template <class T, class Exec, int Rank>
struct BatchArgument : StridedBatch<T> {
  BatchArgument() = default;

  template <class View>
    requires Kokkos::is_view<View>::value
  BatchArgument(const View& view) {
    check_view<T, Exec, View>();
    constexpr int lead = static_cast<int>(View::rank) - Rank;
    static_assert(lead == 0 || lead == 1, "This View needs the rank of one item, or one more for a batch");
    std::int64_t extents[3] = {1, 1, 1}, strides[3] = {0, 0, 0};
    if constexpr (View::rank > 0) {
      for (int axis = 0; axis < Rank + lead; ++axis) {
        extents[axis + 1 - lead] = static_cast<std::int64_t>(view.extent(axis));
        strides[axis + 1 - lead] = static_cast<std::int64_t>(view.stride(axis));
      }
    }
    this->first = {view.data(), extents[1], extents[2], strides[1], strides[2], true};
    this->items = extents[0];
    this->item_stride = strides[0];
  }
};

}  // namespace idem::detail
