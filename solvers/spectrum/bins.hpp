// Single bins, straight from the definition. The entries are cut into fixed shares, which are summed apart and then in
// order.
#pragma once

#include <idem/pattern_spectrum.hpp>

#include "core/extended.hpp"
#include "core/sort.hpp"
#include "spectrum/pattern.hpp"
#include "spectrum/roots.hpp"

namespace idem::detail::spectrum {

struct ExtendedComplex {
  Extended<> real, imaginary;

  KOKKOS_FORCEINLINE_FUNCTION void add(Complex<double> term) {
    real.add(term.real(), 0);
    imaginary.add(term.imag(), 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION Complex<double> value() const {
    return {real.high + real.low, imaginary.high + imaginary.low};
  }
};

struct SumShare {
  Pattern pattern;
  UnitRoots<double> row_root, column_root;
  const SpectrumBin* bins;
  std::int64_t count, share_entries;
  Complex<double>* sums;

  KOKKOS_INLINE_FUNCTION static Phase phase(std::int64_t frequency, std::int64_t n) {
    return {static_cast<std::uint32_t>(frequency % n + n), static_cast<std::uint32_t>(n)};
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const SpectrumBin bin = bins[item % count];
    const Phase down = phase(bin.u, pattern.rows), across = phase(bin.v, pattern.columns);
    const std::int64_t first = item / count * share_entries, last = min(first + share_entries, pattern.entries);
    ExtendedComplex sum;
    int row = count_below(pattern.offsets + 1, static_cast<int>(pattern.rows), first, true);
    for (std::int64_t k = first; k < last; ++row) {
      const std::int64_t stop = min(last, pattern.offsets[row + 1]);
      if (stop == k) continue;
      const Complex<double> factor = row_root(down(row));
      for (; k < stop; ++k) sum.add(times(factor, column_root(across(pattern.column(k)))));
    }
    sums[item] = sum.value();
  }
};

template <class Scalar>
struct AddShares {
  const Complex<double>* sums;
  std::int64_t count, shares, first;
  StridedMatrix<Complex<Scalar>> y;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const {
    ExtendedComplex sum;
    for (std::int64_t share = 0; share < shares; ++share) sum.add(sums[share * count + k]);
    y(first + k, 0) = Complex<Scalar>(static_cast<Scalar>(sum.value().real()), static_cast<Scalar>(sum.value().imag()));
  }
};

template <class Exec>
class BinEvaluator {
 public:
  BinEvaluator(const Exec& exec, const Pattern& pattern)
      : exec_(exec),
        pattern_(pattern),
        share_entries_(max<std::int64_t>(256, divide_up(pattern.entries, 1024))),
        shares_(divide_up(pattern.entries, share_entries_)),
        bins_(allocate<Array<SpectrumBin, Exec>>(exec, label, batch)),
        sums_(allocate<Array<Complex<double>, Exec>>(exec, label, batch * shares_)) {}

  template <class Scalar>
  void evaluate(std::span<const SpectrumBin> bins, const StridedMatrix<Complex<Scalar>>& y) const {
    for (std::int64_t first = 0; first < y.rows; first += batch) {
      const std::int64_t count = min(std::int64_t{batch}, y.rows - first);
      copy_to_device(exec_, bins_.data(), bins.data() + first, count);
      for_each_index(label, exec_, count * shares_,
                     SumShare{pattern_, UnitRoots<double>(pattern_.rows), UnitRoots<double>(pattern_.columns),
                              bins_.data(), count, share_entries_, sums_.data()});
      for_each_index(label, exec_, count, AddShares<Scalar>{sums_.data(), count, shares_, first, y});
    }
    fence(exec_, label);
  }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::bins";
  static constexpr std::int64_t batch = 256;

  Exec exec_;
  Pattern pattern_;
  std::int64_t share_entries_, shares_;
  Array<SpectrumBin, Exec> bins_;
  Array<Complex<double>, Exec> sums_;
};

}  // namespace idem::detail::spectrum
