#include "fit/block_walk.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace idem::detail::fit {
namespace {

/// Of unit length, with its largest entry positive.
void append_normalised(Matrix& to, const Matrix& from, int j) {
  double peak = 0;
  for (int i = 0; i < from.rows; ++i) peak = std::abs(from(i, j)) > std::abs(peak) ? from(i, j) : peak;
  const Matrix scaled = Matrix::of(from.rows, 1, [&](int i, int) { return from(i, j) / peak; });
  to.append_column(scaled, 0, 1 / std::sqrt(scaled.squares_of_column(0)));
}

/// One Gram matrix, equilibrated, and what has been kept under it so far.
class Sieve {
 public:
  /// A column of no length gets any scale.
  Sieve(Algebra& algebra, const Matrix& gram, const Vector& squared_lengths, double tolerance)
      : algebra_(algebra), scales_(inverse_roots(squared_lengths)), span_(gram.rows, 0), tolerance_(tolerance) {
    std::ranges::replace(scales_, 0.0, 1.0);
    gram_ = congruent(gram, scales_);
  }

  bool is_semidefinite() const {
    if (!gram_.is_finite()) return false;
    const Vector values = algebra_.spectrum(gram_).values;
    return values.empty() || values.front() >= -1e-8 * std::max(values.back(), 1.0);
  }

  struct Sifted {
    /// Combinations of the candidates, and coefficients of the whole model that the Gram matrix cannot see.
    Matrix kept, unseen;
  };

  /// The candidates are directions in the block whose first column is `first`.
  Sifted sift(int first, const Matrix& candidates) {
    const int p = gram_.rows, width = candidates.rows;
    const Vector scales(scales_.begin() + first, scales_.begin() + first + width);
    const Matrix local = candidates.columns == width ? Matrix::identity(width) : orthonormal(candidates, scales);
    const Matrix pushed =
        algebra_.product(Matrix::of(p, width, [&](int i, int j) { return gram_(i, first + j); }), local);
    const Matrix overlap = algebra_.inner(span_, pushed);
    Matrix schur =
        algebra_.inner(local, Matrix::of(width, local.columns, [&](int i, int j) { return pushed(first + i, j); }));
    schur.add(algebra_.inner(overlap, overlap), -1);
    const Spectrum spectrum = algebra_.spectrum(schur);

    const Matrix own = algebra_.product(local, spectrum.vectors);
    const Matrix spanned = algebra_.product(span_, algebra_.product(overlap, spectrum.vectors));
    const Matrix fresh = Matrix::of(p, own.columns, [&](int i, int j) {
      return (first <= i && i < first + width ? own(i - first, j) : 0) - spanned(i, j);
    });
    Sifted sifted{{width, 0}, {p, 0}};
    for (int j = own.columns - 1; j >= 0; --j) {
      // The second term is the Gram matrix's own rounding, which large coefficients magnify.
      if (spectrum.values[j] > tolerance_ + 32 * DBL_EPSILON * fresh.squares_of_column(j)) {
        sifted.kept.append_column(own, j);
        span_.append_column(fresh, j, 1 / std::sqrt(spectrum.values[j]));
      } else {
        sifted.unseen.append_column(fresh, j);
      }
    }
    return {with_rows_scaled(sifted.kept, scales), with_rows_scaled(sifted.unseen, scales_)};
  }

 private:
  /// The same span, orthonormal in equilibrated coordinates.
  Matrix orthonormal(const Matrix& directions, const Vector& scales) const {
    const Matrix raw =
        Matrix::of(directions.rows, directions.columns, [&](int i, int j) { return directions(i, j) / scales[i]; });
    Matrix scaled(raw.rows, 0);
    for (int j = 0; j < raw.columns; ++j) append_normalised(scaled, raw, j);
    const Spectrum spectrum = algebra_.spectrum(algebra_.inner(scaled, scaled));
    return algebra_.product(scaled,
                            transposed(with_rows_scaled(transposed(spectrum.vectors), inverse_roots(spectrum.values))));
  }

  Algebra& algebra_;
  Vector scales_;
  Matrix gram_;
  /// Orthonormal under the Gram matrix.
  Matrix span_;
  double tolerance_;
};

/// A column that the weights all but cancel holds only rounding, and must not be scaled up to look like data.
Vector weighted_lengths(const Matrix& structural, const Matrix& weighted) {
  double level = 0;
  for (int j = 0; j < structural.rows; ++j)
    level = std::max(level, structural(j, j) > 0 ? weighted(j, j) / structural(j, j) : 0);
  return Matrix::of(structural.rows, 1,
                    [&](int j, int) {
                      return level > 0 ? std::max(weighted(j, j), 1e-4 * level * structural(j, j)) : structural(j, j);
                    })
      .values;
}

Matrix block_diagonal(const std::vector<Matrix>& blocks, int p) {
  Matrix whole(p, 0);
  int first = 0;
  for (const Matrix& kept : blocks) {
    const Matrix padded = Matrix::of(p, kept.columns, [&](int i, int j) -> double {
      if (kept.columns == kept.rows) return i == first + j ? 1 : 0;
      return first <= i && i < first + kept.rows ? kept(i - first, j) : 0;
    });
    for (int j = 0; j < kept.columns; ++j) append_normalised(whole, padded, j);
    first += kept.rows;
  }
  return whole;
}

}  // namespace

Walk walk_blocks(Algebra& algebra, const Matrix& structural, const Matrix* weighted, const std::vector<int>& widths,
                 const std::vector<int>& order, double tolerance) {
  if (!structural.is_finite() || (weighted != nullptr && !weighted->is_finite()))
    return {IdentifiabilityStatus::non_finite};
  std::vector<Sieve> sieves{{algebra, structural, structural.diagonal(), tolerance}};
  if (!sieves.back().is_semidefinite()) return {IdentifiabilityStatus::indefinite_design};
  if (weighted != nullptr) {
    sieves.emplace_back(algebra, *weighted, weighted_lengths(structural, *weighted), tolerance);
    if (!sieves.back().is_semidefinite()) return {IdentifiabilityStatus::indefinite_weights};
  }

  Walk walk{.blocks = std::vector<BlockRank>(widths.size()), .null_vectors = {structural.rows, 0}};
  std::vector<Matrix> kept(widths.size());
  for (const int block : order) {
    const int first = std::accumulate(widths.begin(), widths.begin() + block, 0);
    kept[block] = Matrix::identity(widths[block]);
    int lost[2] = {};
    for (std::size_t cause = 0; cause < sieves.size(); ++cause) {
      const Sieve::Sifted sifted = sieves[cause].sift(first, kept[block]);
      kept[block] = sifted.kept;
      lost[cause] = sifted.unseen.columns;
      for (int j = 0; j < sifted.unseen.columns; ++j) append_normalised(walk.null_vectors, sifted.unseen, j);
      walk.dropped.insert(walk.dropped.end(), lost[cause], {block, static_cast<LostTo>(cause)});
    }
    walk.blocks[block] = {widths[block], kept[block].columns, lost[0], lost[1]};
  }
  walk.basis = block_diagonal(kept, structural.rows);
  return walk;
}

}  // namespace idem::detail::fit
