#include "io/files.hpp"

#include <idem/detail/huge_pages.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <random>

namespace idem::io {
namespace {

namespace fs = std::filesystem;

/// A new file beside its target, removed again unless it is renamed.
class Draft {
 public:
  explicit Draft(const Path& path) : name_(path) {
    std::error_code error;
    // Writing through a link replaces what it points to, not the link.
    target_ = fs::weakly_canonical(path, error);
    if (error) fail(name_, "cannot write: ", error.message());
    const fs::file_status status = fs::status(target_, error);
    if (fs::exists(status) && !fs::is_regular_file(status)) fail(name_, "cannot write: it is not a regular file");
    if (fs::exists(status) && ::access(target_.c_str(), W_OK) != 0) fail_with_errno();
    draft_ = target_.parent_path() / (".idem-" + std::to_string(std::random_device{}()) + ".part");
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail_with_errno();
    if (fs::exists(status)) fs::permissions(draft_, status.permissions(), error);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    ::close(descriptor_);
    ::unlink(draft_.c_str());
  }

  void publish(const std::function<void(std::ostream&)>& write) const {
    std::ofstream stream(draft_, std::ios::binary);
    stream.imbue(std::locale::classic());
    write(stream);
    stream.close();
    if (!stream || ::fsync(descriptor_) != 0 || ::rename(draft_.c_str(), target_.c_str()) != 0) fail_with_errno();
  }

 private:
  [[noreturn]] void fail_with_errno() const { fail(name_, "cannot write: ", std::strerror(errno)); }

  Path name_, target_, draft_;
  int descriptor_ = -1;
};

}  // namespace

InputFile::InputFile(const Path& path) : path_(path) {
  std::error_code error;
  size_ = fs::file_size(path, error);
  if (error) fail(path, "cannot read: ", error.message());
  stream_.open(path, std::ios::binary);
}

std::string InputFile::read(std::size_t first, std::size_t count) {
  auto bytes = detail::with_room_for<std::string>(count);
  bytes.resize(count);
  stream_.seekg(static_cast<std::streamoff>(first));
  if (!stream_.read(bytes.data(), static_cast<std::streamsize>(count)))
    fail(path_, "cannot read: ", stream_.eof() ? "it has become shorter" : std::strerror(errno));
  return bytes;
}

std::string read_bytes(const Path& path) {
  InputFile file(path);
  require_memory(path.string() + ": the file", static_cast<double>(file.size()));
  return file.read(0, file.size());
}

void write_atomically(const Path& path, const std::function<void(std::ostream&)>& write) { Draft(path).publish(write); }

void check_writable(const Path& path) { const Draft probe(path); }

void require_memory(const std::string& what, double bytes) {
  const double memory = static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGE_SIZE));
  if (bytes > memory) {
    throw Error(detail::concatenate(what, " needs ", std::ceil(bytes / 1e9), " GB of memory, and this machine has ",
                                    std::floor(memory / 1e9), " GB"));
  }
}

void require_disk(const Path& path, const std::string& contents, double bytes) {
  const auto room = static_cast<double>(fs::space(fs::absolute(path).parent_path()).available);
  if (bytes > room) fail(path, contents, " take about ", bytes / 1e9, " GB, and the disk has ", room / 1e9, " GB free");
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const auto extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + ")";
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return result;
}

}  // namespace idem::io
