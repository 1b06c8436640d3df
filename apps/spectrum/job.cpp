#include "spectrum/job.hpp"

#include "common/outputs.hpp"

namespace idem::app {
namespace {

void check_picture_output(const io::Path& path) {
  if (io::lowercase(path.extension().string()) != ".png") io::fail(path, "the picture's extension must be .png");
  io::check_writable(path);
}

}  // namespace

void bind(params::Schema& schema, SpectrumSettings& settings) {
  schema.add("Matrix", settings.matrix, "The pattern: every stored entry counts once, whatever its value");
  schema.add("Precision", settings.precision, {"double", "float"}, "Of the arithmetic and of the spectrum's file");
  schema.add("Spectrum", settings.spectrum, "Where to write the half spectrum, as numpy.fft.rfft2 gives it");
  schema.add("Picture", settings.picture, "Where to write a PNG of the log magnitude");
  SpectrumOptions& options = settings.options;
  schema.add("Picture Side", options.picture_side, "The most pixels along each side", 1,
             SpectrumOptions::largest_picture_side);
  schema.add("Peaks", options.peaks, "How many of the strongest bins to list", 0, SpectrumOptions::most_peaks);
  schema.add("Peak Exclusion", options.peak_exclusion, "No peak has both |u| and v up to this");
  schema.add("Workspace Bytes", options.workspace_bytes,
             "For tiles and the FFT; 0 is 256 MiB, or more for millions of rows");
}

io::SparseMatrix load(const SpectrumSettings& settings) {
  detail::require(!settings.matrix.empty(), "name the pattern with --matrix=FILE");
  check_outputs({settings.matrix}, {settings.spectrum});
  check_outputs({settings.matrix, settings.spectrum}, {settings.picture}, check_picture_output);
  constexpr std::int64_t table_bytes_per_row = 256, bytes_per_row_and_line = 48;
  io::SparseMatrix pattern = io::read_pattern(settings.matrix, table_bytes_per_row);
  const std::string shape = detail::concatenate(pattern.rows, " by ", pattern.columns);
  if (pattern.rows == 0 || pattern.columns == 0) io::fail(settings.matrix, "a matrix of ", shape, " has no spectrum");
  const std::int64_t lines = std::min<std::int64_t>(32, pattern.columns / 2 + 1);
  io::require_memory(settings.matrix.string() + ": the spectrum of a matrix of " + shape,
                     static_cast<double>(pattern.rows * (table_bytes_per_row + bytes_per_row_and_line * lines)));
  return pattern;
}

Report report_on(const SpectrumSettings& settings, const io::SparseMatrix& pattern, const SpectrumSummary& summary) {
  Report::Table peaks{{"u", "v", "magnitude", "real", "imaginary"}, {}};
  for (const auto& [u, v, value] : summary.peaks)
    peaks.rows.push_back({u, v, std::abs(value), value.real(), value.imag()});
  Report report;
  report.add("status", std::string(to_string(summary.status)));
  report.add("rows", pattern.rows);
  report.add("columns", pattern.columns);
  report.add("entries", pattern.offsets.back());
  report.add("precision", settings.precision == io::Precision::float64 ? "double" : "float");
  report.add("energy", summary.energy);
  report.add("max_magnitude", summary.max_magnitude);
  report.add("peaks", peaks);
  return report;
}

}  // namespace idem::app
