// Small row-major matrices for the tests of fits.
#pragma once

#include "support/spaces.hpp"

namespace idem::test {

struct Numbers {
  int rows = 0, columns = 0;
  Values values;

  Numbers() = default;
  Numbers(int height, int width) : Numbers(height, width, Values(std::size_t{1} * height * width)) {}
  Numbers(int height, int width, Values entries) : rows(height), columns(width), values(std::move(entries)) {}

  double& operator()(int i, int j) { return values[std::size_t{1} * i * columns + j]; }
  double operator()(int i, int j) const { return values[std::size_t{1} * i * columns + j]; }

  template <class Entry>
  void set_column(int j, const Entry& entry) {
    for (int i = 0; i < rows; ++i) (*this)(i, j) = entry(i);
  }
};

inline Numbers random_table(Random& random, int rows, int columns) {
  return {rows, columns, random.uniforms(std::int64_t{rows} * columns)};
}

template <class Exec, class Layout = Kokkos::LayoutRight>
auto place(const Numbers& table) {
  Kokkos::View<double**, Layout, typename Exec::memory_space> view("table", table.rows, table.columns);
  const auto host = Kokkos::create_mirror_view(view);
  for (int i = 0; i < table.rows; ++i) {
    for (int j = 0; j < table.columns; ++j) host(i, j) = table(i, j);
  }
  Kokkos::deep_copy(view, host);
  return view;
}

template <class View>
Numbers fetch(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  Numbers table{static_cast<int>(view.extent(0)), static_cast<int>(view.extent(1))};
  for (int j = 0; j < table.columns; ++j) table.set_column(j, [&](int i) { return host(i, j); });
  return table;
}

/// aᵀ·diag(weights)·b, in long double.
inline Numbers inner_product(const Numbers& a, const Numbers& b, const Values& weights = {}) {
  Numbers product{a.columns, b.columns};
  for (int j = 0; j < b.columns; ++j) {
    product.set_column(j, [&](int i) {
      long double sum = 0;
      for (int k = 0; k < a.rows; ++k)
        sum += static_cast<long double>(a(k, i)) * b(k, j) * (weights.empty() ? 1 : weights[k]);
      return static_cast<double>(sum);
    });
  }
  return product;
}

}  // namespace idem::test
