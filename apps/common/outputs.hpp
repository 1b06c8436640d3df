#pragma once

#include "io/files.hpp"

#include <set>

namespace idem::app {

/// Fails early if an output cannot be written, or would overwrite an input or another output. Paths may be empty.
inline void check_outputs(const std::vector<io::Path>& inputs, const std::vector<io::Path>& outputs,
                          void (*check)(const io::Path&) = io::check_array_output) {
  const auto resolved = [](const io::Path& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  std::set<io::Path> taken;
  for (const io::Path& path : inputs) taken.insert(resolved(path));
  for (const io::Path& path : outputs) {
    if (path.empty()) continue;
    check(path);
    if (!taken.insert(resolved(path)).second) io::fail(path, "this output would overwrite an input or another output");
  }
}

}  // namespace idem::app
