// The levels of a V-cycle, and the stages that build and run them.
#pragma once

#include <idem/multigrid.hpp>

#include "core/arena.hpp"
#include "multigrid/cut_cell_stencil.hpp"
#include "multigrid/level.hpp"
#include "sparse/operator_kernels.hpp"

namespace idem::detail {

/// A level this small is solved exactly.
inline constexpr int most_bottom_nodes = 128;

/// For each axis, how many of the finest planes each plane covers.
using PlaneWidths = std::array<std::vector<int>, 3>;

template <class Real>
struct Hierarchy {
  /// At least two, the finest first.
  std::vector<Level<Real>> levels;
  std::vector<MultigridLevel> summary;
  PlaneWidths coarsest_widths;
  const Level<Real>* levels_on_device = nullptr;
  const double* bottom_inverse = nullptr;
};

/// For each axis, the first fine plane of each coarse plane, and then the number of fine planes.
using PlanePairs = std::array<std::vector<int>, 3>;

template <class Real, class Exec>
struct PlanePairing {
  static PlanePairs choose(const Exec& exec, Arena<Exec>& arena, const Level<Real>& level, const PlaneWidths& widths);
};

template <class Real, class Exec>
struct Coarsening {
  /// Adds the finest level: `scale` times the operator.
  static void start(const Exec& exec, Arena<Exec>& arena, const CutCellStencil<Exec>& a, double scale,
                    Hierarchy<Real>& hierarchy);
  /// Adds the next level. A coupling joins two nodes if it is at least `strength` times the smaller diagonal.
  static void extend(const Exec& exec, Arena<Exec>& arena, double strength, Hierarchy<Real>& hierarchy);
  /// Ends set-up's use of the vectors.
  static void finish(const Exec& exec, const Hierarchy<Real>& hierarchy);
};

template <class Real, class Exec>
struct Bottom {
  /// The dense inverse of a level, with one node of each singular region held at zero.
  static const double* invert(const Exec& exec, Arena<Exec>& arena, const Level<Real>& level);
};

template <class Real, class Exec>
struct Cycle {
  /// Leaves z ≈ A⁻¹ · scale · r in the finest level's x, and delivers scale · r · z.
  static void run(const Exec& exec, const Hierarchy<Real>& hierarchy, const double* r, double scale,
                  const ProductSink& sink);
};

}  // namespace idem::detail
