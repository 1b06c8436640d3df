// Makes a tile's lines from the column indices: X[r, v] = Σ w^(c·v) over the columns c of row r, on the FFT's grid.
//
// A crew takes a block of rows and a group of 16 frequencies around a centre. With b = w^(c·centre) and p = w^(c·j),
// the sums P = Σ Re(b)·p and Q = Σ Im(b)·p give both X[centre + j] = P + iQ and X[centre − j] = conj(P − iQ). So an
// entry costs two multiply-adds for each frequency, and no recurrence is longer than eight steps. The only traffic is
// the write of the lines.
#pragma once

#include "core/workers.hpp"
#include "spectrum/dense_rows.hpp"
#include "spectrum/resampling.hpp"
#include "spectrum/twiddles.hpp"

namespace idem::detail::spectrum {

/// A row's values at a group's frequencies, real and imaginary parts in turn.
template <class Scalar>
struct alignas(16) GroupRow {
  Scalar parts[2 * group_lines];
};

/// The padding keeps neighbouring rows in different banks of a GPU's scratch memory.
template <class Scalar>
struct ScratchRow {
  GroupRow<Scalar> row;
  char padding[16];
};

template <class Scalar, class Twiddles>
struct RowKernel {
  static constexpr int most_warps = block_rows<Scalar> / warp_lanes, resident_teams = 4;
  static constexpr std::size_t scratch_bytes = block_rows<Scalar> * sizeof(ScratchRow<Scalar>);
  static constexpr int centre = group_lines / 2 - 1;
  /// A longer row is summed in parts, which keeps its rounding errors small.
  static constexpr int part_entries = 64;

  Pattern pattern;
  const Slot* slots;
  Twiddles twiddles;
  Band<Scalar> band;
  Resampling<Scalar> resampling;
  Complex<Scalar>* lines;
  std::int64_t first_v;
  int count, blocks;

  KOKKOS_FORCEINLINE_FUNCTION GroupRow<Scalar> sum(const Phase& phase, std::int64_t first, int length) const {
    Scalar p[group_lines] = {}, q[group_lines] = {}, real = 0, imaginary = 0;
    IDEM_NO_UNROLL
    for (int k = 0; k < length; ++k) {
      const std::uint32_t column = pattern.column(first + k);
      const Complex<Scalar> base = twiddles.root(phase(column));
      const Powers<Scalar>& powers = twiddles.powers(column);
      real += base.real();
      imaginary += base.imag();
      IDEM_SIMD_LOOP
      for (int j = 0; j < group_lines; ++j) {
        p[j] = fma(base.real(), powers.parts[j], p[j]);
        q[j] = fma(base.imag(), powers.parts[j], q[j]);
      }
    }
    GroupRow<Scalar> x;
    Scalar* const middle = x.parts + 2 * centre;
    middle[0] = real;
    middle[1] = imaginary;
    IDEM_UNROLL
    for (int j = 0; j < group_lines; j += 2) {
      middle[j + 2] = p[j] - q[j + 1];
      middle[j + 3] = p[j + 1] + q[j];
      if (j == 2 * centre) break;
      middle[-j - 2] = p[j] + q[j + 1];
      middle[-j - 1] = q[j] - p[j + 1];
    }
    return x;
  }

  KOKKOS_FORCEINLINE_FUNCTION void transform_row(const Slot& slot, const Phase& phase, int first_line,
                                                 GroupRow<Scalar>& x) const {
    if (slot.is_dense) {
      const auto* const parts = reinterpret_cast<const Scalar*>(band.at(slot.first, first_v + first_line));
      for (int j = 0; j < 2 * group_lines; ++j) x.parts[j] = j < 2 * (count - first_line) ? parts[j] : 0;
      return;
    }
    int done = 0;
    do {
      GroupRow<Scalar> part = sum(phase, slot.first + done, min(slot.length - done, int{part_entries}));
      if (done > 0) {
        for (int j = 0; j < 2 * group_lines; ++j) part.parts[j] += x.parts[j];
      }
      x = part;
      done += part_entries;
    } while (done < slot.length);
  }

  KOKKOS_FORCEINLINE_FUNCTION GroupRow<Scalar> resample(const ScratchRow<Scalar>* rows, std::int64_t point) const {
    rows += resampling.places[point];
    GroupRow<Scalar> x{};
    for (int tap = 0; tap < resampling.grid.taps; ++tap) {
      const Scalar weight = resampling.weights[tap * resampling.grid.points + point];
      IDEM_SIMD_LOOP
      for (int j = 0; j < 2 * group_lines; ++j) x.parts[j] = fma(weight, rows[tap].row.parts[j], x.parts[j]);
    }
    return x;
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const GroupRow<Scalar>& x, int first_line, std::int64_t point) const {
    const std::int64_t pitch = resampling.grid.pitch;
    Complex<Scalar>* const to = lines + first_line * pitch + point;
    const int wanted = count - first_line;
    IDEM_UNROLL
    for (int j = 0; j < group_lines; ++j) {
      if (j < wanted) to[j * pitch] = Complex<Scalar>(x.parts[2 * j], x.parts[2 * j + 1]);
    }
  }

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void run(const AnyCrew& crew, int task, char* scratch) const {
    auto* const rows = reinterpret_cast<ScratchRow<Scalar>*>(scratch);
    const int block = task % blocks, first_line = task / blocks * group_lines;
    const Phase phase(static_cast<std::uint32_t>(first_v + first_line + centre),
                      static_cast<std::uint32_t>(pattern.columns));
    share_out(crew, block_rows<Scalar>, [&](int i) {
      const Slot slot = slots[std::int64_t{block} * block_rows<Scalar> + i];
      if (slot.place >= 0) transform_row(slot, phase, first_line, rows[slot.place].row);
    });
    crew.barrier();
    const Grid& grid = resampling.grid;
    const std::int64_t first = std::int64_t{block} * grid.block_points;
    share_out(crew, static_cast<int>(min<std::int64_t>(grid.block_points, grid.points - first)), [&](int i) {
      if (grid.taps == 0) {
        write(rows[i].row, first_line, first + i);
      } else {
        write(resample(rows, first + i), first_line, first + i);
      }
    });
  }

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const WarpTeam<Member>& team) const {
    run(Crew<WarpTeam<Member>>{team, team.rank(), team.size(), nullptr}, static_cast<int>(team.index), team.scratch);
  }
};

template <class Scalar, class Exec>
class RowTransform {
 public:
  RowTransform(const Exec& exec, const Pattern& pattern, const Plan& plan, const Resampling<Scalar>& resampling)
      : exec_(exec),
        pattern_(pattern),
        resampling_(resampling),
        slots_(copy_of(exec, label, plan.slots)),
        roots_(allocate<Array<Complex<Scalar>, Exec>>(exec, label, plan.tabulates_roots ? pattern.columns : 0)),
        powers_(allocate<Array<Powers<Scalar>, Exec>>(exec, label, roots_.size())),
        workers_(exec, label, Kernel<ComputedTwiddles>::scratch_bytes) {
    for_each_index(label, exec, roots_.size(), TabulateTwiddles<Scalar>{tables(), UnitRoots<double>(pattern.columns)});
  }

  void make_lines(std::int64_t first_v, std::int64_t count, const Band<Scalar>& band, Complex<Scalar>* lines) const {
    if constexpr (runs_on_host<Exec>) {
      if (roots_.size() > 0) return launch(tables(), first_v, count, band, lines);
    }
    launch(ComputedTwiddles<Scalar>{UnitRoots<Scalar>(pattern_.columns)}, first_v, count, band, lines);
  }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::rows";
  template <template <class> class Twiddles>
  using Kernel = RowKernel<Scalar, Twiddles<Scalar>>;

  TabulatedTwiddles<Scalar> tables() const { return {roots_.data(), powers_.data()}; }

  template <template <class> class Twiddles>
  void launch(const Twiddles<Scalar>& twiddles, std::int64_t first_v, std::int64_t count, const Band<Scalar>& band,
              Complex<Scalar>* lines) const {
    const auto blocks = static_cast<int>(resampling_.grid.blocks());
    const Kernel<Twiddles> kernel{pattern_, slots_.data(),           twiddles, band, resampling_, lines,
                                  first_v,  static_cast<int>(count), blocks};
    const std::int64_t tasks = blocks * divide_up(count, group_lines);
    if constexpr (runs_on_host<Exec>) {
      workers_.for_each_task(label, exec_, tasks, [&](const Worker& worker) {
        kernel.run(Solo{}, static_cast<int>(worker.index), worker.scratch);
      });
    } else {
      for_each_warp_team(label, exec_, League{tasks, kernel.most_warps, kernel.scratch_bytes}, kernel);
    }
  }

  Exec exec_;
  Pattern pattern_;
  Resampling<Scalar> resampling_;
  Array<Slot, Exec> slots_;
  Array<Complex<Scalar>, Exec> roots_;
  Array<Powers<Scalar>, Exec> powers_;
  Workers<Exec> workers_;
};

}  // namespace idem::detail::spectrum
