// How the eigensolvers' steps are spread over a CPU's threads.
#pragma once

#include "eigen/host_subtrees.hpp"

namespace idem::detail::eigen {

/// Runs launches as plain loops, inside a task.
struct OneThread {
  char* scratch;

  template <class Step>
  void groups(const char* /*label*/, std::int64_t count, int /*threads*/, std::size_t /*bytes*/,
              const Step& step) const {
    for (std::int64_t index = 0; index < count; ++index) step(Solo{}, index, scratch);
  }

  const OneThread& multiplier() const { return *this; }
  template <class Describe>
  void multiply_batch(const char* /*label*/, std::int64_t items, int /*rows*/, int /*columns*/,
                      const Describe& describe) const {
    for (std::int64_t item = 0; item < items; ++item) multiply_in(Worker{item, scratch}, describe(item));
  }
};

template <class Scalar, class Exec>
class Cpu {
 public:
  /// The numbers that one thread takes at once.
  static constexpr int thread_lanes = simd_width<Scalar>;

  explicit Cpu(const Exec& exec) : exec_(exec), workers_(exec, "idem::eigen::scratch", 0), multiplier_(exec, 0, 0) {}

  /// Enough matrices to keep the threads busy, and few enough to stay in the caches.
  std::int64_t wave_items(std::int64_t bytes_each) const {
    return bytes_each > 1 << 26 ? 1 : item_step() * max<std::int64_t>((1 << 20) / bytes_each, 1);
  }
  std::int64_t item_step() const { return workers_.count(); }

  static bool has_scratch_for(int /*threads*/, std::size_t /*bytes*/) { return true; }

  /// Allocates for `groups` with so much scratch memory, and for products of up to order `n`.
  void reserve(std::size_t bytes, int n) {
    workers_ = {exec_, "idem::eigen::scratch", max(bytes, HostProduct<Scalar>::scratch_bytes(n, 64))};
    multiplier_ = {exec_, n, n};
  }

  /// Allocates for tridiagonal matrices, and returns the level from which each subtree is one thread's task.
  int prepare(const Tree& tree, const EigenOptions& options) {
    const int level = tree.level_within(is_even(options.batch) && tree.n <= 512 ? 512 : 128);
    workers_ = {exec_, "idem::eigen::scratch",
                HostSubtree<Scalar>::scratch_bytes(tree.largest_node(level), options.vectors)};
    if (level > 0 && options.vectors) multiplier_ = {exec_, tree.largest_node(1), tree.n};
    return level;
  }

  void subtrees(const char* label, const TridiagonalJob<Scalar>& job, const Wave<Scalar>& wave, int level) const {
    in_groups(label, wave.items << level, 128 / wave.workspace.order(),
              [&](std::int64_t index, char* scratch) { HostSubtree<Scalar>::solve(job, wave, level, index, scratch); });
  }

  /// `step(crew, index)` for `count` jobs of up to `size` columns.
  template <class Step>
  void crews(const char* label, std::int64_t count, int size, const Step& step) const {
    in_groups(label, count, 256 / size, [&](std::int64_t index, char*) { step(Solo{}, index); });
  }

  /// `step(crew, index, scratch)` for `count` jobs that suit so many `threads`.
  template <class Step>
  void groups(const char* label, std::int64_t count, int /*threads*/, std::size_t /*bytes*/, const Step& step) const {
    in_groups(label, count, count / (8 * item_step()),
              [&](std::int64_t index, char* scratch) { step(Solo{}, index, scratch); });
  }

  /// `work(machine, first, count)` for ranges that cover the items, where `work` makes many short launches.
  template <class Work>
  void by_items(const char* label, std::int64_t items, const Work& work) const {
    if (!is_even(items)) return work(*this, 0, items);
    in_groups(label, items, 1, [&](std::int64_t item, char* scratch) { work(OneThread{scratch}, item, 1); });
  }

  /// `step(owner, index)` for all roots that each job may have.
  template <class Step>
  void owners(const char* label, std::int64_t count, int size, const Step& step) const {
    using Vectors = Owner<Scalar, true>;
    in_bands(label, count, size, [&](std::int64_t index, Interval band) {
      for (int first = band.first; first < band.end(); first += Vectors::width) step(Vectors{first}, index);
    });
  }

  /// `step(threads, index, column)`, where the threads share the column's rows.
  template <class Step>
  void columns(const char* label, std::int64_t count, int size, const Step& step) const {
    in_bands(label, count, size, [&](std::int64_t index, Interval band) {
      for (int column = band.first; column < band.end(); ++column) step(Solo{}, index, column);
    });
  }

  const Multiplier<Scalar, Exec>& multiplier() const { return multiplier_; }

  void vectors_out(const char* label, const Wave<Scalar>& wave, const Outputs<Scalar>& outputs) const {
    in_bands(label, wave.items, wave.workspace.order(), [&](std::int64_t slot, Interval band) {
      const std::int64_t item = wave.first_item + slot;
      write_vectors(Solo{}, wave.workspace.all(slot), wave.workspace.q(slot), outputs.status[item],
                    outputs.vectors[item], band);
    });
  }

 private:
  /// Whether one item a thread leaves few of them idle.
  bool is_even(std::int64_t items) const { return 4 * items >= 3 * divide_up(items, item_step()) * item_step(); }

  template <class Work>
  void in_groups(const char* label, std::int64_t count, std::int64_t group, const Work& work) const {
    group = max<std::int64_t>(group, 1);
    workers_.for_each_task(label, exec_, divide_up(count, group), [&](const Worker& worker) {
      for (std::int64_t index = worker.index * group; index < min(count, (worker.index + 1) * group); ++index)
        work(index, worker.scratch);
    });
  }

  template <class Work>
  void in_bands(const char* label, std::int64_t count, int size, const Work& work) const {
    const int bands = divide_up(size, band_columns);
    in_groups(label, count * bands, max(2, 128 / size), [&](std::int64_t index, char*) {
      work(index / bands, piece(size, band_columns, static_cast<int>(index % bands)));
    });
  }

  Exec exec_;
  Workers<Exec> workers_;
  Multiplier<Scalar, Exec> multiplier_;
};

}  // namespace idem::detail::eigen
