#include "io/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace idem::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

std::string from_utf16(const Path& path, std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size(), out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) fail(path, "it starts as UTF-16 but is not; save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

template <class Number>
std::optional<Number> parse_whole(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string read_text(const Path& path) {
  std::string text = read_bytes(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = from_utf16(path, std::move(text));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  // The Ctrl-Z with which DOS tools end a file.
  if (text.ends_with('\x1A')) text.pop_back();
  if (text.find('\0') != std::string::npos)
    fail(path, "this is not text; if it is compressed, unpack it, or else save it as UTF-8");
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  const auto* const first = std::ranges::find_if_not(text, is_blank);
  const auto* const last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

std::optional<double> to_real(std::string_view word) {
  if (const auto value = parse_whole<double>(word)) return value;
  std::string with_e = lowercase(word);
  std::ranges::replace(with_e, 'd', 'e');
  constexpr std::string_view typeset_minus = "\u2212";
  if (with_e.starts_with(typeset_minus)) with_e.replace(0, typeset_minus.size(), "-");
  return parse_whole<double>(with_e);
}

std::optional<std::int64_t> to_integer(std::string_view word) {
  if (const auto value = parse_whole<std::int64_t>(word)) return value;
  const auto real = to_real(word);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::string to_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string_view NumberWriter::put(double value) {
  char* const first = room();
  const std::string_view text(first, std::to_chars(first, first + longest, value).ptr);
  used_ += text.size();
  return text;
}

void NumberWriter::flush() {
  out_.write(buffer_.data(), static_cast<std::streamsize>(used_));
  used_ = 0;
}

std::string quoted(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::optional<std::string_view> LineReader::next(char comment) {
  while (position_ < text_.size()) {
    const std::size_t end = std::min(text_.find('\n', position_), text_.size());
    const std::string_view line = std::string_view(text_).substr(position_, end - position_);
    position_ = std::min(end + 1, text_.size());
    ++line_;
    if (const auto content = trimmed(line); !content.empty() && content.front() != comment) return line;
  }
  return std::nullopt;
}

double LineReader::real(std::string_view word) const {
  if (const auto value = to_real(word)) return *value;
  if (word.empty()) fail("a value is missing");
  fail(quoted(word), " is not a number that a double can hold");
}

}  // namespace idem::io
