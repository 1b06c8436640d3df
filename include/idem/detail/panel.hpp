// A small matrix that a crew works on.
#pragma once

#include <idem/detail/crew.hpp>
#include <idem/detail/loops.hpp>

namespace idem::detail {

/// A matrix with contiguous columns.
template <class Scalar>
struct Panel {
  Scalar* data;
  int pitch;

  KOKKOS_FORCEINLINE_FUNCTION Scalar* operator[](int column) const { return data + std::int64_t{column} * pitch; }
  KOKKOS_FORCEINLINE_FUNCTION Panel from_diagonal(int first) const { return {(*this)[first] + first, pitch}; }
};

/// Calls `group(first, count)` on [first, last) in fours, and then singly. The count is a constant.
template <class Group>
KOKKOS_FORCEINLINE_FUNCTION void in_fours(int first, int last, const Group& group) {
  IDEM_NO_UNROLL
  for (; first + 4 <= last; first += 4) group(first, std::integral_constant<int, 4>{});
  IDEM_NO_UNROLL
  for (; first < last; ++first) group(first, std::integral_constant<int, 1>{});
}

/// Calls `visit(fast, slow)` on all of a square.
template <class AnyCrew, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_entry(const AnyCrew& crew, int n, const Visit& visit) {
  if constexpr (std::is_same_v<AnyCrew, Solo>) {
    for (int slow = 0; slow < n; ++slow) {
      for (int fast = 0; fast < n; ++fast) visit(fast, slow);
    }
  } else {
    share_out(crew, n * n, [&](unsigned index) { visit(index % n, index / n); });
  }
}

enum Sweep { adds_up = 1, rewrites = 2 };

struct RowRange {
  int first, last;
};

/// Takes each row i along the columns j from `first` to `end`, calling `row(i)(j, entry, sum)`.
/// With `adds_up` the sum goes to `sums[i]`, and with `rewrites` the entry is stored again.
template <int What, class Scalar, class AnyCrew, class Row>
KOKKOS_FORCEINLINE_FUNCTION void sweep_rows(const AnyCrew& crew, Panel<Scalar> a, RowRange rows, int first, int end,
                                            Scalar* sums, const Row& row) {
  // Several columns at a time, so that their loads need not wait for each other's stores.
  const auto advance = [&](const auto& visit, int i, int j, auto count, Scalar& sum) {
    Scalar entries[decltype(count)::value];
    IDEM_UNROLL
    for (int n = 0; n < decltype(count)::value; ++n) visit(j + n, entries[n] = a[j + n][i], sum);
    IDEM_UNROLL
    for (int n = 0; n < decltype(count)::value; ++n) {
      if constexpr ((What & rewrites) != 0) a[j + n][i] = entries[n];
    }
  };
  if constexpr (std::is_same_v<AnyCrew, Solo> && !IDEM_FOR_DEVICE) {
    for (int i = rows.first; (What & adds_up) != 0 && i < rows.last; ++i) sums[i] = 0;
    in_fours(first, end, [&](int j, auto count) {
      IDEM_SIMD_LOOP
      for (int i = rows.first; i < rows.last; ++i) {
        Scalar sum = (What & adds_up) != 0 ? sums[i] : 0;
        advance(row(i), i, j, count, sum);
        if constexpr ((What & adds_up) != 0) sums[i] = sum;
      }
    });
  } else {
    share_out(crew, rows.last - rows.first, [&](int offset) {
      const auto visit = row(rows.first + offset);
      Scalar sum = 0;
      int start = first;
      IDEM_NO_UNROLL
      for (; start + 12 <= end; start += 12)
        advance(visit, rows.first + offset, start, std::integral_constant<int, 12>{}, sum);
      in_fours(start, end, [&](int j, auto count) { advance(visit, rows.first + offset, j, count, sum); });
      if constexpr ((What & adds_up) != 0) sums[rows.first + offset] = sum;
    });
  }
}

/// Four interleaved chains of `add(i, sum)` over [first, last), for one thread.
template <class Scalar, class Add>
KOKKOS_FORCEINLINE_FUNCTION Scalar short_sum(int first, int last, const Add& add) {
  Scalar sums[4] = {};
  IDEM_DEVICE_UNROLL(2)
  for (; first + 4 <= last; first += 4) {
    IDEM_UNROLL
    for (int n = 0; n < 4; ++n) sums[n] = add(first + n, sums[n]);
  }
  IDEM_UNROLL
  for (int n = 0; n < 3; ++n) {
    if (first + n < last) sums[n] = add(first + n, sums[n]);
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar short_dot(const Scalar* a, const Scalar* b, int first, int last) {
  return short_sum<Scalar>(first, last, [&](int i, Scalar sum) { return fma(a[i], b[i], sum); });
}

}  // namespace idem::detail
