#pragma once

#include <idem/spectrum_result.hpp>

#include <filesystem>

namespace idem::app {

/// In grey, from black at the weakest pixel to white at the strongest.
void write_picture(const std::filesystem::path& path, const SpectrumPicture& picture);

}  // namespace idem::app
