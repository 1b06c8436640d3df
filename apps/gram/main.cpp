#include <idem/fingerprint.hpp>
#include <idem/gram_assembler.hpp>

#include "common/backend.hpp"
#include "common/report.hpp"
#include "common/transfer.hpp"
#include "gram/job.hpp"

namespace idem::app {
namespace {

template <class Exec, class T = const double>
using Table = Kokkos::View<T**, Kokkos::LayoutRight, typename Exec::memory_space>;

/// Shows the job's rows to an execution space a piece at a time, so that they need not fit on a GPU.
template <class Exec>
class Pieces {
 public:
  Pieces(const Exec& exec, const GramJob& job)
      : exec_(exec),
        job_(job),
        width_(job.channels * (job.columns + job.responses) + job.packed()),
        rows_(std::max<std::int64_t>(piece_values / width_ / 256, 1) * 256) {
    if (!detail::runs_on_host<Exec>)
      buffer_ = detail::allocate<detail::Array<double, Exec>>(exec, "piece", std::min(rows_, job.rows) * width_);
  }

  Design<double, Exec> shape() { return load(0, 0).first; }

  void add_to(GramAssembler<double, Exec>& gram) {
    ProgressBar bar;
    for (std::int64_t first = 0; first < job_.rows; first += rows_) {
      bar.update(static_cast<double>(first) / static_cast<double>(job_.rows));
      const auto [design, weights] = load(first, std::min(rows_, job_.rows - first));
      gram.add(design, weights);
    }
  }

 private:
  using Channel = typename Design<double, Exec>::Channel;
  static constexpr std::int64_t piece_values = 1 << 25;

  /// Both are good until the next call.
  std::pair<Design<double, Exec>, typename GramAssembler<double, Exec>::Weights> load(std::int64_t first,
                                                                                      std::int64_t count) {
    used_ = 0;
    std::vector<Table<Exec>> channels;
    std::vector<Channel> response;
    for (std::int64_t c = 0; c < job_.channels; ++c) {
      channels.push_back(show(job_.design, c * job_.rows + first, count, job_.columns));
      if (job_.responses > 0) response.emplace_back(show(job_.response, c * job_.rows + first, count, job_.responses));
    }
    Design<double, Exec> design;
    design.set_response(response);
    std::int64_t column = 0;
    for (const std::int64_t width : job_.blocks) {
      std::vector<Channel> block;
      block.reserve(channels.size());
      for (const auto& table : channels)
        block.emplace_back(Kokkos::subview(table, Kokkos::ALL, std::pair(column, column + width)));
      design.add_block(block);
      column += width;
    }
    if (job_.weights.empty()) return {design, {}};
    return {design, show(job_.weights, first, count, job_.packed())};
  }

  Table<Exec> show(const std::vector<double>& values, std::int64_t first, std::int64_t count, std::int64_t columns) {
    const double* const from = values.data() + first * columns;
    if (detail::runs_on_host<Exec>) return Table<Exec>(from, count, columns);
    const Table<Exec, double> copy(buffer_.data() + std::exchange(used_, used_ + count * columns), count, columns);
    Kokkos::deep_copy(exec_, copy,
                      Kokkos::View<const double**, Kokkos::LayoutRight, Kokkos::HostSpace>(from, count, columns));
    return copy;
  }

  Exec exec_;
  const GramJob& job_;
  std::int64_t width_, rows_, used_ = 0;
  detail::Array<double, Exec> buffer_;
};

template <class Exec>
ExitCode assemble(const Exec& exec, const GramSettings& settings, const GramJob& job, bool json) {
  // With no file named, both Grams are still made, for the fingerprint and the time.
  const bool for_weighted = !settings.weighted_gram.empty() || !settings.moments.empty();
  GramOptions options;
  options.weighted = for_weighted || settings.structural_gram.empty();
  options.structural = !for_weighted || !settings.structural_gram.empty();
  options.most_rows = job.rows;
  std::int64_t height = job.columns, width = job.columns;
  if (!settings.pair.empty()) {
    options.block_pair = {static_cast<int>(settings.pair[0] - 1), static_cast<int>(settings.pair[1] - 1)};
    height = job.blocks[settings.pair[0] - 1];
    width = job.blocks[settings.pair[1] - 1];
  }
  io::require_memory(detail::concatenate("a Gram matrix of ", height, " by ", width),
                     48.0 * static_cast<double>(height) * static_cast<double>(width + job.responses));

  const Stopwatch setup;
  Pieces<Exec> pieces(exec, job);
  GramAssembler<double, Exec> gram(exec, pieces.shape(), options);
  const Table<Exec, double> weighted("weighted", options.weighted ? height : 0, width);
  const Table<Exec, double> structural("structural", options.structural ? height : 0, width);
  const Table<Exec, double> moments("moments", options.weighted ? height : 0, job.responses);
  GramOutputs<double, Exec> outputs;
  if (weighted.size() > 0) outputs.weighted = weighted;
  if (structural.size() > 0) outputs.structural = structural;
  if (moments.size() > 0) outputs.moments = moments;
  const double setup_ms = setup.milliseconds();

  const Stopwatch solve;
  pieces.add_to(gram);
  gram.finish(outputs);
  detail::fence(exec, "idem::app::assemble");
  const double solve_ms = solve.milliseconds();

  Fingerprint fingerprint;
  bool is_finite = true;
  const auto publish = [&](const Table<Exec, double>& table, const io::Path& path) {
    const io::Array array{{height, static_cast<std::int64_t>(table.extent(1))},
                          download(exec, detail::Array<double, Exec>(table.data(), table.size()))};
    fingerprint.add(array.values);
    is_finite &= std::all_of(array.values.begin(), array.values.end(), [](double x) { return std::isfinite(x); });
    if (!path.empty()) io::write_array(path, array);
  };
  publish(weighted, settings.weighted_gram);
  publish(structural, settings.structural_gram);
  publish(moments, settings.moments);

  Report report;
  report.add("status", is_finite ? "success" : "overflow");
  report.add("rows", job.rows);
  report.add("columns", job.columns);
  report.add("channels", job.channels);
  report.add("backend", Exec::name());
  report.add("fingerprint", fingerprint.hex());
  report.add("setup_ms", setup_ms);
  report.add("solve_ms", solve_ms);
  report.print(json);
  return is_finite ? success : fell_short;
}

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  GramSettings settings;
  Backend backend{};
  idem::params::Schema schema;
  idem::app::bind(schema, settings);
  idem::app::bind(schema, backend);
  const About about{"idem-gram", "Assembles a design's Gram matrices, with the same bits on every back end."};
  return run_app(about, schema, argc, argv, [&](const Invocation& invocation) {
    const GramJob job = load(settings);
    return on_backend(invocation, backend,
                      [&](const auto& exec) { return assemble(exec, settings, job, invocation.json); });
  });
}
