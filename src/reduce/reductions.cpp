// Tiles are summed in fixed order and their sums go into an order-free accumulator. That needs no memory beyond what
// Kokkos keeps for its own reductions, so these calls allocate nothing.
#include <idem/detail/error.hpp>
#include <idem/order_free_sum.hpp>
#include <idem/reductions.hpp>

#include "reduce/tile_sum.hpp"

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
struct TileReduction {
  using value_type = OrderFreeAccumulator<double>;

  Term term;
  Vector x, y;
  Tiling tiling;
  std::int64_t tiles;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_tile(const Team& team, value_type& total) const {
    const auto add_strip = [&](const auto& strip, auto& sums) {
      strip.each([&](int lane) {
        const std::int64_t i = strip.first + lane;
        if constexpr (std::is_same_v<Term, terms::Product>) {
          sums[0][lane] = term(sums[0][lane], x[i], y[i]);
        } else {
          sums[0][lane] = term(sums[0][lane], x[i]);
        }
      });
    };
    const double sum = tile_sum<1>(team, tiling.first(team.index), tiling.last(team.index), add_strip)[0];
    if (team.is_leader()) total += sum;
  }

  void operator()(std::int64_t tile, value_type& total) const { add_tile(HostTeam{tile}, total); }

  template <class Member>
  requires(!std::is_integral_v<Member>) KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member,
                                                                                    value_type& total) const {
    double* const scratch = team_scratch(member, tile_sum_scratch(1));
    for (std::int64_t tile = member.league_rank(); tile < tiles; tile += member.league_size()) {
      add_tile(DeviceTeam<Member>{tile, member, scratch}, total);
    }
  }
};

template <class Exec, class Term, class Vector>
double reduce_tiles(const char* label, const Exec& exec, std::int64_t size, Term term, Vector x, Vector y) {
  const Tiling tiling(size);
  const TileReduction<Term, Vector> kernel{term, x, y, tiling, tiling.tiles()};
  OrderFreeAccumulator<double> total;
  if constexpr (!runs_on_host<Exec>) {
    const std::int64_t teams = min<std::int64_t>(kernel.tiles, exec.concurrency() / team_lanes);
    Kokkos::parallel_reduce(label, device_teams(exec, teams, tile_sum_scratch(1)), kernel, OrderFreeSum<double>(total));
  } else if (size >= least_threaded_work) {
    Kokkos::parallel_reduce(label, IndexRange<Exec>(exec, 0, kernel.tiles), kernel, OrderFreeSum<double>(total));
  } else {
    fence(exec, label);
    for (std::int64_t tile = 0; tile < kernel.tiles; ++tile) kernel(tile, total);
  }
  return total.value();
}

template <class Exec, class Term, class T>
double reduce(const char* label, const Exec& exec, Term term, Strided<T> x, Strided<T> y = {}) {
  if (x.is_contiguous() && y.is_contiguous()) return reduce_tiles(label, exec, x.size, term, x.data, y.data);
  return reduce_tiles(label, exec, x.size, term, x, y);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::dot(const Exec& exec, Vector x, Vector y) {
  require(x.size == y.size, "idem::dot: x has ", x.size, " entries but y has ", y.size);
  return reduce("idem::Reductions::dot", exec, terms::Product{}, x, y);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::sum(const Exec& exec, Vector x) {
  return reduce("idem::Reductions::sum", exec, terms::Value{}, x);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::norm1(const Exec& exec, Vector x) {
  return reduce("idem::Reductions::norm1", exec, terms::Magnitude{}, x);
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::norm2(const Exec& exec, Vector x) {
  const char* const label = "idem::Reductions::norm2";
  const double squares = reduce(label, exec, terms::ScaledSquare{1}, x);
  // Above this bound, whatever was lost to underflow is far below the rounding error.
  if (squares >= 0x1p-900 && is_finite(squares)) return sqrt(squares);
  const double largest = norm_max(exec, x);
  if (largest == 0 || !is_finite(largest)) return largest;
  const double scale = normalising_scale(largest);
  return sqrt(reduce(label, exec, terms::ScaledSquare{scale}, x)) / scale;
}

template <class Scalar, class Exec>
double Reductions<Scalar, Exec>::norm_max(const Exec& exec, Vector x) {
  // The bits of magnitudes order as integers do, with NaN on top.
  std::int64_t largest = 0;
  Kokkos::parallel_reduce(
      "idem::Reductions::norm_max", IndexRange<Exec>(exec, 0, x.size),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t & so_far) {
        const double magnitude = abs(static_cast<double>(x[i]));
        std::int64_t bits;
        memcpy(&bits, &magnitude, sizeof bits);
        so_far = max(so_far, bits & INT64_MAX);
      },
      Kokkos::Max<std::int64_t>(largest));
  double result = 0;
  if (largest > 0) std::memcpy(&result, &largest, sizeof result);
  return result;
}

IDEM_INSTANTIATE(struct Reductions)

}  // namespace idem::detail
