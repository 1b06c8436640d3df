// The coefficients as the user gave them. Faces beside inactive cells keep their weights, for when the mask moves on.
#pragma once

#include <idem/cut_cell_operator.hpp>

#include "multigrid/slabs.hpp"
#include "ranks/ghosted_array.hpp"

namespace idem::detail {

/// Sides are numbered 2 · axis for the low one and 2 · axis + 1 for the high one.
struct InputsView {
  /// This rank's cells, which start at `origin` in the whole grid.
  Box box, whole;
  Cell origin;
  Numbering numbering;
  Wall walls[6];
  /// From a cell at a periodic wall to the one at the opposite wall.
  int wrap[6];
  /// Whether `diagonal` is the whole diagonal, rather than a term to add.
  bool whole_diagonal;
  /// The high face of each cell, and the low faces of the box.
  double *faces[3], *low_faces[3];
  double* diagonal;
  unsigned char* mask;
  /// They hold global numbers.
  std::int64_t* vertical[2];
  Links<double> links;

  /// The cell across a side, or `no_node`.
  KOKKOS_FORCEINLINE_FUNCTION int neighbour(int g, const Cell& cell, int side) const {
    if (side < 4 || vertical[0] == nullptr) return regular_neighbour(g, cell, side);
    return vertical[side % 2][g] < 0 ? no_node : numbering.local_of(vertical[side % 2][g]);
  }

  KOKKOS_FORCEINLINE_FUNCTION int regular_neighbour(int g, const Cell& cell, int side) const {
    if (!is_wall(cell, side)) return side % 2 == 1 ? g + box.stride(side / 2) : g - box.stride(side / 2);
    return walls[side] == Wall::periodic ? g + wrap[side] : no_node;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_wall(const Cell& cell, int side) const {
    return origin.at[side / 2] + cell.at[side / 2] == (side % 2 == 1 ? whole.extent[side / 2] - 1 : 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION double* low_face(const Cell& cell, int axis) const {
    Box wall = box;
    wall.extent[axis] = 1;
    return low_faces[axis] + wall.index(cell);
  }

  /// Where the weight of a side is kept, given the neighbour across it. Null if there is no such face.
  KOKKOS_FORCEINLINE_FUNCTION double* face(int g, const Cell& cell, int side, int other) const {
    if (side % 2 == 1 || other != no_node) return faces[side / 2] + (side % 2 == 1 ? g : other);
    return is_wall(cell, side) ? low_face(cell, side / 2) : nullptr;
  }

  /// For messages.
  std::string name_of(std::int64_t global) const {
    const std::int64_t line = global / whole.extent[0];
    return concatenate("cell ", global, " = (", global % whole.extent[0], ", ", line % whole.extent[1], ", ",
                       line / whole.extent[1], ")");
  }
  std::string name_of_own(std::int64_t g) const { return name_of(numbering.own.global + g); }
};

/// On several ranks, all make every call.
template <class Exec>
class CutCellInputs {
 public:
  CutCellInputs(const Exec& exec, const Grid& grid, const Slab& slab);

  void assign(const Exec& exec, const CutCellCoefficients<Exec>& coefficients);
  void assign_links(const Exec& exec, const SharedCsr<double>& links);
  void scatter(const Exec& exec, Coefficient target, const IntegerField<Exec>& indices, const RealField<Exec>& values);
  /// `scratch` has room for one double a cell.
  void scatter_mask(const Exec& exec, const IntegerField<Exec>& cells, const IntegerField<Exec>& active,
                    double* scratch);

  /// Brings the ghosts up to date.
  void share(const Exec& exec) const;
  /// Throws unless the links between ranks are symmetric.
  void check_crossing_links(const Exec& exec) const;

  const InputsView& view() const { return view_; }
  const Slabs& slabs() const { return slabs_; }
  const Ranks& ranks() const { return mailbox_->ranks(); }
  const std::shared_ptr<Mailbox<Exec>>& mailbox() const { return mailbox_; }
  /// Null on one rank.
  Halo<Exec>* halo() { return halo_ ? &*halo_ : nullptr; }
  const Halo<Exec>* halo() const { return halo_ ? &*halo_ : nullptr; }

 private:
  void check_shapes(const CutCellCoefficients<Exec>& coefficients) const;
  bool given_by_all(const char* what, bool is_given) const;
  void provide_diagonal(const Exec& exec);
  void make_room(const Exec& exec);
  void find_ghosts(const Exec& exec, const Csr<double>& links);
  /// What `write` puts into a ghost's face goes to the rank that keeps the face.
  void write_faces(const Exec& exec, int axis, const std::function<void()>& write) const;

  Slabs slabs_;
  std::shared_ptr<Mailbox<Exec>> mailbox_;
  std::optional<Halo<Exec>> halo_;
  InputsView view_{};
  GhostedArray<double, Exec> faces_[3];
  GhostedArray<unsigned char, Exec> mask_;
  GhostedArray<std::int64_t, Exec> vertical_[2];
  Array<double, Exec> low_faces_, diagonal_, link_weights_;
  Array<int, Exec> link_offsets_, link_columns_;
  std::int64_t link_count_ = 0;
  bool has_tables_ = false;
};

/// Two coefficients that should be one.
KOKKOS_INLINE_FUNCTION bool differ(double a, double b) { return a != b && !(abs(a - b) <= 0x1p-40 * abs(a)); }

}  // namespace idem::detail
