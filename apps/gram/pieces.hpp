#pragma once

#include <idem/gram_assembler.hpp>

#include "common/report.hpp"
#include "common/transfer.hpp"
#include "gram/job.hpp"

namespace idem::app {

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
      buffer_ = detail::allocate<detail::Array<double, Exec>>(exec, "piece", std::min(rows_, job.held.size()) * width_);
  }

  Design<double, Exec> shape() { return load(0, 0).first; }

  void assemble(GramAssembler<double, Exec>& gram, const GramOutputs<double, Exec>& outputs, const Ranks& ranks) {
    const Ranks::Range own = ranks.share_of(job_.rows);
    ProgressBar bar;
    const auto add_rows = [&](std::int64_t first, std::int64_t last) {
      for (; first < last; first += rows_) {
        if (ranks.rank() == 0) bar.update(static_cast<double>(first) / static_cast<double>(own.size()));
        const auto [design, weights] = load(own.first - job_.held.first + first, std::min(rows_, last - first));
        gram.add(design, weights);
      }
    };
    gram.assemble_in_pieces(own.size(), add_rows, outputs);
  }

 private:
  using Channel = typename Design<double, Exec>::Channel;
  static constexpr std::int64_t piece_values = 1 << 25;

  /// `first` counts the held rows. Both are good until the next call.
  std::pair<Design<double, Exec>, typename GramAssembler<double, Exec>::Weights> load(std::int64_t first,
                                                                                      std::int64_t count) {
    used_ = 0;
    std::vector<Table<Exec>> channels;
    std::vector<Channel> response;
    for (std::int64_t c = 0; c < job_.channels; ++c) {
      channels.push_back(show(job_.design, c * job_.held.size() + first, count, job_.columns));
      if (job_.responses > 0)
        response.emplace_back(show(job_.response, c * job_.held.size() + first, count, job_.responses));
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

}  // namespace idem::app
