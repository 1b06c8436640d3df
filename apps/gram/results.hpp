// What idem-gram's parts have produced.
#pragma once

#include <idem/fingerprint.hpp>
#include <idem/reductions.hpp>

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
    const detail::Array<double, Exec> stored(matrix.data(), matrix.size());
    fingerprint.add_integer(digest(exec, stored));
    if (!path.empty() && ranks.rank() == 0) {
      const auto rows = static_cast<std::int64_t>(matrix.extent(0)),
                 columns = static_cast<std::int64_t>(matrix.extent(1));
      io::Array array{{rows, columns}, download(exec, stored)};
      if (matrix.stride(1) != 1) {
        const std::vector<double> by_columns = array.values;
        for (std::int64_t k = 0; k < rows * columns; ++k)
          array.values[k] = by_columns[k / columns + k % columns * rows];
      }
      if (as_vector) array.shape.pop_back();
      io::write_array(path, array);
    }
    return std::isfinite(norm_max(exec, stored));
  }
};

}  // namespace idem::app
