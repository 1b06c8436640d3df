#include <idem/detail/error.hpp>
#include <idem/reductions.hpp>

#include <idem/detail/exponent.hpp>
#include "core/hash.hpp"
#include "reduce/active_reductions.hpp"
#include "reduce/host_result.hpp"

#include <cstring>

namespace idem::detail {
namespace terms {

struct Product {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double sum, double x, double y) const { return fma(x, y, sum); }
};

struct Value {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double sum, double x) const { return sum + x; }
};

struct Magnitude {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double sum, double x) const { return sum + abs(x); }
};

struct ScaledSquare {
  double scale;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double sum, double x) const { return fma(scale * x, scale * x, sum); }
};

}  // namespace terms

template <class Term, class Vector>
struct ReductionStep {
  static constexpr int sums = 1;
  Term term;
  Vector x, y;
  double* result;

  KOKKOS_FORCEINLINE_FUNCTION static bool load() { return true; }

  template <class Strip, class LaneSums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, LaneSums& sum) const {
    strip.each([&](int lane) {
      const std::int64_t i = strip.first + lane;
      if constexpr (std::is_same_v<Term, terms::Product>) {
        sum[0][lane] = term(sum[0][lane], x[i], y[i]);
      } else {
        sum[0][lane] = term(sum[0][lane], x[i]);
      }
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<sums>& totals) const { *result = totals[0]; }
};

template <class Exec, class Term, class T>
double reduce(const char* label, const Exec& exec, Domain domain, Term term, Strided<T> x, Strided<T> y = {}) {
  return sum_for_host(label, exec, [&](PartialSums partials, double* result) {
    if (x.is_contiguous() && y.is_contiguous()) {
      sweep(label, exec, domain, ReductionStep<Term, T*>{term, x.data, y.data, result}, partials);
    } else {
      sweep(label, exec, domain, ReductionStep<Term, Strided<T>>{term, x, y, result}, partials);
    }
  });
}

template <class Scalar, class Exec>
double ActiveReductions<Scalar, Exec>::dot(const Exec& exec, Domain domain, Vector x, Vector y) {
  require(x.size == y.size, "idem::dot: x has ", x.size, " entries but y has ", y.size);
  return reduce("idem::Reductions::dot", exec, domain, terms::Product{}, x, y);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::sum(const Exec& exec, Vector x) {
  return reduce("idem::Reductions::sum", exec, x.size, terms::Value{}, x);
}

template <class Scalar, class Exec>
double ActiveReductions<Scalar, Exec>::norm1(const Exec& exec, Domain domain, Vector x) {
  return reduce("idem::Reductions::norm1", exec, domain, terms::Magnitude{}, x);
}

template <class Scalar, class Exec>
double ActiveReductions<Scalar, Exec>::norm2(const Exec& exec, Domain domain, Vector x) {
  const char* const label = "idem::Reductions::norm2";
  const double squares = reduce(label, exec, domain, terms::ScaledSquare{1}, x);
  // Above this bound, whatever was lost to underflow is far below the rounding error.
  if (squares >= 0x1p-900 && is_finite(squares)) return sqrt(squares);
  const double largest = norm_max(exec, domain, x);
  if (largest == 0 || !is_finite(largest)) return largest;
  const double scale = normalising_scale(largest);
  return sqrt(reduce(label, exec, domain, terms::ScaledSquare{scale}, x)) / scale;
}

template <class Scalar, class Exec>
double ActiveReductions<Scalar, Exec>::norm_max(const Exec& exec, Domain domain, Vector x) {
  // The bits of magnitudes order as integers do, with NaN on top.
  std::int64_t largest = 0;
  const ActiveBits active = domain.active;
  Kokkos::parallel_reduce(
      "idem::Reductions::norm_max", IndexRange<Exec>(exec, 0, x.size),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t& so_far) {
        if (active != nullptr && (active[i / strip_lanes] >> i % strip_lanes & 1) == 0) return;
        const double magnitude = abs(static_cast<double>(x[i]));
        std::int64_t bits;
        memcpy(&bits, &magnitude, sizeof bits);
        so_far = max(so_far, bits & INT64_MAX);
      },
      Kokkos::Max<std::int64_t>(largest));
  if (domain.partition != nullptr) largest = greatest(domain.partition->ranks(), largest);
  double result = 0;
  if (largest > 0) std::memcpy(&result, &largest, sizeof result);
  return result;
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::dot(const Exec& exec, Vector x, Vector y) {
  return ActiveReductions<Scalar, Exec>::dot(exec, x.size, x, y);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::norm1(const Exec& exec, Vector x) {
  return ActiveReductions<Scalar, Exec>::norm1(exec, x.size, x);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::norm2(const Exec& exec, Vector x) {
  return ActiveReductions<Scalar, Exec>::norm2(exec, x.size, x);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::norm_max(const Exec& exec, Vector x) {
  return ActiveReductions<Scalar, Exec>::norm_max(exec, x.size, x);
}

template <class Scalar, class Exec>
std::int64_t Reductions<Scalar, Exec>::digest(const Exec& exec, Vector x, const Ranks& ranks) {
  const std::int64_t first = starts_of(ranks, x.size)[ranks.rank()];
  std::uint64_t own = 0;
  Kokkos::parallel_reduce(
      "idem::Reductions::digest", IndexRange<Exec>(exec, 0, x.size),
      KOKKOS_LAMBDA(std::int64_t i, std::uint64_t& total) {
        constexpr std::uint64_t infinity = std::uint64_t{0x7FF} << 52;
        const auto bits = bit_cast<std::uint64_t>(static_cast<double>(x[i]));
        total += hash(((bits & INT64_MAX) > infinity ? UINT64_MAX : bits) ^ (first + i) * 0xD6E8FEB86659FD93ULL);
      },
      own);
  const std::vector<std::uint64_t> all = each_ranks(ranks, own);
  return static_cast<std::int64_t>(std::accumulate(all.begin(), all.end(), std::uint64_t{0}));
}

IDEM_INSTANTIATE(struct ActiveReductions)
IDEM_INSTANTIATE(struct Reductions)

}  // namespace idem::detail
