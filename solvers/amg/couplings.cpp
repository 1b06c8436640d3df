// Reads a level's matrix: its diagonal, its likely near-null vector, and which couplings are strong.
#include "amg/level.hpp"
#include "sparse/row_parts.hpp"

namespace idem::detail::amg {

constexpr const char* label = "idem::AlgebraicMultigrid::couplings";

template <class Exec>
Survey Couplings<Exec>::survey(Workspace<Exec>& work, const Level& level) {
  work.passing.clear();
  auto* const extremes = work.template borrow<std::uint64_t>(3);
  fill(label, work.exec, extremes, 3, 0);
  for_each_index(
      label, work.exec, level.a.rows, KOKKOS_LAMBDA(std::int64_t row) {
        double diagonal = 0, magnitude = 0;
        level.each_entry(row, [&](const Entry& entry) {
          diagonal += kept_if(entry.column == row ? 1 : 0, entry.value);
          magnitude += abs(entry.value);
        });
        level.scales[row] = 0;
        const double mass = level.is_finest() ? 1 : level.masses[row];
        if (!level.is_finest() && !(mass > 0 && diagonal > null_quotient * mass)) {
          // Its couplings then weigh nothing.
          if (level.is_scalar()) level.near_null[row] = 0;
          return;
        }
        // As Jacobi does, so that a solve blames an indefinite matrix and not its preconditioner.
        diagonal = diagonal == 0 ? 1 : abs(diagonal);
        level.scales[row] = 1 / sqrt(diagonal);
        if (magnitude == 0 || !is_finite(magnitude)) return;
        raise(extremes, ~bit_cast<std::uint64_t>(diagonal / mass));
        raise(extremes + 1, bit_cast<std::uint64_t>(diagonal / mass));
        raise(extremes + 2, bit_cast<std::uint64_t>(magnitude / diagonal));
      });
  std::uint64_t found[3];
  copy_to_host(work.exec, found, extremes, 3);
  if (found[1] == 0) return {1, 1, 1};
  return {bit_cast<double>(~found[0]), bit_cast<double>(found[1]), max(bit_cast<double>(found[2]), 1.0)};
}

/// A row of Ab, and the same with magnitudes.
struct RowProduct {
  double sum = 0, magnitude = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(double term) {
    sum += term;
    magnitude += abs(term);
  }
  /// How far the row is from zero, from 0 to 2^20.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t defect() const {
    return abs(sum) < magnitude ? static_cast<std::int64_t>(abs(sum) / magnitude * 0x1p20) : 1 << 20;
  }
};

template <class Exec>
void Couplings<Exec>::guess_near_null(Workspace<Exec>& work, const Level& level) {
  const std::int64_t rows = level.a.rows;
  const int block = level.block;
  // Constants suit a diffusion operator with any coefficients. If its rows and columns were then scaled, the diagonal
  // tells how.
  std::int64_t balance = 0;
  Kokkos::parallel_reduce(
      label, light_weight(IndexRange<Exec>(work.exec, 0, block == 1 ? rows : 0)),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t& sum) {
        RowProduct constant, scaled;
        level.each_entry(row, [&](const Entry& entry) {
          constant.add(entry.value);
          scaled.add(entry.value * level.scales[entry.column]);
        });
        if (constant.defect() < 1 << 20) sum += constant.defect() - 2 * scaled.defect();
      },
      balance);
  const bool is_scaled = balance > 0;
  for_each_index(
      label, work.exec, rows * block, KOKKOS_LAMBDA(std::int64_t i) {
        const double constant = block == 1 || i / block % block == i % block ? 1 : 0;
        level.near_null[i] = is_scaled ? level.scales[i] : constant;
      });
  if (!is_scaled) return;

  // That guess is rough wherever the unscaled diagonal varied. These steps keep it positive, and their number is even.
  work.passing.clear();
  double *from = level.near_null, *to = work.template borrow<double>(rows);
  for (int step = 0; step < 16; ++step) {
    for_each_index(
        label, work.exec, rows, KOKKOS_LAMBDA(std::int64_t row) {
          RowProduct product;
          level.each_entry(row, [&](const Entry& entry) { product.add(entry.value * from[entry.column]); });
          to[row] = product.magnitude > 0 ? from[row] * (1 - product.sum / product.magnitude) : from[row];
        });
    std::swap(from, to);
  }
}

struct WeighRows {
  Level level;
  /// Longer rows would fill the coarse levels. CG makes up for a few that the hierarchy leaves out.
  std::int64_t longest;

  explicit WeighRows(const Level& of)
      : level(of), longest(max<std::int64_t>(256, 16 * of.a.entries / max<std::int64_t>(of.a.rows, 1))) {}

  /// Or 0, if the row's couplings weigh no more than `dominance` times its diagonal.
  KOKKOS_INLINE_FUNCTION double heaviest_in(std::int64_t row, double dominance) const {
    if (level.scales[row] == 0 || level.a.offsets[row + 1] - level.a.offsets[row] > longest) return 0;
    double heaviest = 0, total = 0;
    level.each_entry(row, [&](const Entry& entry) {
      const double weight = level.weight(entry);
      heaviest = max(heaviest, weight);
      total += abs(weight);
    });
    const double root_of_own = level.near_null[row] / level.scales[row];
    const bool is_dominant = level.is_scalar() && total <= dominance * root_of_own * root_of_own;
    return is_dominant || !is_finite(total) ? 0 : heaviest;
  }

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t row) const { level.heaviest[row] = heaviest_in(row, 0.2); }
};

/// Thresholds for a weight, as shares of the heaviest in a row. Coarse rows have many small entries that only add fill.
struct StrengthRule {
  double to_aggregate, to_prolong;

  explicit StrengthRule(const Level& level)
      : to_aggregate(level.is_scalar() ? (level.is_finest() ? 0.2 : 0.25) : 0.15),
        to_prolong(level.is_finest() ? 0.1 : 0.2) {}

  KOKKOS_FORCEINLINE_FUNCTION Strength operator()(const Level& level, const Entry& entry) const {
    const double own = level.heaviest[entry.row], other = level.heaviest[entry.column], weight = level.weight(entry);
    // Lumping a dropped entry on the diagonal preserves one near-null vector, but not several.
    const bool is_needed =
        level.is_scalar() ? weight > to_prolong * own : entry.value != 0 && entry.column != entry.row;
    const bool is_mutual = weight > to_aggregate * max(own, other);
    return static_cast<Strength>((min(own, other) > 0 ? 1 : 0) * ((is_needed ? needed : 0) | (is_mutual ? mutual : 0)));
  }
};

template <class Exec>
void Couplings<Exec>::classify(Workspace<Exec>& work, const Level& level) {
  for_each_index(label, work.exec, level.a.rows, WeighRows(level));
  const StrengthRule rule(level);
  for_each_row_part(
      label, work.exec, level.a, KOKKOS_LAMBDA(std::int64_t row, RowPart part) {
        for (std::int64_t k = level.a.offsets[row] + part.first, last = level.a.offsets[row + 1]; k < last;
             k += part.step)
          level.strengths[k] = rule(level, level.entry(static_cast<int>(row), k));
      });
}

template <class Exec>
bool Couplings<Exec>::still_hold(Workspace<Exec>& work, const Level& level) {
  // Even one node that has come to life outside all aggregates would pin the coarser levels to zero there.
  const WeighRows weigh(level);
  const auto is_stranded = KOKKOS_LAMBDA(std::int64_t row) {
    return level.aggregate_of[level.node_of(static_cast<int>(row))] == no_aggregate && weigh.heaviest_in(row, 0.6) > 0;
  };
  if (find_first(label, work.exec, level.a.rows, is_stranded) < level.a.rows) return false;
  if (!level.is_finest()) return true;

  for_each_index(label, work.exec, level.a.rows, weigh);
  // Halving and doubling the threshold ignores couplings that merely hover around it.
  StrengthRule lax(level), strict(level);
  lax.to_aggregate /= 2;
  strict.to_aggregate *= 2;
  std::int64_t changes = 0;
  Kokkos::parallel_reduce(
      label, light_weight(IndexRange<Exec>(work.exec, 0, level.a.rows)),
      KOKKOS_LAMBDA(std::int64_t row, std::int64_t& sum) {
        level.each_entry(row, [&](const Entry& entry) {
          const int was = level.strengths[entry.k] & mutual;
          sum += ((was != 0 ? lax : strict)(level, entry) & mutual) != was ? 1 : 0;
        });
      },
      changes);
  return changes <= level.a.entries / 1000;
}

IDEM_INSTANTIATE_ON_SPACES(struct Couplings)

}  // namespace idem::detail::amg
