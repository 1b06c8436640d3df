// A census in a JSON file, with a version and a CRC-32.
#pragma once

#include <idem/census.hpp>

#include <filesystem>

namespace idem::app {

void save_checkpoint(const std::filesystem::path& path, const Census& census);
/// Throws if it is damaged, from a later release, or for another n.
Census load_checkpoint(const std::filesystem::path& path, int n);

}  // namespace idem::app
