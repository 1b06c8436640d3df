// What idem-gram's parts have produced.
#pragma once

#include <idem/fingerprint.hpp>
#include <idem/ranks.hpp>

#include "common/report.hpp"
#include "common/transfer.hpp"

namespace idem::app {

struct Results {
  Ranks ranks;
  std::string status = "success";
  Fingerprint fingerprint;
  double setup_ms = 0, solve_ms = 0;
  Report details;

  void fall_short(std::string_view cause) { status = cause; }

  /// Adds a contiguous matrix to the fingerprint, and writes it if there is a path. Returns whether it is finite.
  template <class Exec, class View>
  bool publish(const Exec& exec, const View& matrix, const std::filesystem::path& path, bool as_vector = false) {
    const auto rows = static_cast<std::int64_t>(matrix.extent(0)),
               columns = static_cast<std::int64_t>(matrix.extent(1));
    const std::vector<double> stored = download(exec, detail::Array<double, Exec>(matrix.data(), matrix.size()));
    io::Array array{{rows, columns}, stored};
    for (std::int64_t k = 0; k < rows * columns; ++k)
      array.values[k] = stored[k / columns * matrix.stride(0) + k % columns * matrix.stride(1)];
    if (as_vector) array.shape.pop_back();
    fingerprint.add(array.values);
    if (!path.empty() && ranks.rank() == 0) io::write_array(path, array);
    return std::all_of(stored.begin(), stored.end(), [](double x) { return std::isfinite(x); });
  }
};

}  // namespace idem::app
