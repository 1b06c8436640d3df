// Moves what was read from files to an execution space, and results back.
#pragma once

#include <idem/io.hpp>

#include "core/algorithms.hpp"

#include <KokkosSparse_CrsMatrix.hpp>

#include <span>

namespace idem::app {

template <class Scalar, class Exec, class Offset = std::int64_t>
using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Kokkos::Device<Exec, typename Exec::memory_space>, void, Offset>;

template <class To, class Exec, class From>
detail::Array<To, Exec> upload(const Exec& exec, const std::vector<From>& values) {
  if constexpr (!std::is_same_v<To, From>) {
    return upload<To>(exec, std::vector<To>(values.begin(), values.end()));
  } else {
    return detail::copy_of(exec, "idem::app::input", values);
  }
}

template <class Scalar, class Offset = std::int64_t, class Exec>
Matrix<Scalar, Exec, Offset> upload(const Exec& exec, const io::SparseMatrix& a) {
  return {"idem::app::matrix",
          static_cast<int>(a.rows),
          static_cast<int>(a.columns),
          static_cast<Offset>(a.values.size()),
          upload<Scalar>(exec, a.values),
          upload<Offset>(exec, a.offsets),
          upload<int>(exec, a.indices)};
}

template <class Exec, class T = const double>
using Table = Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>;

/// `values` as an execution space sees them: in place on a CPU, and a copy on a GPU.
template <class Exec>
struct Shown {
  detail::Array<double, Exec> copy;
  Table<Exec> table;

  Shown(const Exec& exec, std::span<const double> values, std::int64_t rows, std::int64_t columns) {
    if (!detail::runs_on_host<Exec>) {
      copy = detail::allocate<decltype(copy)>(exec, "idem::app::input", values.size());
      detail::copy_to_device(exec, copy.data(), values.data(), values.size());
    }
    table = Table<Exec>(detail::runs_on_host<Exec> ? values.data() : copy.data(), values.empty() ? 0 : rows, columns);
  }
};

template <class Exec, class View>
auto download(const Exec& exec, const View& array) {
  std::vector<typename View::non_const_value_type> values(array.size());
  Kokkos::deep_copy(
      exec, Kokkos::View<typename View::non_const_value_type*, Kokkos::HostSpace>(values.data(), values.size()), array);
  detail::fence(exec, "idem::app::download");
  return values;
}

template <class Exec, class View>
std::vector<double> download_as_doubles(const Exec& exec, const View& array) {
  auto values = download(exec, array);
  if constexpr (std::is_same_v<decltype(values), std::vector<double>>) {
    return values;
  } else {
    return {values.begin(), values.end()};
  }
}

}  // namespace idem::app
