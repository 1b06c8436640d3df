#include <idem/detail/huge_pages.hpp>

#include "io/formats.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>

namespace idem::io {
namespace {

class MatrixMarketReader {
 public:
  MatrixMarketReader(const Path& path, Wanted wanted) : lines_(path), keeps_values_(wanted == Wanted::values) {}

  Triplets read() {
    read_banner();
    const std::int64_t count = read_sizes();
    // The header's claim is not trusted further than the file is long.
    matrix_.entries = detail::with_room_for<decltype(matrix_.entries)>(
        std::min(static_cast<std::size_t>(count), lines_.bytes_left() / 2));
    for (std::int64_t k = 0; k < count; ++k) {
      auto line = lines_.next('%');
      if (!line) lines_.fail("the file ends after ", k, " of its ", count, " entries");
      matrix_.entries.push_back(matrix_.dense ? dense_entry(*line) : coordinate_entry(*line));
      expect_end(*line);
    }
    if (lines_.next('%')) lines_.fail("there are more than the ", count, " entries that the header announces");
    return std::move(matrix_);
  }

 private:
  std::string choice(std::string_view& line, const char* what, std::initializer_list<std::string_view> allowed) const {
    std::string word = lowercase(take_word(line));
    if (std::ranges::find(allowed, word) != allowed.end()) return word;
    std::string list;
    for (const auto option : allowed) list.append(list.empty() ? "" : ", ").append(option);
    lines_.fail("the ", what, " is ", io::quoted(word), "; Idem reads ", list);
  }

  void read_banner() {
    std::string_view line = lines_.next('\0').value_or("");
    const std::string magic = lowercase(take_word(line));
    if (magic != "%%matrixmarket" && magic != "%matrixmarket") {
      lines_.fail("expected a first line such as '%%MatrixMarket matrix coordinate real general'");
    }
    choice(line, "object", {"matrix"});
    matrix_.dense = choice(line, "format", {"coordinate", "array"}) == "array";
    const std::string field = keeps_values_
                                  ? choice(line, "field", {"real", "double", "integer", "pattern"})
                                  : choice(line, "field", {"real", "double", "integer", "pattern", "complex"});
    pattern_ = field == "pattern";
    complex_ = field == "complex";
    const std::string symmetry = choice(line, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    if (symmetry != "general") matrix_.mirror_sign = symmetry == "skew-symmetric" ? -1 : 1;
    if (pattern_ && matrix_.dense) lines_.fail("an array cannot be a pattern");
    row_ = first_stored_row(0);
  }

  std::int64_t read_sizes() {
    auto line = lines_.next('%');
    if (!line) lines_.fail("the file ends before its size line");
    matrix_.rows = integer(*line, "row count", 0, INT32_MAX);
    matrix_.columns = integer(*line, "column count", 0, INT32_MAX);
    if (matrix_.mirror_sign != 0 && matrix_.rows != matrix_.columns) {
      lines_.fail("a symmetric matrix cannot be ", matrix_.rows, " by ", matrix_.columns);
    }
    std::int64_t count = matrix_.rows * matrix_.columns;
    if (matrix_.mirror_sign != 0) count = (count + matrix_.mirror_sign * matrix_.rows) / 2;
    if (!matrix_.dense) count = integer(*line, "entry count", 0, INT64_MAX);
    expect_end(*line);
    return count;
  }

  std::int64_t integer(std::string_view& line, const char* what, std::int64_t least, std::int64_t most) const {
    const std::string_view word = take_word(line);
    if (word.empty()) lines_.fail("the ", what, " is missing");
    const auto value = to_integer(word);
    if (!value) lines_.fail("the ", what, " ", quoted(word), " is not an integer");
    if (*value < least || *value > most)
      lines_.fail("the ", what, " ", *value, " is out of range: it must be from ", least, " to ", most);
    return *value;
  }

  void expect_end(std::string_view rest) const {
    rest = trimmed(rest);
    if (!rest.empty() && rest.front() != '%') lines_.fail("unexpected ", quoted(rest), " at the end of the line");
  }

  Triplets::Entry coordinate_entry(std::string_view& line) {
    const auto row = static_cast<std::int32_t>(integer(line, "row index", 1, matrix_.rows) - 1);
    const auto column = static_cast<std::int32_t>(integer(line, "column index", 1, matrix_.columns) - 1);
    has_lower_ |= row > column;
    has_upper_ |= row < column;
    if (keeps_values_ && matrix_.mirror_sign != 0 && has_lower_ && has_upper_) {
      lines_.fail("a symmetric file holds one triangle, but entry (", row + 1, ", ", column + 1,
                  ") is in the other; if the file holds the whole matrix, declare it 'general'");
    }
    return {row, column, pattern_ ? 1.0 : value(line)};
  }

  /// Of a complex number, only whether it is zero survives.
  double value(std::string_view& line) const {
    const double real = lines_.real(take_word(line));
    return complex_ ? std::abs(real) + std::abs(lines_.real(take_word(line))) : real;
  }

  std::int32_t first_stored_row(std::int32_t column) const {
    if (matrix_.mirror_sign == 0) return 0;
    return matrix_.mirror_sign > 0 ? column : column + 1;
  }

  Triplets::Entry dense_entry(std::string_view& line) {
    if (row_ == matrix_.rows) row_ = first_stored_row(++column_);
    return {row_++, column_, value(line)};
  }

  LineReader lines_;
  Triplets matrix_;
  bool keeps_values_, pattern_ = false, complex_ = false, has_lower_ = false, has_upper_ = false;
  std::int32_t row_ = 0, column_ = 0;
};

}  // namespace

Triplets read_matrix_market(const Path& path, Wanted wanted) { return MatrixMarketReader(path, wanted).read(); }

void write_matrix_market(std::ostream& out, std::int64_t rows, std::int64_t columns, const ProduceValues& produce) {
  out << "%%MatrixMarket matrix array real general\n" << rows << ' ' << columns << '\n';
  NumberWriter writer(out);
  const auto put_by_columns = [&](std::span<const double> whole_rows) {
    for (std::int64_t j = 0; j < columns; ++j) {
      for (std::int64_t k = j; k < std::ssize(whole_rows); k += columns) {
        writer.put(whole_rows[k]);
        writer.put("\n");
      }
    }
  };
  std::vector<double> kept;
  produce([&](std::span<const double> values) {
    if (columns == 1 || std::ssize(values) == rows * columns) return put_by_columns(values);
    kept.reserve(rows * columns);
    kept.insert(kept.end(), values.begin(), values.end());
  });
  put_by_columns(kept);
}

}  // namespace idem::io
