// A level as set-up sees it: in double, unscaled, in plain CSR. The cycle keeps its own copy.
//
// Each unknown has a mass: roughly the squared length of its basis vector, in the norm of the finest diagonal. A
// diagonal entry over its mass is so a Rayleigh quotient of the finest D⁻¹A, and tells how close that vector is to the
// null space.
#pragma once

#include <idem/amg_options.hpp>
#include <idem/detail/csr.hpp>

#include "core/algorithms.hpp"
#include "core/arena.hpp"
#include "core/workers.hpp"
#include "reduce/sweep.hpp"

namespace idem::detail::amg {

/// A Rayleigh quotient below this is what rounding leaves of zero.
inline constexpr double null_quotient = 0x1p-44;

struct Sparse {
  std::int64_t rows = 0, entries = 0;
  std::int64_t* offsets = nullptr;
  int* columns = nullptr;
  double* values = nullptr;

  Csr<double> csr() const { return {rows, entries, {offsets, true}, {columns, false}, values}; }
};

template <class Matrix>
double mean_length(const Matrix& matrix) {
  return static_cast<double>(matrix.entries) / static_cast<double>(max<std::int64_t>(matrix.rows, 1));
}

/// The pattern of a transpose, with sorted rows.
struct Transposed : Sparse {
  /// Each entry's place in the original.
  int* sources = nullptr;
};

/// Bits for each entry (i, j) of a matrix.
enum Strength : std::uint8_t {
  /// Row i of the prolongation draws on j.
  needed = 1,
  /// Each is strong for the other, so they may share an aggregate.
  mutual = 2
};

inline constexpr int no_aggregate = -1;

struct Entry {
  std::int64_t k;
  int row, column;
  double value;
};

struct Level {
  Csr<double> a;
  /// The unknowns of a node, and the number of near-null vectors.
  int block = 1, vectors = 1;
  /// 1 / √|diagonal|, or 0 for a coarse unknown in the null space.
  double* scales = nullptr;
  /// Null on the finest level, where they are the diagonal.
  double* masses = nullptr;
  /// By rows.
  double* near_null = nullptr;
  /// Each row's greatest weight, or 0 if the row is left to the smoother.
  double* heaviest = nullptr;
  Strength* strengths = nullptr;

  /// For each node.
  int* aggregate_of = nullptr;
  Transposed members;
  /// By rows: each aggregate's near-null vectors, made orthonormal.
  double* tentative = nullptr;
  bool is_smoothed = true;
  Sparse prolongation;
  Transposed restriction;
  /// A times the prolongation. Only the offsets are kept.
  Sparse half_product;
  Sparse coarse;

  KOKKOS_FORCEINLINE_FUNCTION bool is_finest() const { return masses == nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_scalar() const { return block == 1 && vectors == 1; }
  KOKKOS_FORCEINLINE_FUNCTION int node_of(int row) const { return block == 1 ? row : row / block; }
  KOKKOS_FORCEINLINE_FUNCTION int nodes() const { return node_of(static_cast<int>(a.rows)); }
  std::int64_t coarse_rows() const { return members.rows * vectors; }

  /// Calls `visit(entry)` for the row's entries. A GPU's thread loads several at once, before their cache line is gone.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(std::int64_t row, const Visit& visit) const {
    constexpr int batch = compiling_for_device ? 8 : 1;
    for (std::int64_t k = a.offsets[row], last = a.offsets[row + 1]; k < last; k += batch) {
      Entry entries[batch];
      IDEM_UNROLL
      for (int i = 0; i < batch; ++i) entries[i] = entry(static_cast<int>(row), i == 0 ? k : min(k + i, last - 1));
      IDEM_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (i == 0 || k + i < last) visit(entries[i]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Entry entry(int row, std::int64_t k) const {
    return {k, row, static_cast<int>(a.columns[k]), a.values[k]};
  }

  /// How firmly an entry ties its row to its column. Among scalars, only a coupling that pulls towards the near-null
  /// vector counts.
  KOKKOS_FORCEINLINE_FUNCTION double weight(const Entry& entry) const {
    const int row = entry.row, column = entry.column;
    if (is_scalar()) return kept_if(column != row ? 1 : 0, -entry.value * (near_null[row] * near_null[column]));
    return kept_if(node_of(column) != node_of(row) ? 1 : 0, abs(entry.value) * (scales[row] * scales[column]));
  }
};

/// What a pass over the matrix learns.
struct Survey {
  /// Of the finest level's diagonal entries, or a coarse level's quotients that are not null.
  double least, greatest;
  /// Gershgorin's bound on the eigenvalues of D⁻¹A.
  double eigenvalue_bound;
};

template <class Exec>
struct Workspace {
  Exec exec;
  /// The second is cleared by whichever stage needs it next.
  Arena<Exec> kept, passing;
  SweepWorkspace<Exec> sums;
  Workers<Exec> workers;

  Workspace(const Exec& instance, std::int64_t block_bytes)
      : exec(instance),
        kept("idem::AlgebraicMultigrid::levels", block_bytes, block_bytes),
        passing("idem::AlgebraicMultigrid::workspace", block_bytes, block_bytes),
        sums(exec, Tiling::most_tiles),
        workers(exec, "idem::AlgebraicMultigrid::tables", 0) {}

  template <class T>
  T* keep(std::int64_t count) {
    return kept.template take<T>(exec, count);
  }
  template <class T>
  T* borrow(std::int64_t count) {
    return passing.template take<T>(exec, count);
  }
};

template <class Exec>
struct Couplings {
  /// Sets the scales.
  static Survey survey(Workspace<Exec>& work, const Level& level);
  /// Sets the near-null vectors of the finest level, where the user gave none.
  static void guess_near_null(Workspace<Exec>& work, const Level& level);
  static void classify(Workspace<Exec>& work, const Level& level);
  /// Whether the aggregates still suit the values.
  static bool still_hold(Workspace<Exec>& work, const Level& level);
};

template <class Exec>
struct Aggregation {
  /// Sets `aggregate_of` and `members`.
  static void run(Workspace<Exec>& work, Level& level);
};

template <class Exec>
struct Transpose {
  /// An entry whose column is negative is dropped. Without offsets, each row has one entry.
  static Transposed of(Workspace<Exec>& work, const Sparse& a, std::int64_t columns);
};

template <class Exec>
struct Transfer {
  /// Makes the prolongation, and the next level's matrix, masses and near-null vectors, unless they would be too dense.
  static bool build(Workspace<Exec>& work, Level& level, double largest_eigenvalue, const Level& next);
  /// The same on the patterns that it found.
  static void update(Workspace<Exec>& work, Level& level, double largest_eigenvalue, const Level& next);
};

}  // namespace idem::detail::amg
