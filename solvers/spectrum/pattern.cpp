#include "spectrum/pattern.hpp"

#include <algorithm>

namespace idem::detail::spectrum {

void check_shape(std::int64_t rows, std::int64_t columns) {
  // The FFT libraries count in int, and the rows may be resampled on up to four times as many points.
  constexpr std::int64_t most_rows = 1 << 28, most_columns = 1 << 30;
  require(rows >= 1 && rows <= most_rows && columns >= 1 && columns <= most_columns,
          "idem::PatternSpectrum: the pattern is ", rows, " by ", columns, "; it must have from 1 to ", most_rows,
          " rows and from 1 to ", most_columns, " columns");
}

HostPattern canonical(std::int64_t rows, std::int64_t columns, std::int64_t entries, IndexArray offsets,
                      IndexArray indices) {
  HostPattern pattern{rows, columns, std::vector<std::int64_t>(rows + 1), {}};
  std::vector<std::uint32_t>& kept = pattern.indices;
  kept.reserve(entries);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t first = offsets[row], last = offsets[row + 1];
    require(0 <= first && first <= last && last <= entries, "idem::PatternSpectrum: row ", row, " runs from offset ",
            first, " to ", last, ", with ", entries, " entries in all");
    for (std::int64_t k = first; k < last; ++k) {
      require(0 <= indices[k] && indices[k] < columns, "idem::PatternSpectrum: row ", row, " has column ", indices[k],
              ", outside 0 to ", columns - 1);
      kept.push_back(static_cast<std::uint32_t>(indices[k]));
    }
    const auto start = kept.begin() + pattern.offsets[row];
    if (!std::is_sorted(start, kept.end())) std::sort(start, kept.end());
    kept.erase(std::unique(start, kept.end()), kept.end());
    pattern.offsets[row + 1] = std::ssize(kept);
  }
  return pattern;
}

}  // namespace idem::detail::spectrum
