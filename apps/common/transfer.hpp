// Moves what was read from files to an execution space, and results back.
#pragma once

#include "core/algorithms.hpp"
#include "io/array_file.hpp"
#include "ranks/collectives.hpp"

#include <KokkosSparse_CrsMatrix.hpp>

#include <span>

namespace idem::app {

template <class Scalar, class Exec, class Offset = std::int64_t>
using Matrix = KokkosSparse::CrsMatrix<Scalar, int, Kokkos::Device<Exec, typename Exec::memory_space>, void, Offset>;

/// Conversions go through a buffer of this many entries, so that a second copy of the whole is never made.
inline constexpr std::size_t piece_entries = 1 << 18;

template <class To, class Exec, class From>
detail::Array<To, Exec> upload(const Exec& exec, std::span<const From> values) {
  auto array = detail::allocate<detail::Array<To, Exec>>(exec, "idem::app::input", values.size());
  if constexpr (std::is_same_v<To, From>) {
    detail::copy_to_device(exec, array.data(), values.data(), values.size());
  } else {
    std::vector<To> piece;
    for (std::size_t done = 0; done < values.size(); done += piece.size()) {
      piece.assign(values.begin() + done, values.begin() + std::min(done + piece_entries, values.size()));
      detail::copy_to_device(exec, array.data() + done, piece.data(), piece.size());
    }
  }
  return array;
}

template <class To, class Exec, class From>
detail::Array<To, Exec> upload(const Exec& exec, const std::vector<From>& values) {
  return upload<To>(exec, std::span<const From>(values));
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
    if (!detail::runs_on_host<Exec>) copy = upload<double>(exec, values);
    table = Table<Exec>(detail::runs_on_host<Exec> ? values.data() : copy.data(), values.empty() ? 0 : rows, columns);
  }
};

/// Of a contiguous View.
template <class Exec, class View>
auto download(const Exec& exec, const View& array) {
  auto values = detail::with_room_for<std::vector<typename View::non_const_value_type>>(array.size());
  values.resize(array.size());
  detail::copy_to_host(exec, values.data(), array.data(), values.size());
  return values;
}

/// Writes the ranks' parts of an array, in order, as one file. The first rank takes them in a piece at a time.
template <class Exec, class Scalar>
void write_parts(const Exec& exec, const Ranks& ranks, const detail::Array<Scalar, Exec>& own, const io::Path& path,
                 const io::Shape& shape) {
  constexpr auto piece = static_cast<std::int64_t>(piece_entries);
  const auto length = static_cast<std::int64_t>(own.size());
  const std::vector<std::int64_t> starts = detail::starts_of(ranks, length);
  const auto local = [&](std::int64_t k) { return std::clamp<std::int64_t>(k - starts[ranks.rank()], 0, length); };
  std::vector<Scalar> staged;
  const auto produce = [&](const io::TakeValues& take) {
    for (std::int64_t first = 0; first < starts.back(); first += piece) {
      staged.resize(local(first + piece) - local(first));
      if (!staged.empty()) detail::copy_to_host(exec, staged.data(), own.data() + local(first), staged.size());
      take(ranks.gather([&] { return std::vector<double>(staged.begin(), staged.end()); }, Ranks::first_rank));
    }
  };
  if (ranks.rank() > 0) return produce([](std::span<const double> /*nothing*/) {});
  io::write_array(path, shape, sizeof(Scalar) == 4 ? io::Precision::float32 : io::Precision::float64, produce);
}

}  // namespace idem::app
