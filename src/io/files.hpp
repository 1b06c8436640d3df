#pragma once

#include <idem/detail/error.hpp>
#include <idem/io.hpp>

#include <functional>
#include <ostream>
#include <string>

namespace idem::io {

using Path = std::filesystem::path;

template <class... Parts>
[[noreturn]] void fail(const Path& path, const Parts&... cause) {
  throw Error(detail::concatenate(path.string(), ": ", cause...));
}

std::string read_bytes(const Path& path);

/// Writes beside `path` and renames, once everything is on the disk.
void write_atomically(const Path& path, const std::function<void(std::ostream&)>& write);

void check_writable(const Path& path);

/// Refuses `what` if it needs more than the machine's memory.
void require_memory(const std::string& what, double bytes);

std::string lowercase(std::string_view text);

}  // namespace idem::io
