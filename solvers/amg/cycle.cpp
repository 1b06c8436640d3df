#include <idem/detail/exponent.hpp>

#include "amg/lanczos.hpp"

namespace idem::detail::amg {

template <class Real, class Exec>
CycleMatrix<Real, Exec>::CycleMatrix(Workspace<Exec>& work, const Csr<double>& pattern, std::int64_t columns)
    : sliced(work.exec, {pattern.rows, pattern.entries, pattern.offsets, pattern.columns, nullptr}, columns),
      view(sliced.view()) {
  if (sliced.has_ragged_slices(work.exec)) view.csr.values = ragged_values = work.template keep<Real>(pattern.entries);
}

KOKKOS_FORCEINLINE_FUNCTION double scaled_transfer(double value, double fine_scale, double coarse_scale) {
  return fine_scale == 0 ? 0 : value / fine_scale * coarse_scale;
}

/// Stores `entry(row, k, column)` for each entry.
template <class Real, class Exec, class Entry>
void store(const Exec& exec, const CycleMatrix<Real, Exec>& matrix, const Entry& entry) {
  const SlicedView<Real> m = matrix.view;
  Real* const ragged_values = matrix.ragged_values;
  for_each_row_part(
      "idem::AlgebraicMultigrid::store", exec, m.csr, KOKKOS_LAMBDA(std::int64_t row, RowPart part) {
        const auto value = [&](std::int64_t k) { return static_cast<Real>(entry(row, k, m.csr.columns[k])); };
        if (m.slices[row / strip_lanes].kind != SliceKind::ragged) return m.set_row(row, part, value);
        for (std::int64_t k = m.csr.offsets[row] + part.first; k < m.csr.offsets[row + 1]; k += part.step)
          ragged_values[k] = value(k);
      });
}

struct ScaledEntry {
  const double *values, *scales;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(std::int64_t row, std::int64_t k, std::int64_t column) const {
    // In this order the result is symmetric, and nothing overflows.
    return values[k] * scales[min(row, column)] * scales[max(row, column)];
  }
};

struct ScaledTransferEntry {
  const double *values, *fine_scales, *coarse_scales;
  /// Null for the prolongation.
  const int* sources;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(std::int64_t row, std::int64_t k, std::int64_t column) const {
    return sources == nullptr ? scaled_transfer(values[k], fine_scales[row], coarse_scales[column])
                              : scaled_transfer(values[sources[k]], fine_scales[column], coarse_scales[row]);
  }
};

/// Returns the least quotient.
template <class Exec>
double invert_level(const Exec& exec, const Level& level, double* inverse) {
  const auto n = static_cast<int>(level.a.rows);
  for_each_index(
      "idem::AlgebraicMultigrid::bottom", exec, n, KOKKOS_LAMBDA(std::int64_t row) {
        for (int j = 0; j < n; ++j) inverse[row * n + j] = 0;
        level.each_entry(row, [&](const Entry& entry) {
          inverse[row * n + entry.column] += ScaledEntry{level.a.values, level.scales}(row, entry.k, entry.column);
        });
      });
  std::vector<double> dense(n * n), scales(n), masses(n, 1);
  copy_to_host(exec, dense.data(), inverse, dense.size());
  if (!level.is_finest()) {
    copy_to_host(exec, scales.data(), level.scales, n);
    copy_to_host(exec, masses.data(), level.masses, n);
    for (int i = 0; i < n; ++i) masses[i] *= scales[i] * scales[i];
  }
  const BottomInverse found = invert(std::move(dense), std::move(masses), null_quotient);
  copy_to_device(exec, inverse, found.values.data(), found.values.size());
  return found.least_quotient;
}

template <class Real>
struct NormaliseScales {
  const double* scales;
  double factor;
  Real* normalised;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    normalised[i] = static_cast<Real>(min(scales[i] * factor, 1.0));
  }
};

template <class Real, class Exec>
void Cycle<Real, Exec>::set_matrix(Workspace<Exec>& work, std::size_t index, const Level& level, const Survey& survey) {
  const std::int64_t rows = level.a.rows;
  if (index == levels_.size()) {
    levels_.push_back({CycleMatrix<Real, Exec>(work, level.a, rows)});
    for (Real** vector : {&levels_[index].b, &levels_[index].x, &levels_[index].spare})
      *vector = work.template keep<Real>(rows);
    if (rows <= most_bottom_rows) levels_[index].inverse = work.template keep<double>(rows * rows);
    // Close to the top a second step costs what it gains, unless the nodes are blocks.
    levels_[index].degree = index < 2 && level.is_scalar() ? 1 : 2;
    if (index == 0) scales_ = work.template keep<Real>(rows);
  }
  CycleLevel<Real, Exec>& own = levels_[index];
  store(work.exec, own.a, ScaledEntry{level.a.values, level.scales});
  if (index == 0) {
    normaliser_ = power_of_two<double>(exponent_of(sqrt(survey.least)) - 1);
    for_each_index("idem::AlgebraicMultigrid::store", work.exec, rows,
                   NormaliseScales<Real>{level.scales, normaliser_, scales_});
  }
  if (own.inverse != nullptr) {
    least_bottom_quotient_ = invert_level(work.exec, level, own.inverse);
  } else {
    own.largest_eigenvalue = estimate_largest_eigenvalue(work, own, survey.eigenvalue_bound);
  }
}

template <class Real, class Exec>
void Cycle<Real, Exec>::set_transfers(Workspace<Exec>& work, std::size_t index, const Level& fine,
                                      const Level& coarse) {
  CycleLevel<Real, Exec>& own = levels_[index];
  if (!own.prolongation) {
    own.prolongation.emplace(work, fine.prolongation.csr(), coarse.a.rows);
    own.restriction.emplace(work, fine.restriction.csr(), fine.a.rows);
  }
  store(work.exec, *own.prolongation,
        ScaledTransferEntry{fine.prolongation.values, fine.scales, coarse.scales, nullptr});
  store(work.exec, *own.restriction,
        ScaledTransferEntry{fine.prolongation.values, fine.scales, coarse.scales, fine.restriction.sources});
}

/// The work on one level for one right-hand side.
template <class Real, class Exec>
class Cycle<Real, Exec>::Visit {
 public:
  Visit(const Cycle& cycle, const Exec& exec, std::size_t index, const ProductSink& sink)
      : cycle_(cycle), exec_(exec), index_(index), level_(cycle.levels_[index]), sink_(sink) {
    // The finest level must end in x.
    const bool has_even_passes = level_.prolongation || level_.inverse != nullptr;
    next_ = has_even_passes ? level_.spare : level_.x;
  }

  const Real* solve() {
    if (level_.inverse != nullptr) {
      const auto rows = static_cast<int>(level_.a.view.csr.rows);
      sweep("idem::AlgebraicMultigrid::bottom", exec_, rows,
            BottomStep<Real>{level_.inverse, level_.b, next_, rows, sink_.gate});
      advance();
      if (index_ == 0) leave(0);
      return iterate_;
    }
    // From zero, the first step is a multiple of b.
    factor_ = step_size(0);
    for (int k = 1; k < level_.degree; ++k) smooth(step_size(k));
    if (level_.prolongation) correct();
    for (int k = level_.degree - 1; k >= 0; --k) index_ == 0 && k == 0 ? leave(step_size(k)) : smooth(step_size(k));
    return iterate_;
  }

 private:
  /// The inverse of a root of the Chebyshev polynomial for the upper 80%, or 85%, of the spectrum.
  double step_size(int k) const {
    constexpr double roots[2][2] = {{0.6}, {0.8755, 0.2745}};
    return 1 / (level_.largest_eigenvalue * roots[level_.degree - 1][k]);
  }

  void advance() {
    iterate_ = next_;
    factor_ = 1;
    next_ = next_ == level_.x ? level_.spare : level_.x;
  }

  Blend<Real> blend(double base_share, double own_share, double product_share) const {
    return {level_.b,
            iterate_,
            next_,
            static_cast<Real>(base_share),
            static_cast<Real>(own_share * factor_),
            static_cast<Real>(product_share * factor_)};
  }

  template <Terms Kind>
  void pass(const char* label, const CycleMatrix<Real, Exec>& m, const Blend<Real>& terms) const {
    run_pass(label, exec_, m, BlendStep<Real, Kind>{m.view, terms, sink_.gate}, sink_.gate);
  }

  void smooth(double size) {
    pass<Terms::all>("idem::AlgebraicMultigrid::smooth", level_.a, blend(size, 1, -size));
    advance();
  }

  void leave(double size) {
    run_pass("idem::AlgebraicMultigrid::leave", exec_, level_.a,
             LeaveStep<Real>{level_.a.view, blend(size, 1, -size), cycle_.scales_, sink_}, sink_.gate, sink_.partials);
    advance();
  }

  void correct() {
    pass<Terms::with_base>("idem::AlgebraicMultigrid::residual", level_.a, blend(1, 0, -1));
    pass<Terms::product>("idem::AlgebraicMultigrid::restrict", *level_.restriction,
                         {nullptr, next_, cycle_.levels_[index_ + 1].b, 0, 0, 1});
    const Real* const correction = Visit(cycle_, exec_, index_ + 1, sink_).solve();
    pass<Terms::with_base>("idem::AlgebraicMultigrid::prolong", *level_.prolongation,
                           {iterate_, correction, next_, static_cast<Real>(factor_), 0, 1});
    advance();
  }

  const Cycle& cycle_;
  const Exec& exec_;
  std::size_t index_;
  const CycleLevel<Real, Exec>& level_;
  const ProductSink& sink_;
  /// The solution so far is `factor_` times this.
  const Real* iterate_ = level_.b;
  double factor_ = 1;
  Real* next_;
};

template <class Real, class Exec>
void Cycle<Real, Exec>::run(const Exec& exec, const double* r, double scale, const ProductSink& sink) const {
  sweep("idem::AlgebraicMultigrid::enter", exec, levels_[0].a.view.csr.rows,
        EnterStep<Real>{r, scales_, scale, levels_[0].b, sink.gate});
  Visit(*this, exec, 0, sink).solve();
}

IDEM_INSTANTIATE(class Cycle)

}  // namespace idem::detail::amg
