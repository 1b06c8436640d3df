#pragma once

#include <idem/detail/error.hpp>
#include <idem/io.hpp>

#include <fstream>
#include <functional>
#include <string>

namespace idem::io {

using Path = std::filesystem::path;
using Shape = std::vector<std::int64_t>;

template <class... Parts>
[[noreturn]] void fail(const Path& path, const Parts&... cause) {
  throw Error(detail::concatenate(path.string(), ": ", cause...));
}

class InputFile {
 public:
  explicit InputFile(const Path& path);

  std::size_t size() const { return size_; }
  std::string read(std::size_t first, std::size_t count);

 private:
  Path path_;
  std::size_t size_;
  std::ifstream stream_;
};

std::string read_bytes(const Path& path);

/// Writes beside `path` and renames, once everything is on the disk.
void write_atomically(const Path& path, const std::function<void(std::ostream&)>& write);

void check_writable(const Path& path);

/// Refuses `what` if it needs more than the machine's memory.
void require_memory(const std::string& what, double bytes);

/// Refuses `contents` if they would not fit on the disk that holds `path`.
void require_disk(const Path& path, const std::string& contents, double bytes);

std::string lowercase(std::string_view text);

/// As NumPy prints it.
std::string shape_text(const Shape& shape);

}  // namespace idem::io
