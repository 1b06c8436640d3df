#pragma once

#include "io/files.hpp"

#include <cmath>
#include <iomanip>

namespace idem::app {

/// Refuses square matrices, one after another in `array`, whose triangles differ by more than rounding or the digits of
/// a text file explain: 1e-6 of the largest entry, or 1e-4 in float32. The file has `items_before` more.
inline void check_symmetric(const io::Path& path, const io::Array& array, std::int64_t items_before = 0) {
  const std::int64_t n = array.shape.back();
  const double tolerance = array.precision == io::Precision::float32 ? 1e-4 : 1e-6;
  for (std::int64_t item = 0; item * n * n < std::ssize(array.values); ++item) {
    const double* const a = array.values.data() + item * n * n;
    double largest = 0;
    for (std::int64_t k = 0; k < n * n; ++k)
      largest = std::isfinite(a[k]) ? std::max(largest, std::abs(a[k])) : largest;
    for (std::int64_t i = 0; i < n; ++i) {
      for (std::int64_t j = 0; j < i; ++j) {
        const double lower = a[i * n + j], upper = a[j * n + i];
        if (std::abs(lower - upper) <= tolerance * largest || !std::isfinite(lower)) continue;
        io::fail(path, array.shape.size() > 2 ? "matrix " + std::to_string(items_before + item + 1) : "the matrix",
                 " is not symmetric: row ", i + 1, ", column ", j + 1, " (counting from 1) is ", std::setprecision(10),
                 lower, ", but row ", j + 1, ", column ", i + 1, " is ", upper);
      }
    }
  }
}

}  // namespace idem::app
