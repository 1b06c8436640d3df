#include "io/array_file.hpp"

#include "io/formats.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace idem::io {
namespace {

std::int64_t product(std::span<const std::int64_t> extents) {
  // The other extents of an empty array may be too large to multiply.
  if (std::ranges::count(extents, 0) > 0) return 0;
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies{});
}

std::vector<double> cut(std::vector<double> values, const Runs& runs) {
  if (runs.count * runs.length == std::ssize(values)) return values;
  std::vector<double> kept;
  kept.reserve(runs.count * runs.length);
  for (std::int64_t run = 0; run < runs.count; ++run)
    kept.insert(kept.end(), values.begin() + runs.start(run), values.begin() + runs.start(run) + runs.length);
  return kept;
}

ArrayFile::Contents open(const Path& path, Entries entries) {
  const Format format = format_of(path);
  if (format == Format::npy) return open_npy(path);
  if (format == Format::csv) {
    Array array = read_csv(path, entries);
    const Shape shape = array.shape;
    return {shape, Precision::float64, [array = std::move(array)](const Slice& slice) mutable {
              return cut(std::move(array.values), runs_of(array.shape, slice));
            }};
  }
  Triplets matrix = read_matrix_market(path);
  const Shape shape{matrix.rows, matrix.columns};
  return {shape, Precision::float64, [path, shape, matrix = std::move(matrix)](const Slice& slice) {
            std::vector<double> values = to_dense(path, matrix);
            return cut(std::move(values), runs_of(shape, slice));
          }};
}

/// `array` is this slice of the file.
void check_finite(const Path& path, const Array& array, const Slice& slice) {
  const auto found = std::ranges::find_if(array.values, [](double x) { return !std::isfinite(x); });
  if (found == array.values.end()) return;
  const std::array names{"matrix ", "row ", "column "};
  std::string place;
  std::int64_t rest = found - array.values.begin();
  for (auto axis = std::ssize(array.shape); axis-- > 0; rest /= array.shape[axis]) {
    const std::int64_t name = axis + 3 - std::max<std::int64_t>(std::ssize(array.shape), 2);
    const std::int64_t index = rest % array.shape[axis] + (std::cmp_equal(axis, slice.axis) ? slice.first : 0);
    place = detail::concatenate(", ", names[std::max<std::int64_t>(name, 0)], index + 1, place);
  }
  fail(path, place.empty() ? "its one value" : place.substr(2) + " (counting from 1)", ": ", *found, " is not finite");
}

}  // namespace

Format format_of(const Path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".npy") return Format::npy;
  if (extension == ".mtx") return Format::matrix_market;
  if (extension == ".csv") return Format::csv;
  fail(path, "the extension must be .npy, .mtx or .csv");
}

Runs runs_of(const Shape& shape, const Slice& slice) {
  const std::int64_t total = product(shape);
  if (total == 0 || slice.first == slice.last) return {0, 0, 0, 0};
  if (shape.empty() || slice.last - slice.first == shape[slice.axis]) return {1, total, 0, total};
  const std::int64_t width = product(std::span(shape).subspan(slice.axis + 1)), stride = shape[slice.axis] * width;
  return {total / stride, (slice.last - slice.first) * width, slice.first * width, stride};
}

ArrayFile::ArrayFile(const Path& path, Entries entries)
    : path_(path), entries_(entries), contents_(open(path, entries)) {}

Array ArrayFile::read() { return read({0, 0, shape().empty() ? 1 : shape().front()}); }

Array ArrayFile::read(const Slice& slice) {
  Array array{shape(), std::exchange(contents_.values, nullptr)(slice), precision()};
  if (!array.shape.empty()) array.shape[slice.axis] = slice.last - slice.first;
  if (entries_ == Entries::finite) check_finite(path_, array, slice);
  return array;
}

Array read_array(const Path& path, Entries entries) { return ArrayFile(path, entries).read(); }

void write_array(const Path& path, const Shape& shape, Precision precision, const ProduceValues& produce) {
  const Format format = format_of(path);
  if (format != Format::npy && shape.size() > 2) fail(path, "an array with ", shape.size(), " axes needs .npy");
  const std::int64_t rows = shape.empty() ? 1 : shape[0], columns = shape.size() == 2 ? shape[1] : 1;
  write_atomically(path, [&](std::ostream& out) {
    if (format == Format::npy) return write_npy(out, shape, precision, produce);
    format == Format::csv ? write_csv(out, columns, produce) : write_matrix_market(out, rows, columns, produce);
  });
}

void write_array(const Path& path, const Array& array) {
  detail::require(product(array.shape) == std::ssize(array.values), "idem::io::write_array: the shape has ",
                  product(array.shape), " entries but there are ", array.values.size(), " values");
  write_array(path, array.shape, array.precision, [&](const TakeValues& take) { take(array.values); });
}

void check_array_output(const Path& path) {
  format_of(path);
  check_writable(path);
}

}  // namespace idem::io
