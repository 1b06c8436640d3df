// The FFT libraries: FFTW on a CPU, cuFFT on CUDA.
#pragma once

#include "core/spaces.hpp"
#include "spectrum/roots.hpp"

#include <memory>
#include <vector>

namespace idem::detail::spectrum {

/// Whether the libraries transform this length directly. Others take them about ten times as long.
bool is_smooth(std::int64_t length);

/// The time for one line of a smooth length, with a pass to fill it, in arbitrary units.
double fft_cost(std::int64_t length, bool on_host);

/// The most workspace that lines of this length need, as a multiple of their own size.
int fft_workspace_factor(std::int64_t length, bool on_host);

/// The distance between lines.
std::int64_t fft_pitch(std::int64_t length, bool on_host);

/// Forward transforms in place.
template <class Scalar, class Exec>
class Fft {
 public:
  /// `batches` are the numbers of lines to plan for, in ascending order.
  Fft(const Exec& exec, std::int64_t length, const std::vector<std::int64_t>& batches);
  ~Fft();

  std::int64_t workspace_bytes() const;

  /// Transforms the first `count` lines, and perhaps the rest of the smallest batch that holds them. On a CPU they must
  /// be aligned as a View is.
  void transform(Complex<Scalar>* lines, std::int64_t count, void* workspace) const;

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace idem::detail::spectrum
