// A View of any layout, with its type erased so that it can sit in a plain struct.
#pragma once

#include <idem/detail/strided.hpp>

namespace idem::detail {

template <class T>
struct StridedMatrix {
  T* data = nullptr;
  std::int64_t rows = 0, columns = 0, row_stride = 0, column_stride = 0;
  /// An empty View is given, and has no data.
  bool is_given = false;

  KOKKOS_INLINE_FUNCTION T& operator()(std::int64_t i, std::int64_t j) const {
    return data[i * row_stride + j * column_stride];
  }
  bool operator==(const StridedMatrix&) const = default;
};

/// Made from a View of rank 2, or of rank 1 for a single column.
template <class T, class Exec>
struct MatrixArgument : StridedMatrix<T> {
  MatrixArgument() = default;

  template <class View>
    requires Kokkos::is_view<View>::value
  MatrixArgument(const View& view)
      : StridedMatrix<T>{view.data(), static_cast<std::int64_t>(view.extent(0)),
                         1,           static_cast<std::int64_t>(view.stride(0)),
                         0,           true} {
    check_view<T, Exec, View>();
    static_assert(View::rank == 1 || View::rank == 2, "A matrix is a View of rank 2, or of rank 1 for a single column");
    if constexpr (View::rank == 2) {
      this->columns = static_cast<std::int64_t>(view.extent(1));
      this->column_stride = static_cast<std::int64_t>(view.stride(1));
    }
  }
};

/// Matrix `index` of a View of rank 3.
template <class T, class Exec, class View>
StridedMatrix<T> layer(const View& view, std::size_t index) {
  check_view<T, Exec, View>();
  const auto wide = [](std::size_t value) { return static_cast<std::int64_t>(value); };
  return {view.data() + index * view.stride(0),
          wide(view.extent(1)),
          wide(view.extent(2)),
          wide(view.stride(1)),
          wide(view.stride(2)),
          true};
}

}  // namespace idem::detail
