// A table of numbers, separated by commas, semicolons, tabs or blanks, under any number of title and header lines.
#include <idem/detail/huge_pages.hpp>

#include "io/formats.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace idem::io {
namespace {

using Fields = std::vector<std::string_view>;

char separator_of(std::string_view line) {
  bool in_quotes = false;
  std::string outside;
  for (const char c : trimmed(line)) {
    if (c == '"') in_quotes = !in_quotes;
    if (!in_quotes) outside += c;
  }
  for (const char c : {';', '\t', ',', '|'}) {
    if (outside.find(c) != std::string::npos) return c;
  }
  return ' ';
}

/// Without quotes, and without the empty fields that spreadsheets leave at the end.
void split(std::string_view line, char separator, Fields& fields) {
  fields.clear();
  while (!trimmed(line).empty()) {
    std::string_view field;
    if (separator == ' ') {
      field = take_word(line);
    } else {
      const std::size_t quote_end = trimmed(line).starts_with('"') ? line.find('"', line.find('"') + 1) : 0;
      const std::size_t end = std::min(line.find(separator, quote_end), line.size());
      field = trimmed(line.substr(0, end));
      line.remove_prefix(std::min(end + 1, line.size()));
    }
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

/// What spreadsheets and statistics programs write where a number should be.
bool marks_a_gap(std::string_view field) {
  const std::array marks{"NA",   "N/A",     "n/a",     "NULL",  "null",  "None",  "-",
                         "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"};
  return std::ranges::find(marks, field) != marks.end();
}

/// A mistyped number must be an error, not a header.
bool looks_numeric(std::string_view field) {
  if (marks_a_gap(field)) return true;
  const std::size_t digit = field.find_first_of("0123456789");
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  return to_real(field) ||
         (digit != std::string_view::npos && std::none_of(field.begin(), field.begin() + digit, is_letter));
}

/// Above a single column, a line such as "about 1.5" may as well be its first value.
bool may_be_a_value(std::string_view field) {
  for (std::size_t k = 0; k + 2 < field.size(); ++k) {
    const auto is_digit = [&](std::size_t at) { return field[at] >= '0' && field[at] <= '9'; };
    const bool is_wide_digit = field.substr(k, 2) == "\xEF\xBC" && field[k + 2] >= '\x90' && field[k + 2] <= '\x99';
    const bool starts_word = k > 0 && field[k - 1] == ' ';
    if (is_wide_digit ||
        (starts_word && is_digit(k) && to_real(field.substr(k)) && field.find('.', k) != std::string_view::npos))
      return true;
  }
  return false;
}

class CsvReader {
 public:
  CsvReader(const Path& path, Entries entries) : lines_(path), entries_(entries) {}

  Array read() {
    Fields fields;
    while (const auto line = lines_.next('\0')) {
      if (rows_ == 0) separator_ = separator_of(*line);
      split(*line, separator_, fields);
      if (fields.empty() || (fields.front().starts_with('#') && !marks_a_gap(fields.front()))) continue;
      if (rows_ == 0 && !starts_data(fields)) {
        header_columns_ = fields.size();
        last_header_ = trimmed(*line);
        // pandas and R leave the header of their row labels empty.
        has_row_labels_ = fields.front().empty();
        continue;
      }
      if (rows_ == 0) start_table(*line, fields);
      if (has_row_labels_) fields.erase(fields.begin());
      add_row(fields);
    }
    if (rows_ == 0) lines_.fail("the file holds no numbers");
    return {{rows_, static_cast<std::int64_t>(columns_)}, std::move(values_)};
  }

 private:
  template <class... Parts>
  [[noreturn]] void fail_at(std::size_t column, const Parts&... cause) const {
    lines_.fail(cause..., " (row ", rows_, ", column ", column + 1, ")");
  }

  bool starts_data(const Fields& fields) const {
    if (has_row_labels_) return true;
    // pandas numbers the columns that have no names.
    std::size_t counted = 1;
    while (counted < fields.size() && fields[counted] == std::to_string(counted - 1)) ++counted;
    if (fields.front().empty() && counted == fields.size() && header_columns_ != fields.size()) return false;
    const auto filled = std::count_if(fields.begin(), fields.end(), [](auto field) { return !field.empty(); });
    return looks_numeric(fields.front()) || 2 * std::count_if(fields.begin(), fields.end(), looks_numeric) > filled;
  }

  void start_table(std::string_view line, const Fields& fields) {
    // R's write.table quotes its row labels, and gives them no header at all.
    has_row_labels_ |= header_columns_ + 1 == fields.size() && header_columns_ > 0 && line.starts_with('"') &&
                       std::count(line.begin(), line.end(), '"') == 2;
    const std::size_t cells = 1 + std::count(line.begin(), line.end(), separator_);
    const bool ends_in_gaps = separator_ != ' ' && fields.size() < header_columns_ && header_columns_ <= cells;
    // A guess from this row, but never more memory than the file takes.
    const std::size_t likely = (2 + lines_.bytes_left() / (line.size() + 1) * 9 / 8) * fields.size();
    values_ = detail::with_room_for<std::vector<double>>(std::min(likely, lines_.bytes_left() / sizeof(double)));
    columns_ = (ends_in_gaps ? header_columns_ : fields.size()) - (has_row_labels_ ? 1 : 0);
    if (columns_ == 1 && !has_row_labels_ && may_be_a_value(last_header_))
      lines_.fail("the line above, ", quoted(last_header_),
                  ", may be a header or a damaged value; mend it, or start it with #");
  }

  void add_row(const Fields& fields) {
    ++rows_;
    if (fields.size() < columns_) fail_at(fields.size(), "a value is missing");
    if (fields.size() > columns_) {
      lines_.fail("row ", rows_, " has ", fields.size(), " values, but row 1 has none in column ", columns_ + 1);
    }
    if (separator_ == ',' && columns_ == 2 && is_split_decimal(fields)) {
      lines_.fail(fields[0], ",", fields[1],
                  " may be one number with a decimal comma or two; write numbers with a decimal point");
    }
    for (std::size_t column = 0; column < columns_; ++column) {
      const std::string_view field = fields[column];
      if (field.empty()) fail_at(column, "a value is missing");
      const std::optional<double> value = number(field);
      if (!value) fail_at(column, quoted(field), " is not a number that a double can hold");
      if (entries_ == Entries::finite && !std::isfinite(*value)) fail_at(column, quoted(field), " is not finite");
      values_.push_back(*value);
    }
  }

  bool is_split_decimal(const Fields& fields) const {
    if (header_columns_ > 1) return false;
    const auto digits = [](std::string_view text) {
      return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
    };
    if (!digits(fields[0].substr(fields[0].starts_with('-') ? 1 : 0)) || !digits(fields[1])) return false;
    return header_columns_ == 1 || (fields[1].size() > 1 && fields[1].front() == '0') || fields[1].size() > 5;
  }

  std::optional<double> number(std::string_view field) {
    const std::size_t comma = field.find(',');
    has_point_ = has_point_ || field.find('.') != std::string_view::npos;
    has_comma_ |= comma != std::string_view::npos;
    if (has_point_ && has_comma_)
      lines_.fail("with ", quoted(field), " numbers have both points and commas; remove the thousands separators");
    if (comma == std::string_view::npos) return to_real(field);
    // Semicolons are what spreadsheets use where the comma is decimal.
    if (separator_ != ';' && field.size() - comma == 4 && !field.starts_with("0,") && !field.starts_with("-0,")) {
      lines_.fail("the comma in ", quoted(field),
                  " may mark decimals or thousands; write numbers with a decimal point");
    }
    std::string with_point(field);
    with_point[comma] = '.';
    return to_real(with_point);
  }

  LineReader lines_;
  Entries entries_;
  std::vector<double> values_;
  std::int64_t rows_ = 0;
  std::size_t columns_ = 0, header_columns_ = 0;
  std::string last_header_;
  char separator_ = ',';
  bool has_row_labels_ = false, has_point_ = false, has_comma_ = false;
};

}  // namespace

Array read_csv(const Path& path, Entries entries) { return CsvReader(path, entries).read(); }

void write_csv(std::ostream& out, std::int64_t columns, const ProduceValues& produce) {
  NumberWriter writer(out);
  std::int64_t written = 0;
  produce([&](std::span<const double> values) {
    for (const double value : values) {
      const std::string_view text = writer.put(value);
      // Two bare integers could be taken for one number with a decimal comma.
      if (std::ranges::all_of(text, [](char c) { return c == '-' || (c >= '0' && c <= '9'); })) writer.put(".0");
      writer.put(++written % columns == 0 ? "\n" : ",");
    }
  });
}

}  // namespace idem::io
