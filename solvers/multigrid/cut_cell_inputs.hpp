// The coefficients as the user gave them. Faces beside inactive cells keep their weights, for when the mask moves on.
#pragma once

#include <idem/cut_cell_operator.hpp>

#include "core/spaces.hpp"
#include "multigrid/box.hpp"

namespace idem::detail {

/// Sides are numbered 2 · axis for the low one and 2 · axis + 1 for the high one.
struct InputsView {
  Box box;
  Wall walls[6];
  /// Whether `diagonal` is the whole diagonal, rather than a term to add.
  bool whole_diagonal;
  /// The high face of each cell, and after those the faces of the low wall.
  double* faces[3];
  double* diagonal;
  unsigned char* mask;
  int* vertical[2];
  Links<double> links;

  /// The cell across a side, or -1.
  KOKKOS_FORCEINLINE_FUNCTION int neighbour(int g, const Cell& cell, int side) const {
    const int axis = side / 2, step = side % 2 == 1 ? box.stride(axis) : -box.stride(axis);
    if (axis == 2 && vertical[0] != nullptr) return vertical[side % 2][g];
    if (!is_wall(cell, side)) return g + step;
    return walls[side] == Wall::periodic ? g - step * (box.extent[axis] - 1) : -1;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_wall(const Cell& cell, int side) const {
    return cell.at[side / 2] == (side % 2 == 1 ? box.extent[side / 2] - 1 : 0);
  }

  /// Where the weight of a side is kept, given the neighbour across it. Null if there is no such face.
  KOKKOS_FORCEINLINE_FUNCTION double* face(int g, Cell cell, int side, int other) const {
    const int axis = side / 2;
    if (side % 2 == 1 || other >= 0) return faces[axis] + (side % 2 == 1 ? g : other);
    if (!is_wall(cell, side)) return nullptr;
    Box wall = box;
    wall.extent[axis] = 1;
    return faces[axis] + box.cells() + wall.index(cell);
  }
};

template <class Exec>
class CutCellInputs {
 public:
  CutCellInputs(const Exec& exec, const Grid& grid);

  void assign(const Exec& exec, const CutCellCoefficients<Exec>& coefficients);
  void assign_links(const Exec& exec, const Csr<double>& links);
  void scatter(const Exec& exec, Coefficient target, const IntegerField<Exec>& indices, const RealField<Exec>& values);
  /// `scratch` has room for one double a cell.
  void scatter_mask(const Exec& exec, const IntegerField<Exec>& cells, const IntegerField<Exec>& active,
                    double* scratch);

  const InputsView& view() const { return view_; }

 private:
  void check_shapes(const CutCellCoefficients<Exec>& coefficients) const;
  void provide_diagonal(const Exec& exec);

  InputsView view_{};
  Array<double, Exec> faces_, diagonal_, link_weights_;
  Array<unsigned char, Exec> mask_;
  Array<int, Exec> vertical_, link_offsets_, link_columns_;
  std::int64_t link_count_ = 0;
};

/// For messages.
inline std::string cell_name(const Box& box, std::int64_t g) {
  const Cell cell = box.cell(static_cast<int>(g));
  return concatenate("cell ", g, " = (", cell.at[0], ", ", cell.at[1], ", ", cell.at[2], ")");
}

/// Two coefficients that should be one.
KOKKOS_INLINE_FUNCTION bool differ(double a, double b) { return a != b && !(abs(a - b) <= 0x1p-40 * abs(a)); }

}  // namespace idem::detail
