// The levels of a V-cycle, and the stages that build and run them.
#pragma once

#include <idem/multigrid.hpp>

#include "core/arena.hpp"
#include "multigrid/cut_cell_kernels.hpp"
#include "multigrid/level.hpp"

namespace idem::detail {

/// A level this small is solved exactly.
inline constexpr int most_bottom_nodes = 128;
inline constexpr int most_nodes_for_one_team = 1024;

/// For each axis, how many of the finest planes each plane covers.
using PlaneWidths = std::array<std::vector<int>, 3>;

/// This rank's part of a level.
template <class Real, class Exec>
struct Tier {
  Slabs slabs;
  /// The ranks work on `level`. It was made as `born`, on the slabs of the finer level, and is a copy if they did not
  /// suit it: no rank's last plane may pair up with the next one's first, and a small level goes to the first rank.
  Level<Real> level, born = {};
  /// From `born` to `level`, unless they are one.
  std::shared_ptr<const Route<Exec>> moved = nullptr;
  /// Null on one rank.
  std::shared_ptr<Halo<Exec>> halo = nullptr;
  MultigridLevel whole = {};

  std::int64_t whole_nodes() const { return slabs.whole_cells() + whole.extra_nodes; }

  /// All but the far ghosts.
  Numbering near(std::int64_t extras_before = 0, std::int64_t extras = 0) const {
    Numbering numbering = slabs.numbering(slabs.window().first);
    numbering.extra = {slabs.whole_cells() + extras_before, numbering.window.count, extras};
    return numbering;
  }
};

template <class Real, class Exec>
struct Hierarchy {
  /// At least two, the finest first.
  std::vector<Tier<Real, Exec>> tiers;
  PlaneWidths coarsest_widths;
  const Level<Real>* levels_on_device = nullptr;
  const double* bottom_inverse = nullptr;
  /// The operator's cells, their place in the finest level as it was born, and their partition as it is worked on.
  Domain cells = 0;
  std::int64_t first_cell = 0;
  std::shared_ptr<const Partition> partition;

  Real* result() const { return tiers.front().born.x + first_cell; }
};

/// What set-up works with.
template <class Exec>
struct Workshop {
  Arena<Exec>& arena;
  std::shared_ptr<Mailbox<Exec>> mailbox;
  bool has_inactive_cells;

  const Ranks& ranks() const { return mailbox->ranks(); }
};

/// For each axis, the first fine plane of each coarse plane, and then the number of fine planes.
using PlanePairs = std::array<std::vector<int>, 3>;

template <class Real, class Exec>
struct PlanePairing {
  static PlanePairs choose(const Exec& exec, Workshop<Exec>& shop, const Tier<Real, Exec>& tier,
                           const PlaneWidths& widths);
};

template <class Real, class Exec>
struct Coarsening {
  /// Adds the finest level: `scale` times the operator.
  static void start(const Exec& exec, Workshop<Exec>& shop, const CutCellKernels<Exec>& a, double scale,
                    Hierarchy<Real, Exec>& hierarchy);
  /// Adds the next level. A coupling joins two nodes if it is at least `strength` times the smaller diagonal.
  static void extend(const Exec& exec, Workshop<Exec>& shop, double strength, Hierarchy<Real, Exec>& hierarchy);
  /// Ends set-up's use of the vectors.
  static void finish(const Exec& exec, const Hierarchy<Real, Exec>& hierarchy);

  static void allocate_nodes(const Exec& exec, Arena<Exec>& arena, Level<Real>& level);
  /// Derives the rest of a level from its own nodes' weights, links and excess.
  static void complete(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec>& tier);
};

/// The steps that only several ranks need.
template <class Real, class Exec>
struct LevelSharing {
  /// These two find a level's ghosts and allocate its nodes. The first also sets the pattern of its links, and the
  /// second gives the finer level's ghosts their parents.
  static void open_finest(const Exec& exec, Workshop<Exec>& shop, const CutCellKernels<Exec>& a,
                          Tier<Real, Exec>& tier);
  static void open_coarse(const Exec& exec, Workshop<Exec>& shop, const Tier<Real, Exec>& fine,
                          Tier<Real, Exec>& coarse);
  static void share_weights(const Exec& exec, const Tier<Real, Exec>& tier);
  /// Deals a complete level out anew, once at most.
  static void move(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec>& tier, const std::vector<int>& starts);
};

template <class Real, class Exec>
struct Bottom {
  /// The dense inverse of a level, with one node of each singular region held at zero.
  static const double* invert(const Exec& exec, Arena<Exec>& arena, const Level<Real>& level);
};

template <class Real, class Exec>
struct Cycle {
  /// Leaves z ≈ A⁻¹ · scale · r in the hierarchy's result, and delivers scale · r · z.
  static void run(const Exec& exec, const Hierarchy<Real, Exec>& hierarchy, const double* r, double scale,
                  const ProductSink& sink);
};

}  // namespace idem::detail
