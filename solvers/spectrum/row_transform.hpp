// Makes a tile's lines from the column indices: X[r, v] = Σ w^(c·v) over the columns c of row r, on the FFT's grid.
//
// A crew takes a block of rows and a group of 16 frequencies around a centre. With b = w^(c·centre) and p = w^(c·j),
// the sums P = Σ Re(b)·p and Q = Σ Im(b)·p give both X[centre + j] = P + iQ and X[centre − j] = conj(P − iQ). So an
// entry costs two multiply-adds for each frequency, and no recurrence is longer than eight steps. The only traffic is
// the write of the lines.
#pragma once

#include "core/simd.hpp"
#include "core/workers.hpp"
#include "spectrum/dense_rows.hpp"
#include "spectrum/resampling.hpp"
#include "spectrum/twiddles.hpp"

namespace idem::detail::spectrum {

inline constexpr int centre_line = 7;
/// A GroupRow holds the lines above the centre outwards, then those below it, and then the centre.
KOKKOS_FORCEINLINE_FUNCTION constexpr int place_of(int line) {
  return line > centre_line ? line - 8 : 8 + (14 - line) % 8;
}
static_assert(group_lines == 16);

/// A row's values at a group's frequencies, real and imaginary parts in turn.
template <class Scalar>
struct alignas(16) GroupRow {
  Scalar parts[2 * group_lines];

  KOKKOS_FORCEINLINE_FUNCTION Complex<Scalar> at(int line) const {
    return {parts[2 * place_of(line)], parts[2 * place_of(line) + 1]};
  }
  KOKKOS_FORCEINLINE_FUNCTION void set(int line, Complex<Scalar> value) {
    parts[2 * place_of(line)] = value.real();
    parts[2 * place_of(line) + 1] = value.imag();
  }
};

/// The padding keeps neighbouring rows in different banks of a GPU's scratch memory.
template <class Scalar>
struct ScratchRow {
  GroupRow<Scalar> row;
  char padding[16];
};

/// Lanes 0 and 1 trade places, and so on.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real swap_pairs(Real value) {
  return generate<Real>([&](int lane) { return lane_of(value, lane ^ 1); });
}

template <class Scalar, class Twiddles>
struct RowKernel {
  static constexpr int most_warps = block_rows<Scalar> / warp_lanes, resident_teams = 4;
  static constexpr std::size_t scratch_bytes = block_rows<Scalar> * sizeof(ScratchRow<Scalar>);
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

  /// Sets `x` to the sum over some entries, or adds that to it.
  KOKKOS_FORCEINLINE_FUNCTION void sum(const Phase& phase, std::int64_t first, int length, bool adds,
                                       GroupRow<Scalar>& x) const {
    using Real = Simd<Scalar>;
    constexpr int width = simd_width<Scalar>, vectors = group_lines / width;
    Real p[vectors] = {}, q[vectors] = {};
    Complex<Scalar> centre;
    IDEM_NO_UNROLL
    for (int k = 0; k < length; ++k) {
      const std::uint32_t column = pattern.column(first + k);
      const Complex<Scalar> base = twiddles.root(phase(column));
      const Powers<Scalar>& powers = twiddles.powers(column);
      centre += base;
      IDEM_UNROLL
      for (int j = 0; j < vectors; ++j) {
        const auto power = load<Real>(powers.parts + j * width);
        p[j] = fma(broadcast<Real>(base.real()), power, p[j]);
        q[j] = fma(broadcast<Real>(base.imag()), power, q[j]);
      }
    }
    if (adds) forget_memory();
    if (adds) centre += x.at(centre_line);
    IDEM_UNROLL
    for (int j = 0; j < vectors; ++j) {
      const auto sign = generate<Real>([&](int lane) -> Scalar { return (j * width + lane) % 2 == 0 ? 1 : -1; });
      const Real swapped = width == 1 ? q[j ^ (width == 1 ? 1 : 0)] : swap_pairs(q[j]);
      Real above = fma(-sign, swapped, p[j]), below = fma(sign, p[j], swapped);
      if (adds) {
        above += load<Real>(x.parts + j * width);
        below += load<Real>(x.parts + group_lines + j * width);
      }
      store(x.parts + j * width, above);
      store(x.parts + group_lines + j * width, below);
    }
    x.set(centre_line, centre);
  }

  KOKKOS_FORCEINLINE_FUNCTION void transform_row(const Slot& slot, const Phase& phase, int first_line,
                                                 GroupRow<Scalar>& x) const {
    if (slot.is_dense) {
      const Complex<Scalar>* const values = band.at(slot.first, first_v + first_line);
      IDEM_DEVICE_UNROLL(4)
      for (int line = 0; line < group_lines; ++line) x.set(line, values[min(line, count - 1 - first_line)]);
      return;
    }
    sum(phase, slot.first, min(slot.length, int{part_entries}), false, x);
    IDEM_NO_UNROLL
    for (int done = part_entries; done < slot.length; done += part_entries) {
      forget_memory();
      sum(phase, slot.first + done, min(slot.length - done, int{part_entries}), true, x);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void resample(const ScratchRow<Scalar>* rows, std::int64_t point,
                                            GroupRow<Scalar>& x) const {
    using Real = Simd<Scalar>;
    constexpr int width = simd_width<Scalar>, vectors = 2 * group_lines / width;
    rows += resampling.places[point];
    Real sums[vectors] = {};
    IDEM_DEVICE_UNROLL(2)
    for (int tap = 0; tap < resampling.grid.taps; ++tap) {
      const auto weight = broadcast<Real>(resampling.weights[tap * resampling.grid.points + point]);
      IDEM_UNROLL
      for (int j = 0; j < vectors; ++j) sums[j] = fma(weight, load<Real>(rows[tap].row.parts + j * width), sums[j]);
    }
    IDEM_UNROLL
    for (int j = 0; j < vectors; ++j) store(x.parts + j * width, sums[j]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(const GroupRow<Scalar>& x, int first_line, std::int64_t point) const {
    Complex<Scalar>* to = lines + first_line * resampling.grid.pitch + point;
    const auto write_line = [&](int line) {
      if (first_line + line < count) *to = x.at(line);
      to += resampling.grid.pitch;
    };
    IDEM_UNROLL
    for (int line = 0; line <= centre_line; ++line) write_line(line);
    IDEM_UNROLL
    for (int line = centre_line + 1; line < group_lines; ++line) write_line(line);
  }

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION void run(const AnyCrew& crew, int task, char* scratch) const {
    auto* const rows = reinterpret_cast<ScratchRow<Scalar>*>(scratch);
    const int block = task % blocks, first_line = task / blocks * group_lines;
    const Phase phase(static_cast<std::uint32_t>(first_v + first_line + centre_line),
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
        GroupRow<Scalar> x;
        resample(rows, first + i, x);
        write(x, first_line, first + i);
      }
    });
  }

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const WarpTeam<Member>& team) const {
    // A size known to the compiler shows it that each thread has one row, and that nothing is worth keeping for a next.
    run(Crew<WarpTeam<Member>>{team, team.rank() % block_rows<Scalar>, block_rows<Scalar>, nullptr},
        static_cast<int>(team.index), team.scratch);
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
