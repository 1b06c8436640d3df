#include <idem/detail/error.hpp>
#include <idem/kronecker_census.hpp>

#include "dense/product.hpp"
#include "kronecker/row_table.hpp"
#include "kronecker/tally_tiles.hpp"

#include <algorithm>

namespace idem {
namespace detail::kronecker {

template <class Step>
struct StepOfTeam {
  static constexpr int most_warps = Step::threads / warp_lanes, resident_teams = 4;
  Step step;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    step(Crew<Team>{team, team.rank(), team.size(), nullptr}, team.index,
         *reinterpret_cast<typename Step::Scratch*>(team.scratch));
  }
};

/// The coefficients of partition i with all pairs j ≤ k from i on. A crew takes one narrow row of a square, and each
/// pair of rows stands for four pairs of partitions.
struct ListCoefficients {
  static constexpr int threads = 128;
  struct Scratch {};
  Slabs slabs;
  int i, count;
  bool is_conjugate;
  Int128* to;

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const AnyCrew& crew, std::int64_t index, Scratch& /*scratch*/) const {
    const auto a = static_cast<int>(index);
    const int* const numbers = slabs.table.numbers;
    const Slabs::Slab slab = slabs[0];
    for (int c = a + crew.rank; c < slabs.square; c += crew.size) {
      Int128 g[2];
      slabs.coefficients(slab, a, c, g);
      for (int which = 0; which < 4; ++which) {
        const int j = numbers[2 * a + which / 2] - i, k = numbers[2 * c + which % 2] - i;
        if (min(j, k) < 0) continue;
        to[std::int64_t{min(j, k)} * count + max(j, k)] = (which / 2 != which % 2) != is_conjugate ? g[1] : g[0];
      }
    }
  }
};

/// The buffers for some slabs, and their products.
template <class Exec>
class SlabRunner {
 public:
  SlabRunner(const Exec& exec, const RowTable& table, bool for_squares)
      : exec_(exec), workers_(exec, label, sizeof(TallyTiles::Scratch)), multiplier_(exec, table.rows, table.rows) {
    const std::int64_t half = table.rows / 2 + 1, narrow = for_squares ? table.rows : half, outputs = narrow * narrow;
    // Several slabs in one launch fill a GPU's last wave of tiles.
    const std::int64_t room = std::int64_t{1} << (runs_on_host<Exec> ? 20 : 27);
    batch_ = for_squares ? 1 : static_cast<int>(std::clamp<std::int64_t>(room / (narrow * table.classes), 1, 32));
    scaled_ = allocate<Array<double, Exec>>(exec, label, batch_ * narrow * table.heavy_even);
    sums_ = allocate<Array<double, Exec>>(exec, label, batch_ * outputs * 2);
    heavy_scaled_ = allocate<Array<Extended<>, Exec>>(exec, label, batch_ * narrow * table.heavy_count());
    slabs_ = Slabs{table, 0, 0, narrow, outputs, scaled_.data(), sums_.data(), heavy_scaled_.data()};
  }

  int batch() const { return batch_; }

  struct Summed {
    Slabs slabs;
    int narrow = 0, wide = 0;
  };

  Summed sum(int first, int count) const {
    Summed summed{slabs_};
    summed.slabs.first = first;
    for (int k = 0; k < count; ++k) {
      summed.narrow = max(summed.narrow, summed.slabs[k].narrow.count);
      summed.wide = max(summed.wide, summed.slabs[k].wide.count);
    }
    launch("idem::KroneckerCensus::scale", std::int64_t{count} * summed.narrow, ScaleRows{summed.slabs, summed.narrow});
    multiplier_.multiply_batch("idem::KroneckerCensus::multiply", 2 * count, summed.wide, summed.narrow,
                               SlabProducts{summed.slabs});
    return summed;
  }

  Slabs sum_square(int b, int rows) const {
    Slabs slabs = slabs_;
    slabs.first = b;
    slabs.square = rows;
    launch("idem::KroneckerCensus::scale", rows, ScaleRows{slabs, rows});
    multiplier_.multiply_batch("idem::KroneckerCensus::multiply", 2 * divide_up(rows, SlabProducts::band_rows), rows,
                               min(rows, SlabProducts::band_rows), SlabProducts{slabs});
    return slabs;
  }

  template <class Step>
  void launch(const char* name, std::int64_t count, const Step& step) const {
    if constexpr (runs_on_host<Exec>) {
      workers_.for_each_task(name, exec_, count, [&](const Worker& worker) {
        step(Solo{}, worker.index, *reinterpret_cast<typename Step::Scratch*>(worker.scratch));
      });
    } else {
      for_each_warp_team(name, exec_, {count, StepOfTeam<Step>::most_warps, sizeof(typename Step::Scratch)},
                         StepOfTeam<Step>{step});
    }
  }

 private:
  static constexpr const char* label = "idem::KroneckerCensus::slabs";

  Exec exec_;
  Workers<Exec> workers_;
  Multiplier<double, Exec> multiplier_;
  int batch_;
  Array<double, Exec> scaled_, sums_;
  Array<Extended<>, Exec> heavy_scaled_;
  Slabs slabs_ = {};
};

struct ClearTotals {
  TileTotals* totals;
  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const { totals[index] = TileTotals{}; }
};

}  // namespace detail::kronecker

namespace kronecker = detail::kronecker;
using detail::divide_up;
using kronecker::TallyTiles;

template <class Exec>
struct KroneckerCensus<Exec>::State {
  Exec exec;
  int n;
  kronecker::OwnedRowTable<Exec> rows;
  kronecker::SlabRunner<Exec> runner;
  detail::Array<kronecker::Repeats, Exec> repeats;
  std::vector<kronecker::TileTotals> totals_here;
  detail::Array<kronecker::TileTotals, Exec> totals;

  State(const Exec& instance, int order, double rounding_budget)
      : exec(instance),
        n(order),
        rows(exec, n, rounding_budget),
        runner(exec, rows.table, false),
        repeats(detail::copy_of(exec, "idem::KroneckerCensus::repeats", kronecker::Repeats::by_kind())),
        totals_here(runner.batch() * divide_up(rows.table.rows, TallyTiles::tile_wide) *
                    divide_up(rows.table.rows / 2 + 1, TallyTiles::tile_narrow)),
        totals(detail::copy_of(exec, "idem::KroneckerCensus::totals", totals_here)) {}

  kronecker::TileTotals tally(int first, int last) {
    detail::for_each_index("idem::KroneckerCensus::clear", exec, std::ssize(totals_here),
                           kronecker::ClearTotals{totals.data()});
    for (int slab = first; slab < last; slab += runner.batch()) {
      const int count = std::min(runner.batch(), last - slab);
      const auto summed = runner.sum(slab, count);
      const TallyTiles tiles{summed.slabs, divide_up(summed.wide, TallyTiles::tile_wide),
                             divide_up(summed.narrow, TallyTiles::tile_narrow), repeats.data(), totals.data()};
      runner.launch("idem::KroneckerCensus::tally", count * tiles.tiles_wide * tiles.tiles_narrow, tiles);
    }
    detail::copy_to_host(exec, totals_here.data(), totals.data(), totals_here.size());
    Census census(n);
    for (const kronecker::TileTotals& each : totals_here) kronecker::add_to(census, each);
    return kronecker::totals_of(census);
  }
};

template <class Exec>
KroneckerCensus<Exec>::KroneckerCensus(const Exec& exec, int n, const KroneckerOptions& options) {
  kronecker::check_order("idem::KroneckerCensus", n, largest_character_table);
  detail::require(0 <= options.rounding_budget && options.rounding_budget <= KroneckerOptions{}.rounding_budget,
                  "idem::KroneckerCensus: rounding_budget is ", options.rounding_budget,
                  ", but must be from 0 to 0.24");
  state_ = std::make_unique<State>(exec, n, options.rounding_budget);
}

template <class Exec>
double KroneckerCensus<Exec>::bytes_needed(int n) {
  const double smaller = kronecker::CharacterPlan::bytes_needed(n), shapes = kronecker::count_partitions(n, n);
  return 4.2 * shapes * shapes + std::max(smaller, 3.2 * shapes * shapes);
}

template <class Exec>
int KroneckerCensus<Exec>::slabs() const {
  return state_->rows.table.rows;
}

template <class Exec>
Census KroneckerCensus<Exec>::run(int first, int last, const Ranks& ranks) {
  Census census(state_->n);
  const std::vector<kronecker::TileTotals> parts = ranks.gather([&] {
    detail::require(0 <= first && first <= last && last <= slabs(), "idem::KroneckerCensus: the range [", first, ", ",
                    last, ") is not within the ", slabs(), " slabs");
    const auto start_of = [&](int rank) { return kronecker::first_slab_of(census, first, last, rank, ranks.size()); };
    return std::vector{state_->tally(start_of(ranks.rank()), start_of(ranks.rank() + 1))};
  });
  std::fill(census.done.begin() + first, census.done.begin() + last, true);
  for (const kronecker::TileTotals& part : parts) kronecker::add_to(census, part);
  return census;
}

template <class Exec>
void KroneckerCensus<Exec>::each_coefficient(const std::function<void(int, int, std::span<const Int128>)>& take) {
  const char* const label = "idem::KroneckerCensus::list";
  const Exec& exec = state_->exec;
  const std::vector<int>& places = state_->rows.places;
  const kronecker::SlabRunner<Exec> runner(exec, state_->rows.table, true);
  std::vector<Int128> here(places.size() * places.size());
  const auto there = detail::copy_of(exec, label, here);
  for (int i = 0, count = static_cast<int>(places.size()); count > 0; ++i, --count) {
    // The late partitions are the conjugates of early ones, so fewer and fewer rows take part.
    const int rows = (*std::max_element(places.begin() + i, places.end()) >> 1) + 1;
    runner.launch(label, rows,
                  kronecker::ListCoefficients{runner.sum_square(places[i] >> 1, rows), i, count, places[i] % 2 != 0,
                                              there.data()});
    detail::copy_to_host(exec, here.data(), there.data(), std::int64_t{count} * count);
    for (int j = 0; j < count; ++j) take(i, i + j, std::span(here).subspan(std::size_t{1} * j * count + j, count - j));
  }
}

template <class Exec>
KroneckerCensus<Exec>::KroneckerCensus(KroneckerCensus&&) noexcept = default;
template <class Exec>
KroneckerCensus<Exec>& KroneckerCensus<Exec>::operator=(KroneckerCensus&&) noexcept = default;
template <class Exec>
KroneckerCensus<Exec>::~KroneckerCensus() = default;

IDEM_INSTANTIATE_ON_SPACES(class KroneckerCensus)

}  // namespace idem
