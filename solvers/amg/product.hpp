// Sparse products, first counted and then formed. Rows that outgrow their hash table go round again with a larger one.
#pragma once

#include "amg/level.hpp"
#include "amg/row_table.hpp"

#include <algorithm>
#include <bit>

namespace idem::detail::amg {

struct RowList {
  /// Null for all rows.
  int* rows;
  int count;
};

template <class Left, class Right, bool HasValues>
struct ProductKernel {
  static constexpr int most_warps = 4, resident_teams = 12;

  Left left;
  Right right;
  /// Without values, each row's length is left in its offset.
  Sparse c;
  bool sorted;
  RowList list = {};
  int bits = 0, lanes = 1;
  int *overflowed = nullptr, *overflow_count = nullptr;

#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
  template <class Table>
  KOKKOS_FORCEINLINE_FUNCTION void form(Table& table, std::int64_t number, bool is_leader) const {
    const bool exists = number < list.count;
    const int row = !exists ? 0 : (list.rows == nullptr ? static_cast<int>(number) : list.rows[number]);
    const bool is_too_long = HasValues && exists && c.offsets[row + 1] - c.offsets[row] > table_capacity(bits);
    table.template gather<HasValues>(left, right, row, exists && !is_too_long ? left.terms(row) : Extent{0, 0});
    if (!exists) return;
    if (is_too_long || table.has_overflowed()) {
      if (is_leader) overflowed[Kokkos::atomic_fetch_add(overflow_count, 1)] = row;
    } else if constexpr (HasValues) {
      table.write(sorted, c.columns + c.offsets[row], c.values + c.offsets[row]);
    } else if (is_leader) {
      c.offsets[row] = table.count();
    }
  }

  int rows_for_a_worker() const { return std::clamp(list.count / 256, 32, 2048); }

  void operator()(const Worker& worker) const {
    HostRowTable table;
    const ProductKernel own = *this;
    const std::int64_t first = worker.index * rows_for_a_worker(), last = first + rows_for_a_worker();
    for (std::int64_t number = first; number < last; ++number) own.form(table, number, true);
  }

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const WarpTeam<Member>& team) const {
    const LaneCrew<Member> crew{team.member, team.rank() & (lanes - 1), lanes};
    const int number = team.rank() / lanes;
    LaneRowTable<Member, HasValues> table(crew, team.scratch + number * lane_table_bytes(bits, HasValues), bits);
    form(table, team.index * (team.size() / lanes) + number, crew.rank == 0);
  }

  /// Widens the crews if a warp's tables would not fit.
  League fit_to_gpu(std::size_t room) {
    const std::size_t each = lane_table_bytes(bits, HasValues);
    while (lanes < warp_lanes && each * (warp_lanes / lanes) > room) lanes *= 2;
    const int warps = std::clamp(static_cast<int>(room / (each * (warp_lanes / lanes))), 1, int{most_warps}),
              crews = warps * warp_lanes / lanes;
    return {divide_up(list.count, crews), warps, crews * each};
  }
};

/// Rough mean lengths, which choose the tables and crews and so cannot touch a bit.
struct RowLengths {
  double right, product;
};

template <class Exec>
class SparseMultiplier {
 public:
  explicit SparseMultiplier(Workspace<Exec>& work) : work_(work) {}

  /// Sets the offsets and the number of entries. False if a row is too long.
  template <class Left, class Right>
  bool count(const Left& left, const Right& right, Sparse& c, RowLengths lengths) const {
    Sparse counts = c;
    counts.offsets = work_.template borrow<std::int64_t>(c.rows);
    if (!run(ProductKernel<Left, Right, false>{left, right, counts, false}, lengths)) return false;
    c.offsets = work_.template keep<std::int64_t>(c.rows + 1);
    c.entries = lay_out(label, work_.exec, c.rows + 1, Lengths{counts}, Lengths{c});
    return true;
  }

  template <class Left, class Right>
  void form(const Left& left, const Right& right, const Sparse& c, double right_length, bool sorted) const {
    run(ProductKernel<Left, Right, true>{left, right, c, sorted}, {right_length, mean_length(c)});
  }

  struct Lengths {
    Sparse c;

    KOKKOS_INLINE_FUNCTION std::int64_t operator()(std::int64_t row) const { return row < c.rows ? c.offsets[row] : 0; }
    KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row, std::int64_t start) const { c.offsets[row] = start; }
  };

 private:
  static constexpr const char* label = "idem::AlgebraicMultigrid::product";

  template <class Kernel>
  bool run(Kernel kernel, RowLengths lengths) const {
    const auto bits_above = [](double size) {
      return static_cast<int>(std::bit_width(static_cast<unsigned>(std::clamp(size, 0.0, 1e6))));
    };
    kernel.lanes = min(1 << bits_above(0.8 * lengths.right), int{warp_lanes});
    kernel.bits = runs_on_host<Exec> ? most_table_bits : bits_above(max(2 * lengths.product, 8.0 * kernel.lanes - 1));
    kernel.list = RowList{nullptr, static_cast<int>(kernel.c.rows)};
    kernel.overflow_count = work_.template borrow<int>(1);
    int* const lists[] = {work_.template borrow<int>(kernel.c.rows), work_.template borrow<int>(kernel.c.rows)};
    for (int round = 0; kernel.list.count > 0; ++round, kernel.bits += 2) {
      kernel.bits = min(kernel.bits, int{most_table_bits});
      kernel.overflowed = lists[round % 2];
      fill(label, work_.exec, kernel.overflow_count, 1, 0);
      if constexpr (runs_on_host<Exec>) {
        work_.workers.for_each_task(label, work_.exec, divide_up(kernel.list.count, kernel.rows_for_a_worker()),
                                    kernel);
      } else {
        const League league = kernel.fit_to_gpu(32768);
        for_each_warp_team(label, work_.exec, league, kernel);
      }
      kernel.list.rows = kernel.overflowed;
      copy_to_host(work_.exec, &kernel.list.count, kernel.overflow_count, 1);
      if (kernel.bits == most_table_bits) break;
    }
    return kernel.list.count == 0;
  }

  Workspace<Exec>& work_;
};

}  // namespace idem::detail::amg
