// A View of rank 1 or 3, of any layout, with its type erased so that it can sit in a plain struct.
#pragma once

#include <idem/detail/csr.hpp>

namespace idem::detail {

struct FieldShape {
  /// 0 for a field that was left out.
  int rank = 0;
  std::int64_t extent[3] = {0, 1, 1};
  std::int64_t stride[3] = {1, 0, 0};

  FieldShape() = default;
  template <class View>
  explicit FieldShape(const View& view) : rank(View::rank) {
    static_assert(View::rank == 1 || View::rank == 3, "A field is a View of rank 1, or of rank 3 indexed (i, j, k)");
    for (int d = 0; d < rank; ++d) {
      extent[d] = static_cast<std::int64_t>(view.extent(d));
      stride[d] = static_cast<std::int64_t>(view.stride(d));
    }
  }

  KOKKOS_INLINE_FUNCTION bool is_given() const { return rank != 0; }
  KOKKOS_INLINE_FUNCTION std::int64_t size() const { return extent[0] * extent[1] * extent[2]; }
  /// The place of entry i + extent[0] · (j + extent[1] · k).
  KOKKOS_INLINE_FUNCTION std::int64_t place(std::int64_t index) const {
    if (rank == 1) return index * stride[0];
    const std::int64_t line = index / extent[0];
    return (index - line * extent[0]) * stride[0] + line % extent[1] * stride[1] + line / extent[1] * stride[2];
  }
};

template <class Exec>
struct RealField : FieldShape {
  const double* data = nullptr;

  RealField() = default;
  template <class View>
    requires Kokkos::is_view<View>::value
  RealField(const View& view) : FieldShape(view), data(view.data()) {
    check_view<const double, Exec, View>();
  }

  KOKKOS_INLINE_FUNCTION double operator[](std::int64_t index) const { return data[place(index)]; }
};

template <class Exec>
struct IntegerField : FieldShape {
  const void* data = nullptr;
  int bytes = 0;

  IntegerField() = default;
  template <class View>
    requires Kokkos::is_view<View>::value
  IntegerField(const View& view) : FieldShape(view), data(view.data()), bytes(sizeof(typename View::value_type)) {
    using T = typename View::const_value_type;
    static_assert(std::is_integral_v<T> && sizeof(T) != 2,
                  "Masks and indices are bool, or integers of 8, 32 or 64 bits");
    check_view<T, Exec, View>();
  }

  KOKKOS_INLINE_FUNCTION std::int64_t operator[](std::int64_t index) const {
    return bytes == 1 ? static_cast<const unsigned char*>(data)[place(index)]
                      : IndexArray{data, bytes == 8}[place(index)];
  }
};

template <class Exec>
struct LinkField : SharedCsr<double> {
  LinkField() = default;
  template <CrsMatrixLike Matrix>
  LinkField(const Matrix& links) : SharedCsr<double>(share_csr<double, Exec>(links)) {}
};

}  // namespace idem::detail
