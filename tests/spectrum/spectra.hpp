// Runs a PatternSpectrum from the host.
#pragma once

#include <idem/pattern_spectrum.hpp>

#include "spectrum/patterns.hpp"
#include "support/spaces.hpp"

namespace idem::test {

template <class Scalar>
inline constexpr double spectrum_bound = sizeof(Scalar) == 4 ? 2e-6 : 1e-14;

template <class Scalar, class Exec>
PatternSpectrum<Scalar, Exec> spectrum_of(const Exec& exec, const io::SparseMatrix& a,
                                          const SpectrumOptions& options = {}) {
  return {exec, upload<std::int64_t>(exec, a.offsets), upload<int>(exec, a.indices), a.columns, options};
}

template <class Exec, class Scalar>
Numbers numbers_at(const Exec& exec, const Kokkos::complex<Scalar>* data, std::size_t count) {
  const Values parts =
      doubles(exec, detail::Array<const Scalar, Exec>(reinterpret_cast<const Scalar*>(data), 2 * count));
  Numbers numbers(count);
  for (std::size_t k = 0; k < count; ++k) numbers[k] = {parts[2 * k], parts[2 * k + 1]};
  return numbers;
}

/// An output that starts as NaNs.
template <class Scalar, class Exec, class Layout = Kokkos::LayoutLeft>
struct ComplexOutput {
  detail::Array<Scalar, Exec> parts;
  Kokkos::View<Kokkos::complex<Scalar>**, Layout, typename Exec::memory_space> view;

  ComplexOutput(std::int64_t rows, std::int64_t columns)
      : parts(upload<Scalar>(Exec(), Values(2 * rows * columns, NAN))),
        view(reinterpret_cast<Kokkos::complex<Scalar>*>(parts.data()), rows, columns) {}

  /// In the order of the layout.
  Numbers numbers() const { return numbers_at(Exec(), view.data(), view.size()); }
};

/// By columns.
template <class Scalar, class Exec>
Numbers half_of(PatternSpectrum<Scalar, Exec>& spectrum) {
  const ComplexOutput<Scalar, Exec> y(spectrum.rows(), spectrum.half_columns());
  spectrum.transform(y.view);
  return y.numbers();
}

inline std::string bits_of(const SpectrumSummary& summary) {
  Fingerprint bits;
  for (const auto& [u, v, value] : summary.peaks)
    bits.add_integer(u).add_integer(v).add(value.real()).add(value.imag());
  return bits.add(summary.energy).add(summary.max_magnitude).add(summary.picture.pixels).hex();
}

}  // namespace idem::test
