#include <idem/fingerprint.hpp>
#include <idem/pattern_spectrum.hpp>

#include "common/backend.hpp"
#include "common/interrupt.hpp"
#include "common/transfer.hpp"
#include "core/algorithms.hpp"
#include "io/complex_columns.hpp"
#include "spectrum/job.hpp"
#include "spectrum/picture.hpp"

namespace idem::app {
namespace {

/// Passes the tiles to `take`, if there is one.
template <class Scalar, class Exec>
SpectrumSummary summarize(PatternSpectrum<Scalar, Exec>& spectrum, const io::TakeColumns<Scalar>& take,
                          const Ranks& ranks = {}) {
  using Number = std::complex<Scalar>;
  // A consumer costs a pass over each tile, so only a long job gets a progress bar for its own sake.
  if (!take && spectrum.rows() * spectrum.columns() < (detail::runs_on_host<Exec> ? 1 << 28 : std::int64_t{1} << 36))
    return spectrum.summarize({}, ranks);
  ProgressBar bar;
  std::vector<Number> copy;
  return spectrum.summarize(
      [&](const Exec& exec, std::int64_t first_v, const auto& tile) {
        detail::fence(exec, "idem::app::tile");
        bar.update(static_cast<double>(first_v * ranks.size()) / static_cast<double>(spectrum.half_columns()));
        if (!take) return;
        const auto* values = reinterpret_cast<const Number*>(tile.data());
        if (!detail::runs_on_host<Exec>) {
          copy.resize(tile.size());
          detail::copy_to_host(exec, reinterpret_cast<Scalar*>(copy.data()), reinterpret_cast<const Scalar*>(values),
                               2 * tile.size());
          values = copy.data();
        }
        take({values, tile.size()});
      },
      ranks);
}

template <class Scalar, class Exec>
ExitCode run(const Exec& exec, const SpectrumSettings& settings, const io::SparseMatrix& pattern,
             const Invocation& invocation) {
  // One rank writes the file, and so must see every tile.
  if (!settings.spectrum.empty() && !invocation.leads()) return success;
  SpectrumOptions options = settings.options;
  if (settings.picture.empty()) options.picture_side = 0;
  const Stopwatch setup;
  PatternSpectrum<Scalar, Exec> spectrum(exec, upload<std::int64_t>(exec, pattern.offsets),
                                         upload<int>(exec, pattern.indices), pattern.columns, options);
  const double setup_ms = setup.milliseconds();

  const Stopwatch solve;
  SpectrumSummary summary;
  if (settings.spectrum.empty()) {
    summary = summarize<Scalar>(spectrum, {}, invocation.ranks);
  } else {
    catch_interrupts();
    io::write_complex_columns<Scalar>(settings.spectrum, spectrum.rows(), spectrum.half_columns(),
                                      [&](const auto& take) {
                                        summary = summarize<Scalar>(spectrum, [&](auto values) {
                                          if (was_interrupted())
                                            io::fail(settings.spectrum, "interrupted before it was written");
                                          take(values);
                                        });
                                      });
  }
  const double solve_ms = solve.milliseconds();
  if (!invocation.leads()) return success;
  if (!settings.picture.empty()) write_picture(settings.picture, summary.picture);

  Fingerprint fingerprint;
  fingerprint.add(summary.energy);
  for (const auto& [u, v, value] : summary.peaks)
    fingerprint.add_integer(u).add_integer(v).add(value.real()).add(value.imag());
  Report report = report_on(settings, pattern, summary);
  report.add_run(Exec::name(), fingerprint.hex(), setup_ms, solve_ms);
  report.print(invocation.json);
  return summary.status == SpectrumStatus::success ? success : fell_short;
}

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  const About about{"idem-spectrum", "Takes the 2-D Fourier transform of a sparse matrix's pattern."};
  return run_app_with<SpectrumSettings>(
      about, argc, argv, [](const SpectrumSettings& settings, const Invocation& invocation, Backend backend) {
        const idem::io::SparseMatrix pattern = load(settings);
        return on_backend(invocation, backend, [&]<class Exec>(const Exec& exec) {
          if (settings.precision == idem::io::Precision::float32)
            return run<float>(exec, settings, pattern, invocation);
          return run<double>(exec, settings, pattern, invocation);
        });
      });
}
