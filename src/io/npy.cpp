// xtensor reads and writes the header. The data is handled here, because its type is known only at run time and its
// length must be checked before anything is allocated.
#include "io/formats.hpp"

#include <idem/detail/huge_pages.hpp>

#if __has_include(<xtensor/io/xnpy.hpp>)
#include <xtensor/io/xnpy.hpp>
#else
#include <xtensor/xnpy.hpp>
#endif

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <memory>
#include <regex>

namespace idem::io {
namespace {

constexpr char foreign_byte_order = std::endian::native == std::endian::little ? '>' : '<';

struct Header {
  std::string type;
  bool fortran_order = false;
  std::vector<std::size_t> shape;
  std::size_t bytes = 0;
};

Header read_header(const Path& path, const std::string& file) {
  if (!file.starts_with("\x93NUMPY") || file.size() < 12) fail(path, "this is not a NumPy .npy file");
  const std::size_t start = file[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t k = start; k-- > 8;) length = length << 8 | static_cast<unsigned char>(file[k]);
  if (length < 3 || length > 4096 || start + length > file.size()) fail(path, "the header is damaged or cut off");
  Header header;
  header.bytes = start + length;
  const std::string text = file.substr(start, length);
  // xtensor does not survive a missing or mistyped shape.
  const std::regex shape(R"('shape' ?: ?\((\d{1,19}L?(, ?|(?=\))))*\))");
  if (!std::regex_search(text, shape) || text.find("'shape'") != text.rfind("'shape'"))
    fail(path, "the header has no valid shape");
  try {
    xt::detail::parse_header(text, header.type, &header.fortran_order, header.shape);
  } catch (const std::exception& error) {
    fail(path, "this is not an array of plain numbers (", error.what(), ")");
  }
  return header;
}

template <class T>
void decode(const char* bytes, bool swap, std::span<double> values) {
  for (double& value : values) {
    std::array<char, sizeof(T)> item{};
    std::memcpy(item.data(), bytes, sizeof(T));
    if (swap) std::reverse(item.begin(), item.end());
    value = static_cast<double>(std::bit_cast<T>(item));
    bytes += sizeof(T);
  }
}

template <class T>
void encode(std::ostream& out, const Shape& shape, const ProduceValues& produce) {
  xt::detail::write_header(out, xt::detail::build_typestring<T>(), false, shape);
  std::vector<T> piece;
  produce([&](std::span<const double> values) {
    for (auto next = values.begin(); next != values.end(); next += std::ssize(piece)) {
      piece.assign(next, next + std::min<std::ptrdiff_t>(values.end() - next, 1 << 15));
      out.write(reinterpret_cast<const char*>(piece.data()), static_cast<std::streamsize>(piece.size() * sizeof(T)));
    }
  });
}

/// Reverses the axes. It takes several rows at a time, so that it uses whole cache lines of the source.
std::vector<double> to_row_major(const std::vector<double>& values, const Shape& shape) {
  constexpr std::size_t side = 16;
  const std::size_t rows = shape.front(), columns = shape.back(), middles = values.size() / rows / columns;
  auto result = detail::with_room_for<std::vector<double>>(values.size());
  for (std::size_t top = 0; top < rows; top += side) {
    const std::size_t bottom = std::min(top + side, rows);
    result.resize(bottom * middles * columns);
    for (std::size_t middle = 0; middle < middles; ++middle) {
      std::size_t reversed = 0;
      for (std::size_t axis = 1, rest = middle; axis + 1 < shape.size(); rest /= shape[axis++])
        reversed = reversed * shape[axis] + rest % shape[axis];
      for (std::size_t j = 0; j < columns; ++j) {
        for (std::size_t i = top; i < bottom; ++i)
          result[(i * middles + reversed) * columns + j] = values[(j * middles + middle) * rows + i];
      }
    }
  }
  return result;
}

class NpyFile {
 public:
  explicit NpyFile(const Path& path)
      : path_(path), file_(path), header_(read_header(path, file_.read(0, std::min<std::size_t>(file_.size(), 8192)))) {
    const std::map<std::string, Decode> decoders{
        {"f4", decode<float>},         {"f8", decode<double>},       {"b1", decode<std::uint8_t>},
        {"i1", decode<std::int8_t>},   {"i2", decode<std::int16_t>}, {"i4", decode<std::int32_t>},
        {"i8", decode<std::int64_t>},  {"u1", decode<std::uint8_t>}, {"u2", decode<std::uint16_t>},
        {"u4", decode<std::uint32_t>}, {"u8", decode<std::uint64_t>}};
    const auto decoder = decoders.find(header_.type.substr(1));
    if (decoder == decoders.end())
      fail(path, "the type is '", header_.type, "'; Idem reads float32, float64, integers and bool");
    decode_ = decoder->second;

    auto needed = static_cast<double>(item_bytes());
    for (const std::size_t extent : header_.shape) {
      if (extent > INT64_MAX / 16) fail(path, "the header gives an extent of ", extent);
      needed *= static_cast<double>(extent);
    }
    const std::size_t present = file_.size() - header_.bytes;
    if (needed != static_cast<double>(present))
      fail(path, "its shape needs ", std::fixed, std::setprecision(0), needed, " bytes of data, but it holds ",
           present);
  }

  Shape shape() const { return {header_.shape.begin(), header_.shape.end()}; }
  Precision precision() const { return header_.type.ends_with("f4") ? Precision::float32 : Precision::float64; }

  std::vector<double> read(const Slice& slice) {
    Shape part = shape();
    const bool is_reversed = header_.fortran_order && part.size() > 1;
    const Runs runs =
        is_reversed ? runs_of({part.rbegin(), part.rend()}, {part.size() - 1 - slice.axis, slice.first, slice.last})
                    : runs_of(part, slice);
    require_memory(path_.string() + ": the array",
                   (is_reversed ? 16 : 8) * static_cast<double>(runs.count * runs.length));
    std::vector<double> values = read(runs);
    if (!is_reversed || values.empty()) return values;
    part[slice.axis] = slice.last - slice.first;
    return to_row_major(values, part);
  }

 private:
  using Decode = decltype(&decode<double>);

  std::int64_t item_bytes() const { return header_.type.back() - '0'; }

  /// Through a window that fits a cache, so that the file is never in memory beside its values, and short runs share a
  /// system call.
  std::vector<double> read(const Runs& runs) {
    auto values = detail::with_room_for<std::vector<double>>(runs.count * runs.length);
    std::string window;
    std::int64_t window_first = 0, window_last = 0;
    for (std::int64_t run = 0; run < runs.count; ++run) {
      for (std::int64_t next = runs.start(run), last = next + runs.length; next < last;) {
        if (next >= window_last) {
          window_first = next;
          window_last = std::min(next + 8192, runs.start(runs.count - 1) + runs.length);
          window = file_.read(header_.bytes + next * item_bytes(), (window_last - next) * item_bytes());
        }
        const std::int64_t count = std::min(last, window_last) - next;
        values.resize(values.size() + count);
        decode_(window.data() + (next - window_first) * item_bytes(), header_.type.front() == foreign_byte_order,
                std::span(values).last(count));
        next += count;
      }
    }
    return values;
  }

  Path path_;
  InputFile file_;
  Header header_;
  Decode decode_ = nullptr;
};

}  // namespace

ArrayFile::Contents open_npy(const Path& path) {
  const auto file = std::make_shared<NpyFile>(path);
  return {file->shape(), file->precision(), [file](const Slice& slice) { return file->read(slice); }};
}

void write_npy(std::ostream& out, const Shape& shape, Precision precision, const ProduceValues& produce) {
  precision == Precision::float32 ? encode<float>(out, shape, produce) : encode<double>(out, shape, produce);
}

void write_complex_npy_header(std::ostream& out, std::int64_t rows, std::int64_t columns, Precision precision) {
  const std::string type = precision == Precision::float32 ? xt::detail::build_typestring<std::complex<float>>()
                                                           : xt::detail::build_typestring<std::complex<double>>();
  xt::detail::write_header(out, type, true, std::vector{rows, columns});
}

}  // namespace idem::io
