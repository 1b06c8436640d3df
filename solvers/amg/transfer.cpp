// The prolongation P = (I − ωD⁻¹A′)·T and the next level PᵀAP. T holds each aggregate's near-null vectors, and A′ is A
// with its weak couplings lumped on the diagonal.
#include "amg/product.hpp"
#include "core/simd.hpp"

namespace idem::detail::amg {

/// Gram-Schmidt, twice, on one aggregate's vectors. Their coefficients are the next level's near-null vectors.
struct Orthonormalise {
  Level level;
  double* coarse_near_null;

  /// Calls `visit(row's vectors, row)`.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_row(std::int64_t aggregate, const Visit& visit) const {
    for (std::int64_t k = level.members.offsets[aggregate]; k < level.members.offsets[aggregate + 1]; ++k) {
      const std::int64_t first = std::int64_t{level.members.columns[k]} * level.block;
      IDEM_DEVICE_UNROLL(3)
      for (std::int64_t row = first; row < first + level.block; ++row)
        visit(level.tentative + row * level.vectors, row);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION double root_of_mass(std::int64_t row) const {
    return level.is_finest() ? 1 / level.scales[row] : sqrt(level.masses[row]);
  }

  KOKKOS_INLINE_FUNCTION double dot(std::int64_t aggregate, int i, int j) const {
    double sum = 0;
    each_row(aggregate, [&](const double* q, std::int64_t) { sum = fma(q[i], q[j], sum); });
    return sum;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t aggregate) const {
    const int vectors = level.vectors;
    double* const r = coarse_near_null + aggregate * vectors * vectors;
    for (int i = 0; i < vectors * vectors; ++i) r[i] = 0;
    each_row(aggregate, [&](double* q, std::int64_t row) {
      const double weight = root_of_mass(row);
      // A component that is fixed by a boundary condition must not move with its node.
      const bool is_free = level.is_scalar() || level.heaviest[row] > 0;
      for (int j = 0; j < vectors; ++j) q[j] = is_free ? level.near_null[row * vectors + j] * weight : 0;
    });
    for (int j = 0; j < vectors; ++j) {
      const double before = dot(aggregate, j, j);
      for (int step = 0; step < 2 * j; ++step) {
        const int i = step % j;
        const double share = dot(aggregate, i, j);
        r[i * vectors + j] += share;
        each_row(aggregate, [&](double* q, std::int64_t) { q[j] = fma(-share, q[i], q[j]); });
      }
      const double after = j == 0 ? before : dot(aggregate, j, j);
      const bool is_independent = after > 0x1p-80 * before;
      r[j * vectors + j] = is_independent ? sqrt(after) : 0;
      const double factor = is_independent ? 1 / sqrt(after) : 0;
      each_row(aggregate, [&](double* q, std::int64_t) { q[j] *= factor; });
    }
    each_row(aggregate, [&](double* q, std::int64_t row) {
      const double weight = root_of_mass(row);
      for (int j = 0; j < vectors; ++j) q[j] = weight > 0 ? q[j] / weight : 0;
    });
  }
};

/// As a left factor, I − ωD⁻¹A′. The diagonal is a row's last term.
struct Smoother {
  Level level;
  double omega;
  double* diagonal;

  KOKKOS_FORCEINLINE_FUNCTION double step_size(int row) const {
    return omega * (level.scales[row] * level.scales[row]);
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const {
    double sum = 0;
    if (level.aggregate_of[level.node_of(row)] == no_aggregate) return;
    level.each_entry(row, [&](const Entry& entry) {
      if (entry.column == row) {
        sum += entry.value;
      } else if (level.is_scalar() && (level.strengths[entry.k] & needed) == 0 &&
                 level.aggregate_of[entry.column] != no_aggregate && level.near_null[row] != 0) {
        sum += entry.value * (level.near_null[entry.column] / level.near_null[row]);
      }
    });
    diagonal[row] = level.is_smoothed ? 1 - step_size(row) * sum : 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Extent terms(int row) const {
    const std::int64_t first = level.a.offsets[row];
    if (level.aggregate_of[level.node_of(row)] == no_aggregate) return {first, 0};
    return {first, 1 + (level.is_smoothed ? static_cast<int>(level.a.offsets[row + 1] - first) : 0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Term term(int row, Extent all, int step) const {
    if (step == all.count - 1) return {row, diagonal[row]};
    const std::int64_t k = all.first + step;
    return {static_cast<int>(level.a.columns[k]), -step_size(row) * level.a.values[k],
            (level.strengths[k] & needed) != 0};
  }
};

/// As a right factor, T.
struct Tentative {
  static constexpr int entries_at_once = 1;
  Level level;

  KOKKOS_FORCEINLINE_FUNCTION Extent extent(int row) const {
    const int aggregate = level.aggregate_of[level.node_of(row)];
    return {aggregate * level.vectors, aggregate == no_aggregate ? 0 : level.vectors};
  }
  KOKKOS_FORCEINLINE_FUNCTION static int column(Extent all, int i) { return static_cast<int>(all.first) + i; }
  KOKKOS_FORCEINLINE_FUNCTION double value(int row, Extent /*all*/, int i) const {
    return level.tentative[std::int64_t{row} * level.vectors + i];
  }
};

/// As a right factor.
template <int EntriesAtOnce = 8>
struct Stored {
  static constexpr int entries_at_once = EntriesAtOnce;
  Sparse matrix;

  KOKKOS_FORCEINLINE_FUNCTION Extent extent(int row) const {
    return {matrix.offsets[row], static_cast<int>(matrix.offsets[row + 1] - matrix.offsets[row])};
  }
  KOKKOS_FORCEINLINE_FUNCTION int column(Extent all, int i) const { return matrix.columns[all.first + i]; }
  KOKKOS_FORCEINLINE_FUNCTION double value(int /*row*/, Extent all, int i) const {
    return matrix.values[all.first + i];
  }
};

/// As a left factor, the rows of A that Pᵀ will ask for.
struct UsedRows {
  Csr<double> a;
  Stored<> p;

  KOKKOS_FORCEINLINE_FUNCTION Extent terms(int row) const {
    return {a.offsets[row], p.extent(row).count == 0 ? 0 : static_cast<int>(a.offsets[row + 1] - a.offsets[row])};
  }
  KOKKOS_FORCEINLINE_FUNCTION Term term(int /*row*/, Extent all, int step) const {
    return {static_cast<int>(a.columns[all.first + step]), a.values[all.first + step]};
  }
};

/// As a left factor, Pᵀ.
struct Restriction {
  Transposed r;
  const double* p_values;
  Sparse right;

  KOKKOS_FORCEINLINE_FUNCTION Extent terms(int row) const { return Stored<>{r}.extent(row); }
  KOKKOS_FORCEINLINE_FUNCTION Term term(int /*row*/, Extent all, int step) const {
    const std::int64_t k = all.first + step;
    if constexpr (!compiling_for_device) {
      // An aggregate's rows lie too far apart for a CPU to foresee.
      const std::int64_t near = min(k + 16, r.entries - 1), first = right.offsets[r.columns[near]];
      prefetch_on_host(right.offsets + r.columns[min(k + 32, r.entries - 1)]);
      prefetch_on_host(p_values + r.sources[near]);
      prefetch_on_host(right.columns + first + 8);
      prefetch_on_host(right.values + first + 4);
      prefetch_on_host(right.values + first + 12);
    }
    return {r.columns[k], p_values[r.sources[k]]};
  }
};

/// The three products. Where a pattern is not known yet, it is counted first.
template <class Exec>
bool multiply(Workspace<Exec>& work, Level& level, double largest_eigenvalue, bool counts) {
  const SparseMultiplier<Exec> multiplier(work);
  const auto product = [&](const auto& left, const auto& right, Sparse& c, RowLengths lengths,
                           std::int64_t most_entries, bool is_kept) {
    if (counts && (!multiplier.count(left, right, c, lengths) || c.entries > most_entries)) return false;
    Arena<Exec>& home = is_kept ? work.kept : work.passing;
    if (counts || !is_kept) {
      c.columns = home.template take<int>(work.exec, c.entries + most_entries_at_once);
      c.values = home.template take<double>(work.exec, c.entries + most_entries_at_once);
    }
    multiplier.form(left, right, c, lengths.right, is_kept);
    return true;
  };
  const double length = mean_length(level.a), vectors = level.vectors;
  const std::int64_t size = (level.a.entries + 8 * level.a.rows) * divide_up(level.vectors, level.block);
  Sparse &p = level.prolongation, &ap = level.half_product;
  p.rows = ap.rows = level.a.rows;
  level.coarse.rows = level.coarse_rows();

  work.passing.clear();
  const Smoother smoother{level, 1.5 / largest_eigenvalue, work.template borrow<double>(p.rows)};
  for_each_index("idem::AlgebraicMultigrid::lump", work.exec, p.rows, smoother);
  if (!product(smoother, Tentative{level}, p, {vectors, 5 * vectors}, INT64_MAX, true)) return false;
  if (counts) level.restriction = Transpose<Exec>::of(work, p, level.coarse.rows);

  // Smoothing across a graph without small separators would make the next level denser than this one.
  work.passing.clear();
  return product(UsedRows{level.a, {p}}, Stored<>{p}, ap, {mean_length(p), max(3 * mean_length(p), length / 2)},
                 3 * size, false) &&
         product(Restriction{level.restriction, p.values, ap}, Stored<most_entries_at_once>{ap}, level.coarse,
                 {mean_length(ap), 4 * mean_length(ap)}, size + (1 << 16), true);
}

template <class Exec>
void orthonormalise(Workspace<Exec>& work, const Level& level, const Level& next) {
  for_each_index("idem::AlgebraicMultigrid::tentative", work.exec, level.members.rows,
                 Orthonormalise{level, next.near_null});
}

/// Smoothing can nearly cancel a basis vector, and that compounds over the levels. On the first it is not worth a pass.
template <class Exec>
void weigh_basis(Workspace<Exec>& work, const Level& level, double* masses) {
  const char* const label = "idem::AlgebraicMultigrid::masses";
  if (level.is_finest()) return fill(label, work.exec, masses, level.coarse.rows, 1);
  for_each_index(
      label, work.exec, level.coarse.rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Transposed& r = level.restriction;
        double mass = 0;
        IDEM_DEVICE_UNROLL(8)
        for (std::int64_t k = r.offsets[row], last = r.offsets[row + 1]; k < last; ++k) {
          const double value = level.prolongation.values[r.sources[k]];
          mass = fma(value * value, level.masses[r.columns[k]], mass);
        }
        masses[row] = mass;
      });
}

template <class Exec>
bool Transfer<Exec>::build(Workspace<Exec>& work, Level& level, double largest_eigenvalue, const Level& next) {
  level.tentative = work.template keep<double>(level.a.rows * level.vectors);
  orthonormalise(work, level, next);
  if (!multiply(work, level, largest_eigenvalue, true)) {
    level.is_smoothed = false;
    if (!multiply(work, level, largest_eigenvalue, true)) return false;
  }
  weigh_basis(work, level, next.masses);
  return true;
}

template <class Exec>
void Transfer<Exec>::update(Workspace<Exec>& work, Level& level, double largest_eigenvalue, const Level& next) {
  orthonormalise(work, level, next);
  multiply(work, level, largest_eigenvalue, false);
  weigh_basis(work, level, next.masses);
}

IDEM_INSTANTIATE_ON_SPACES(struct Transfer)

}  // namespace idem::detail::amg
