// A KokkosSparse::CrsMatrix in plain form. Matching it by its members keeps its heavy header out of Idem's.
#pragma once

#include <idem/detail/error.hpp>
#include <idem/detail/strided.hpp>

#include <memory>

namespace idem::detail {

template <class Matrix>
concept CrsMatrixLike = requires(const Matrix& a) {
  a.graph.row_map.data();
  a.graph.entries.data();
  a.values.data();
  a.numRows();
  a.numCols();
};

/// 32- or 64-bit indices. Only set-up and irregular rows read them, so the width can be a run-time choice.
struct IndexArray {
  const void* data = nullptr;
  bool wide = false;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](std::int64_t i) const {
    return wide ? static_cast<const std::int64_t*>(data)[i] : static_cast<const std::int32_t*>(data)[i];
  }
};

template <class Scalar>
struct Csr {
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  IndexArray offsets;
  IndexArray columns;
  const Scalar* values = nullptr;
};

/// A Csr together with a reference that keeps its Views allocated.
template <class Scalar>
struct SharedCsr : Csr<Scalar> {
  std::int64_t column_count = 0;
  std::shared_ptr<const void> owner;
};

template <class Exec, class View>
IndexArray index_array(const View& view) {
  using Index = typename View::const_value_type;
  static_assert(std::is_integral_v<Index> && (sizeof(Index) == 4 || sizeof(Index) == 8),
                "Indices must have 32 or 64 bits");
  const auto indices = strided<Index, Exec>(view);
  require(indices.is_contiguous(), "idem: a matrix's indices must be contiguous, but have stride ", indices.stride);
  return {indices.data, sizeof(Index) == 8};
}

template <class Scalar, class Exec, CrsMatrixLike Matrix>
SharedCsr<Scalar> share_csr(const Matrix& a) {
  const auto values = strided<const Scalar, Exec>(a.values);
  require(values.is_contiguous(), "idem: a matrix's values must be contiguous, but have stride ", values.stride);
  require(a.graph.entries.extent(0) == a.values.extent(0), "idem: the matrix has ", a.graph.entries.extent(0),
          " column indices but ", values.size, " values");
  return {{static_cast<std::int64_t>(a.numRows()), values.size, index_array<Exec>(a.graph.row_map),
           index_array<Exec>(a.graph.entries), values.data},
          static_cast<std::int64_t>(a.numCols()),
          std::make_shared<const Matrix>(a)};
}

}  // namespace idem::detail
