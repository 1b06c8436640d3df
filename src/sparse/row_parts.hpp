// A GPU's thread that walks a long row alone loses each cache line before it has used it all. So several share a row.
#pragma once

#include "core/team.hpp"

namespace idem::detail {

/// A row's entries `first`, `first + step` and so on.
struct RowPart {
  int first = 0, step = 1;
};

template <class Function, int Parts>
struct RowPartLaunch {
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t i) const {
    function(i / Parts, RowPart{static_cast<int>(i % Parts), Parts});
  }
};

/// Calls `function(row, part)` for parts that cover all rows.
template <class Exec, class Matrix, class Function>
void for_each_row_part(const char* label, const Exec& exec, const Matrix& a, const Function& function) {
  if constexpr (!runs_on_host<Exec>) {
    if (a.entries > 12 * a.rows) return for_each_index(label, exec, 8 * a.rows, RowPartLaunch<Function, 8>{function});
  }
  for_each_index(label, exec, a.rows, RowPartLaunch<Function, 1>{function});
}

}  // namespace idem::detail
