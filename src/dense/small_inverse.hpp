// The second half of inverting a small symmetric matrix on the host, for the bottom of a multigrid hierarchy.
#pragma once

#include <vector>

namespace idem::detail {

/// For A = (I − U)ᵀ·D·(I − U), with U the strict upper triangle of `shares`. `inverse` comes in as the diagonal matrix
/// D⁻¹; a zero there holds that unknown at zero.
inline void invert_from_factors(const std::vector<double>& shares, int n, std::vector<double>& inverse) {
  for (int k = n - 1; k >= 0; --k) {
    for (int i = k + 1; i < n; ++i) {
      const double share = shares[k * n + i];
      if (share == 0) continue;
      for (int j = k + 1; j < n; ++j) inverse[k * n + j] += share * inverse[i * n + j];
    }
    for (int j = k + 1; j < n; ++j) {
      inverse[j * n + k] = inverse[k * n + j];
      inverse[k * n + k] += shares[k * n + j] * inverse[k * n + j];
    }
  }
}

}  // namespace idem::detail
