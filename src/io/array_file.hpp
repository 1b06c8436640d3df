// Array files for a process that holds only a part of the array at a time.
#pragma once

#include "io/files.hpp"

#include <span>

namespace idem::io {

/// The indices from `first` up to `last` of one axis, and all of the others.
struct Slice {
  std::size_t axis;
  std::int64_t first, last;
};

/// Gives the shape before memory is spent on the values. Of a .npy file only what is asked for is read; text is parsed
/// whole. Each object serves for one `read`.
class ArrayFile {
 public:
  explicit ArrayFile(const Path& path, Entries entries = Entries::any);

  const Shape& shape() const { return contents_.shape; }
  Precision precision() const { return contents_.precision; }

  Array read();
  Array read(const Slice& slice);

  struct Contents {
    Shape shape;
    Precision precision;
    std::function<std::vector<double>(const Slice&)> values;
  };

 private:
  Path path_;
  Entries entries_;
  Contents contents_;
};

using TakeValues = std::function<void(std::span<const double>)>;
/// Passes on all values in row-major order, in pieces of any size.
using ProduceValues = std::function<void(const TakeValues&)>;

/// Writes the pieces as they come, except that a .mtx file of several columns must wait for the last.
void write_array(const Path& path, const Shape& shape, Precision precision, const ProduceValues& produce);

}  // namespace idem::io
