// Builds idem-cg's operator and preconditioner on the device.
#pragma once

#include <idem/algebraic_multigrid.hpp>
#include <idem/conjugate_gradient.hpp>
#include <idem/multigrid.hpp>

#include "cg/job.hpp"
#include "common/report.hpp"
#include "common/transfer.hpp"

namespace idem::app {

/// Puts the operator's inputs on the device, and returns the function that builds it from them.
template <class Exec>
std::function<CutCellOperator<Exec>()> stage_cut_cells(const Exec& exec, const Settings& settings, const Job& job) {
  if (!job.coefficients)
    return [exec, faces = PressureFaces(exec, settings.built_in(), job.ranks)] { return faces.make_operator(exec); };
  const CoefficientArrays& arrays = *job.coefficients;
  CutCellCoefficients<Exec> c;
  std::vector<detail::Array<double, Exec>> kept;
  const auto stage = [&](auto& field, const std::vector<double>& values) {
    if (!values.empty()) field = kept.emplace_back(upload<double>(exec, values));
  };
  const std::array faces{&c.x_faces, &c.y_faces, &c.z_faces};
  const std::array sides{&c.west, &c.east, &c.south, &c.north, &c.bottom, &c.top};
  for (std::size_t axis = 0; axis < faces.size(); ++axis) stage(*faces[axis], arrays.faces[axis]);
  for (std::size_t side = 0; side < sides.size(); ++side) stage(*sides[side], arrays.sides[side]);
  stage(c.diagonal, arrays.diagonal);
  const auto mask = upload<unsigned char>(exec, arrays.mask);
  if (!arrays.mask.empty()) c.mask = mask;
  if (arrays.links) c.links = upload<double>(exec, *arrays.links);
  const Grid grid = job.grid_of_arrays(settings.walls);
  const Slab slab{job.ranks};
  return [exec, grid, c, slab, kept, mask] { return CutCellOperator(exec, grid, c, slab); };
}

template <class Exec>
class System {
 public:
  using Operator = LinearOperator<double, Exec>;

  /// It takes the job's matrix.
  System(const Exec& exec, const Settings& settings, Job& job) : exec_(exec), settings_(settings), job_(job) {
    if (job.matrix) {
      matrix_ = upload<double>(exec, *std::exchange(job.matrix, {}));
      timed([&] { a_ = CsrOperator(exec, matrix_, job.ranks); });
      return;
    }
    const bool needs_matrix = job.preconditioner == Preconditioner::amg;
    const double host_bytes_per_cell = detail::runs_on_host<Exec> ? (needs_matrix ? 800 : 140) : 8;
    io::require_memory(detail::concatenate("a grid of ", job.rows, " cells"),
                       host_bytes_per_cell * static_cast<double>(job.own_rows.size()));
    const auto build = stage_cut_cells(exec, settings, job);
    timed([&] { a_ = cut_cells_.emplace(build()); });
    if (needs_matrix) matrix_ = cut_cells_->template to_crs<Matrix<double, Exec>>();
  }

  const Operator& a() const { return *a_; }
  double setup_ms() const { return setup_ms_; }
  /// Of the last algebraic multigrid.
  const AmgHierarchy& hierarchy() const { return hierarchy_; }

  ConjugateGradient<double, Exec> solver(Preconditioner kind) {
    std::optional<ConjugateGradient<double, Exec>> cg;
    const auto with = [&](const auto& m) { cg.emplace(exec_, a(), m, settings_.options); };
    const bool always_double = settings_.precision == CyclePrecision::always_double;
    timed([&] {
      if (kind == Preconditioner::none) with(NoPreconditioner{});
      if (kind == Preconditioner::jacobi) with(Jacobi(exec_, a()));
      if (kind == Preconditioner::multigrid) with(Multigrid(exec_, cut_cells_.value(), {always_double}));
      if (kind == Preconditioner::amg) with(algebraic({settings_.block_size, always_double}));
    });
    return std::move(cg.value());
  }

 private:
  template <class Work>
  void timed(const Work& work) {
    job_.ranks.together([&] { detail::fence(exec_, "idem::app::stage"); });
    const Stopwatch stopwatch;
    work();
    detail::fence(exec_, "idem::app::set_up");
    setup_ms_ += stopwatch.milliseconds();
  }

  AlgebraicMultigrid<Exec> algebraic(const AmgOptions& options) {
    std::optional<Shown<Exec>> shown;
    typename AlgebraicMultigrid<Exec>::NearNullSpace vectors;
    if (job_.near_null_space && job_.rows > 0) {
      const std::vector<double>& values = *job_.near_null_space;
      vectors = shown.emplace(exec_, values, job_.rows, std::ssize(values) / job_.rows).table;
    }
    AlgebraicMultigrid<Exec> m(exec_, matrix_, options, vectors);
    hierarchy_ = m.hierarchy();
    return m;
  }

  Exec exec_;
  const Settings& settings_;
  const Job& job_;
  Matrix<double, Exec> matrix_;
  std::optional<CutCellOperator<Exec>> cut_cells_;
  std::optional<Operator> a_;
  AmgHierarchy hierarchy_;
  double setup_ms_ = 0;
};

}  // namespace idem::app
