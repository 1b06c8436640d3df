#include "io/complex_columns.hpp"

#include "io/formats.hpp"
#include "io/text.hpp"

#include <cstring>

namespace idem::io {
namespace {

/// As Python writes them, and `numpy.loadtxt` reads them.
template <class Scalar>
void write_csv_rows(std::ostream& out, const std::vector<std::complex<Scalar>>& values, std::int64_t rows,
                    std::int64_t columns) {
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) {
      const std::complex<Scalar> z = values[j * rows + i];
      out << to_text(z.real()) << (std::signbit(z.imag()) ? "" : "+") << to_text(z.imag())
          << (j + 1 < columns ? "j," : "j\n");
    }
  }
}

}  // namespace

template <class Scalar>
void write_complex_columns(const Path& path, std::int64_t rows, std::int64_t columns,
                           const std::function<void(const TakeColumns<Scalar>&)>& produce) {
  const Format format = format_of(path);
  const double count = static_cast<double>(rows) * static_cast<double>(columns);
  const std::string contents = detail::concatenate(rows, " by ", columns, " complex numbers");
  require_disk(path, contents, count * (format == Format::npy ? 2 * sizeof(Scalar) : 40));
  std::vector<std::complex<Scalar>> kept;
  if (format == Format::csv) {
    require_memory(path.string() + ": a .csv file of " + contents, count * 2 * sizeof(Scalar));
    kept.reserve(rows * columns);
  }
  write_atomically(path, [&](std::ostream& out) {
    if (format == Format::npy)
      write_complex_npy_header(out, rows, columns, sizeof(Scalar) == 4 ? Precision::float32 : Precision::float64);
    if (format == Format::matrix_market)
      out << "%%MatrixMarket matrix array complex general\n" << rows << ' ' << columns << '\n';
    produce([&](std::span<const std::complex<Scalar>> values) {
      if (format == Format::npy) {
        out.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()));
      } else if (format == Format::matrix_market) {
        for (const auto& z : values) out << to_text(z.real()) << ' ' << to_text(z.imag()) << '\n';
      } else {
        kept.insert(kept.end(), values.begin(), values.end());
      }
      if (!out) fail(path, "cannot write: ", std::strerror(errno));
    });
    if (format == Format::csv) write_csv_rows(out, kept, rows, columns);
  });
}

template void write_complex_columns(const Path&, std::int64_t, std::int64_t,
                                    const std::function<void(const TakeColumns<float>&)>&);
template void write_complex_columns(const Path&, std::int64_t, std::int64_t,
                                    const std::function<void(const TakeColumns<double>&)>&);

}  // namespace idem::io
