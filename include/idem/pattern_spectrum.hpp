#pragma once

#include <idem/detail/csr.hpp>
#include <idem/detail/matrix.hpp>
#include <idem/ranks.hpp>
#include <idem/spectrum_result.hpp>

#include <functional>
#include <span>

namespace idem {

/// Any integers: u counts modulo the rows, and v modulo the columns.
struct SpectrumBin {
  std::int64_t u, v;
};

/// Y[u, v] = Σ exp(−2πi·(u·r/rows + v·c/columns)) over the stored entries (r, c) of a sparse matrix.
///
/// Values are ignored, rows may be unsorted, and a repeated entry counts once. The constructor copies the pattern.
/// The half spectrum is that of `numpy.fft.rfft2`: every u, and v from 0 to columns / 2. Each call has fenced the
/// instance when it returns.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class PatternSpectrum {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>, "Scalar must be float or double");

 public:
  using Complex = Kokkos::complex<Scalar>;
  using Output = detail::MatrixArgument<Complex, Exec>;
  using Tile = Kokkos::View<const Complex**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  /// `tile(u, j)` is Y[u, first_v + j]. Kernels on the given instance may read it, and need not be waited for.
  using Consumer = std::function<void(const Exec&, std::int64_t first_v, Tile tile)>;

  template <detail::CrsMatrixLike Matrix>
  PatternSpectrum(const Exec& exec, const Matrix& a, const SpectrumOptions& options = {})
      : PatternSpectrum(exec, a.graph.row_map, a.graph.entries, a.numCols(), options) {}

  /// From a CSR graph, with one more offset than rows.
  template <class Offsets, class Indices>
  PatternSpectrum(const Exec& exec, const Offsets& offsets, const Indices& indices, std::int64_t columns,
                  const SpectrumOptions& options = {})
      : PatternSpectrum(exec,
                        Graph{std::max<std::int64_t>(offsets.extent(0), 1) - 1, columns,
                              static_cast<std::int64_t>(indices.extent(0)), detail::index_array<Exec>(offsets),
                              detail::index_array<Exec>(indices)},
                        options) {}

  std::int64_t rows() const;
  std::int64_t columns() const;
  std::int64_t half_columns() const { return columns() / 2 + 1; }
  /// Without repeats.
  std::int64_t entries() const;

  /// The half spectrum, `rows()` by `half_columns()`. LayoutLeft is fastest.
  void transform(const Output& y);
  /// The lowest frequencies, as many as `y` holds. Of its h rows, the last h / 2 are those of negative u.
  void window(const Output& y);
  /// `y(k)` is Y at `bins[k]`, by a direct sum in double.
  void evaluate(std::span<const SpectrumBin> bins, const Output& y);

  /// Hands over the half spectrum in ascending v. Several ranks each take a part of it.
  void for_each_tile(const Consumer& consume, const Ranks& ranks = {});
  /// Stores no spectrum. If there is a consumer, it gets the tiles in the same pass.
  SpectrumSummary summarize(const Consumer& consume = {}, const Ranks& ranks = {});

  PatternSpectrum(PatternSpectrum&&) noexcept;
  PatternSpectrum& operator=(PatternSpectrum&&) noexcept;
  ~PatternSpectrum();

 private:
  struct Graph {
    std::int64_t rows, columns, entries;
    detail::IndexArray offsets, indices;
  };
  PatternSpectrum(const Exec& exec, const Graph& graph, const SpectrumOptions& options);

  class State;
  std::unique_ptr<State> state_;
};

/// One call in place of a PatternSpectrum, in the precision of `y`. It allocates.
template <class Exec, detail::CrsMatrixLike Matrix, class View>
void pattern_spectrum(const Exec& exec, const Matrix& a, const View& y) {
  PatternSpectrum<typename View::value_type::value_type, Exec>(exec, a).transform(y);
}

}  // namespace idem
