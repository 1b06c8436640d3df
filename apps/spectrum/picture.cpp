#include "spectrum/picture.hpp"

#include "io/files.hpp"

#include <png.h>

#include <algorithm>

namespace idem::app {

void write_picture(const io::Path& path, const SpectrumPicture& picture) {
  const auto range = std::ranges::minmax(picture.pixels);
  // A flat spectrum should not show its rounding errors.
  const float scale = 255 / std::max(range.max - range.min, 0.01F);
  std::vector<png_byte> grey(picture.pixels.size());
  std::ranges::transform(picture.pixels, grey.begin(),
                         [&](float pixel) { return static_cast<png_byte>(std::lround((pixel - range.min) * scale)); });

  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.format = PNG_FORMAT_GRAY;
  image.width = static_cast<png_uint_32>(picture.width);
  image.height = static_cast<png_uint_32>(picture.height);
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, grey.data(), 0, nullptr) == 0)
    io::fail(path, image.message);
  io::write_atomically(path, [&](std::ostream& out) { out.write(file.data(), static_cast<std::streamsize>(size)); });
}

}  // namespace idem::app
