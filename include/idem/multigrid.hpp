#pragma once

#include <idem/cut_cell_operator.hpp>

#include <vector>

namespace idem {

struct MultigridOptions {
  /// Otherwise the cycle runs in float, unless the operator's diagonal spans more than float can hold.
  bool always_double = false;
  /// On several ranks, the first takes over the coarse levels of up to this many unknowns, or 1024. It changes no bit.
  std::int64_t most_gathered_nodes = 32768;
};

struct MultigridLevel {
  std::int64_t nx, ny, nz;
  /// Unknowns beyond one for each cell: a cell that a wall or a jump divides has one for each side.
  std::int64_t extra_nodes;
  std::int64_t links;
};

/// One V-cycle for a CutCellOperator, and its default preconditioner. It follows changes to the operator by itself.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Multigrid : public LinearOperator<double, Exec> {
 public:
  Multigrid(const Exec& exec, const CutCellOperator<Exec>& a, MultigridOptions options = {});

  /// The finest first, as of the last refresh.
  std::vector<MultigridLevel> levels() const;
  bool runs_in_double() const;
};

}  // namespace idem
