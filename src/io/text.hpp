// Lines, words and numbers of a text file.
#pragma once

#include "io/files.hpp"

#include <array>
#include <optional>
#include <string_view>

namespace idem::io {

/// The file as UTF-8 without a byte-order mark, with lines that end in "\n" or "\r\n".
std::string read_text(const Path& path);

std::string_view trimmed(std::string_view text);

/// Removes the first blank-separated word from `text` and returns it.
std::string_view take_word(std::string_view& text);

/// These accept a leading plus or typeset minus, and Fortran's D exponent. An integer may be written 1e3 or 100.0.
std::optional<double> to_real(std::string_view word);
std::optional<std::int64_t> to_integer(std::string_view word);

/// The shortest text that reads back as the same bits.
std::string to_text(double value);

/// Gathers numbers in that form, and the short marks between them. A stream would take longer over each than its
/// digits.
class NumberWriter {
 public:
  explicit NumberWriter(std::ostream& out) : out_(out) {}
  NumberWriter(const NumberWriter&) = delete;
  NumberWriter& operator=(const NumberWriter&) = delete;
  ~NumberWriter() { flush(); }

  /// Returns the text, which is good until the next call.
  std::string_view put(double value);
  void put(std::string_view mark) { used_ += mark.copy(room(), longest); }

 private:
  static constexpr std::size_t longest = 32;

  char* room() {
    if (used_ + longest > buffer_.size()) flush();
    return buffer_.data() + used_;
  }
  void flush();

  std::ostream& out_;
  std::array<char, 1 << 16> buffer_;
  std::size_t used_ = 0;
};

/// Users' text for a message: quoted, shortened, and without control characters.
std::string quoted(std::string_view text);

class LineReader {
 public:
  explicit LineReader(Path path) : path_(std::move(path)), text_(read_text(path_)) {}

  /// The next line that is neither blank nor starts with `comment`.
  std::optional<std::string_view> next(char comment);

  std::size_t bytes_left() const { return text_.size() - position_; }
  std::string where() const { return detail::concatenate(path_.string(), ":", std::max<std::int64_t>(line_, 1)); }

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... cause) const {
    io::fail(where(), cause...);
  }

  double real(std::string_view word) const;

 private:
  Path path_;
  std::string text_;
  std::size_t position_ = 0;
  std::int64_t line_ = 0;
};

}  // namespace idem::io
