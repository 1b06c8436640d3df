#include <idem/pattern_spectrum.hpp>

#include "spectrum/bins.hpp"
#include "spectrum/summarizer.hpp"
#include "spectrum/tile_source.hpp"

namespace idem {

using namespace detail::spectrum;
using detail::require;

namespace {

void check_option(const char* name, std::int64_t value, std::int64_t most = INT64_MAX) {
  require(value >= 0, "idem::PatternSpectrum: ", name, " is ", value, ", and must not be negative");
  require(value <= most, "idem::PatternSpectrum: ", name, " is ", value, "; the limit is ", most);
}

}  // namespace

template <class Scalar, class Exec>
class PatternSpectrum<Scalar, Exec>::State {
 public:
  State(const Exec& instance, const HostPattern& host, const Plan& plan, const SpectrumOptions& options)
      : exec(instance),
        pattern(exec, host),
        tiles(exec, host, *pattern, plan),
        summarizer(exec, *pattern, plan, options),
        bins(exec, *pattern) {
    wait();
  }

  void wait() const { detail::fence(exec, "idem::PatternSpectrum"); }

  void hand_over(const RawTile<Scalar>& tile, const Consumer& consume) const {
    store_tile(exec, tile, {tiles.spare(), pattern->rows, tile.count, 1, pattern->rows, true});
    consume(exec, tile.first_v, Tile(tiles.spare(), pattern->rows, tile.count));
  }

  Exec exec;
  StoredPattern<Exec> pattern;
  TileSource<Scalar, Exec> tiles;
  Summarizer<Scalar, Exec> summarizer;
  BinEvaluator<Exec> bins;
};

template <class Scalar, class Exec>
PatternSpectrum<Scalar, Exec>::PatternSpectrum(const Exec& exec, const Graph& graph, const SpectrumOptions& options) {
  check_shape(graph.rows, graph.columns);
  check_option("workspace_bytes", options.workspace_bytes);
  check_option("peaks", options.peaks, SpectrumOptions::most_peaks);
  check_option("peak_exclusion", options.peak_exclusion);
  check_option("picture_side", options.picture_side, SpectrumOptions::largest_picture_side);
  const HostPattern host =
      canonical(graph.rows, graph.columns, graph.entries, IndicesOnHost(exec, graph.offsets, graph.rows + 1).array,
                IndicesOnHost(exec, graph.indices, graph.entries).array);
  const Machine machine{detail::runs_on_host<Exec>, exec.concurrency(), sizeof(Scalar), block_rows<Scalar>};
  state_ = std::make_unique<State>(exec, host, make_plan(host, machine, options.workspace_bytes), options);
}

template <class Scalar, class Exec>
std::int64_t PatternSpectrum<Scalar, Exec>::rows() const {
  return state_->pattern->rows;
}

template <class Scalar, class Exec>
std::int64_t PatternSpectrum<Scalar, Exec>::columns() const {
  return state_->pattern->columns;
}

template <class Scalar, class Exec>
std::int64_t PatternSpectrum<Scalar, Exec>::entries() const {
  return state_->pattern->entries;
}

template <class Scalar, class Exec>
void PatternSpectrum<Scalar, Exec>::transform(const Output& y) {
  require(y.rows == rows() && y.columns == half_columns(), "idem::PatternSpectrum: the half spectrum is ", rows(),
          " by ", half_columns(), ", but the output is ", y.rows, " by ", y.columns);
  window(y);
}

template <class Scalar, class Exec>
void PatternSpectrum<Scalar, Exec>::window(const Output& y) {
  require(y.rows <= rows() && y.columns <= half_columns(), "idem::PatternSpectrum: a window of ", y.rows, " by ",
          y.columns, " exceeds the half spectrum's ", rows(), " by ", half_columns());
  const bool in_place = state_->tiles.can_work_in(y);
  state_->tiles.for_each_tile(
      {0, y.rows == 0 ? 0 : y.columns}, in_place ? y.data : nullptr, [&](const RawTile<Scalar>& tile) {
        if (!in_place)
          store_tile(state_->exec, tile,
                     {&y(0, tile.first_v), y.rows, tile.count, y.row_stride, y.column_stride, true});
      });
  state_->wait();
}

template <class Scalar, class Exec>
void PatternSpectrum<Scalar, Exec>::evaluate(std::span<const SpectrumBin> bins, const Output& y) {
  require(y.rows == std::ssize(bins) && y.columns == 1, "idem::PatternSpectrum: there are ", bins.size(),
          " bins, but the output is ", y.rows, " by ", y.columns);
  state_->bins.evaluate(bins, y);
}

template <class Scalar, class Exec>
void PatternSpectrum<Scalar, Exec>::for_each_tile(const Consumer& consume, const Ranks& ranks) {
  ranks.together([&] {
    require(static_cast<bool>(consume), "idem::PatternSpectrum: the consumer is empty");
    state_->tiles.for_each_tile(state_->tiles.share_of(ranks), nullptr,
                                [&](const RawTile<Scalar>& tile) { state_->hand_over(tile, consume); });
    state_->wait();
  });
}

template <class Scalar, class Exec>
SpectrumSummary PatternSpectrum<Scalar, Exec>::summarize(const Consumer& consume, const Ranks& ranks) {
  ranks.together([&] {
    state_->summarizer.start();
    state_->tiles.for_each_tile(state_->tiles.share_of(ranks), nullptr, [&](const RawTile<Scalar>& tile) {
      state_->summarizer.add(tile, state_->tiles.spare());
      if (consume) state_->hand_over(tile, consume);
    });
  });
  return state_->summarizer.finish(ranks);
}

template <class Scalar, class Exec>
PatternSpectrum<Scalar, Exec>::PatternSpectrum(PatternSpectrum&&) noexcept = default;
template <class Scalar, class Exec>
PatternSpectrum<Scalar, Exec>& PatternSpectrum<Scalar, Exec>::operator=(PatternSpectrum&&) noexcept = default;
template <class Scalar, class Exec>
PatternSpectrum<Scalar, Exec>::~PatternSpectrum() = default;

IDEM_INSTANTIATE(class PatternSpectrum)

}  // namespace idem
