#include "multigrid/cut_cell_inputs.hpp"

#include "multigrid/scatter.hpp"
#include "reduce/sweep.hpp"
#include "sparse/csr_passes.hpp"

#include <algorithm>

namespace idem::detail {

inline constexpr const char* who = "idem::CutCellOperator: ";
inline constexpr const char* assign_label = "idem::CutCellOperator::assign";
inline constexpr const char* face_names[] = {"x_faces", "y_faces", "z_faces"};
inline constexpr const char* side_names[] = {"west", "east", "south", "north", "bottom", "top"};

template <class Exec>
void load_mask(const Exec& exec, const InputsView& in, const IntegerField<Exec>& mask, const IntegerField<Exec>& list) {
  sweep_elements(
      assign_label, exec, in.box.cells(),
      KOKKOS_LAMBDA(std::int64_t g) { in.mask[g] = (mask.is_given() ? mask[g] != 0 : !list.is_given()) ? 1 : 0; });
  for_each_index(assign_label, exec, list.size(), KOKKOS_LAMBDA(std::int64_t k) { in.mask[list[k]] = 1; });
}

template <class Exec>
void load_faces(const Exec& exec, const InputsView& in, int axis, const RealField<Exec>& faces) {
  const Box box = in.box, all = faces_of(box, axis);
  if (box.cells() == 0) return;
  const auto weight = KOKKOS_LAMBDA(int face) { return faces.is_given() ? faces[face] : 0; };
  // The user's array has one more face for each run of cells along the axis.
  const unsigned layer = all.stride(axis), run = layer * box.extent[axis];
  double* const high = in.faces[axis];
  sweep_elements(
      assign_label, exec, box.cells(), KOKKOS_LAMBDA(std::int64_t g) {
        high[g] = weight(static_cast<int>(g + layer * (1 + static_cast<unsigned>(g) / run)));
      });
  Box wall = box;
  wall.extent[axis] = 1;
  for_each_index(
      assign_label, exec, wall.cells(),
      KOKKOS_LAMBDA(std::int64_t w) { in.low_faces[axis][w] = weight(all.index(wall.cell(static_cast<int>(w)))); });
}

/// A periodic face is given twice, and so is one between two ranks.
template <class Exec>
void check_low_faces(const Exec& exec, const InputsView& in, int axis) {
  Box wall = in.box;
  wall.extent[axis] = min(wall.extent[axis], 1);
  const std::int64_t w = find_first(
      assign_label, exec, wall.cells(), KOKKOS_LAMBDA(std::int64_t index) {
        const Cell cell = wall.cell(static_cast<int>(index));
        const int g = in.box.index(cell), other = in.regular_neighbour(g, cell, 2 * axis);
        return other != no_node && in.mask[g] != 0 && in.mask[other] != 0 &&
               differ(in.low_faces[axis][index], in.faces[axis][other]);
      });
  if (w == wall.cells()) return;
  double weight = 0;
  copy_to_host(exec, &weight, in.low_faces[axis] + w, 1);
  const Cell cell = wall.cell(static_cast<int>(w));
  const bool is_wall = in.is_wall(cell, 2 * axis);
  require(false, who, face_names[axis], " has ", weight, is_wall ? " at the periodic wall beside " : " below ",
          in.name_of_own(in.box.index(cell)), ", and another weight for the same face ",
          is_wall ? "at the opposite wall" : "on the rank before");
}

struct WeightPair {
  double own, mirror;
};

/// The ghosts of `in.faces[axis]` hold their low sides.
template <class Exec>
void load_sides(const Exec& exec, const InputsView& in, int axis, const RealField<Exec>& low,
                const RealField<Exec>& high) {
  const auto both_weights = KOKKOS_LAMBDA(std::int64_t g) {
    const int other = in.neighbour(static_cast<int>(g), in.box.cell(static_cast<int>(g)), 2 * axis + 1);
    if (other == no_node || !high.is_given()) return WeightPair{};
    const double theirs = in.numbering.is_own(other) ? low[other] : in.faces[axis][other];
    // What an inactive cell holds is not trusted.
    return WeightPair{in.mask[g] != 0 ? high[g] : theirs, in.mask[other] != 0 || in.mask[g] == 0 ? theirs : high[g]};
  };
  const std::int64_t g = find_first(
      assign_label, exec, in.box.cells(), KOKKOS_LAMBDA(std::int64_t index) {
        const WeightPair pair = both_weights(index);
        in.faces[axis][index] = pair.own;
        // A weight that is not finite is reported later, if it is ever used.
        return is_finite(pair.own) && differ(pair.own, pair.mirror);
      });
  if (g == in.box.cells()) return;
  const auto pair = evaluate<WeightPair>(assign_label, exec, KOKKOS_LAMBDA() { return both_weights(g); });
  require(false, who, "the coefficients are not symmetric: ", side_names[2 * axis + 1], " of ", in.name_of_own(g),
          " is ", pair.own, " but ", side_names[2 * axis], " of its neighbour is ", pair.mirror);
}

template <class Exec>
void copy_links(const Exec& exec, const Csr<double>& from, const Numbering& numbering, const Links<double>& to) {
  sweep_elements(
      assign_label, exec, from.rows + 1,
      KOKKOS_LAMBDA(std::int64_t row) { to.offsets[row] = static_cast<int>(from.offsets[row]); });
  sweep_elements(
      assign_label, exec, from.entries, KOKKOS_LAMBDA(std::int64_t k) {
        to.columns[k] = numbering.local_of(from.columns[k]);
        to.weights[k] = from.values[k];
      });
}

template <class Exec>
void copy_to_mask(const Exec& exec, const IntegerField<Exec>& cells, const double* values, unsigned char* mask) {
  for_each_index(
      "idem::CutCellOperator::scatter", exec, cells.size(),
      KOKKOS_LAMBDA(std::int64_t k) { mask[cells[k]] = values[cells[k]] != 0 ? 1 : 0; });
}

template <class Exec>
CutCellInputs<Exec>::CutCellInputs(const Exec& exec, const Grid& grid, const Slab& slab)
    : slabs_(checked_slabs(grid, slab)), mailbox_(std::make_shared<Mailbox<Exec>>(slab.ranks)) {
  view_.whole = slabs_.whole;
  view_.box = slabs_.box_of(slabs_.own());
  if (slabs_.window().size() > slabs_.own().size()) view_.box.open_axis = slabs_.axis;
  view_.origin.at[slabs_.axis] = static_cast<int>(slabs_.own().first);
  view_.numbering = slabs_.numbering(slabs_.own().first);
  std::ranges::copy(grid.walls, view_.walls);
  std::int64_t starts[4] = {};
  for (int axis = 0; axis < 3; ++axis) {
    view_.wrap[2 * axis] = view_.box.stride(axis) * (view_.box.extent[axis] - 1);
    view_.wrap[2 * axis + 1] = -view_.wrap[2 * axis];
    starts[axis + 1] = starts[axis] + faces_of(view_.box, axis).cells() - view_.box.cells();
  }
  low_faces_ = allocate<decltype(low_faces_)>(exec, "idem::CutCellOperator::low_faces", starts[3]);
  for (int axis = 0; axis < 3; ++axis) view_.low_faces[axis] = low_faces_.data() + starts[axis];
  make_room(exec);
}

template <class Exec>
void CutCellInputs<Exec>::make_room(const Exec& exec) {
  const auto room_in = [&](auto& array, const char* label) {
    array.make_room(exec, label, view_.numbering);
    return array.data();
  };
  for (int axis = 0; axis < 3; ++axis) view_.faces[axis] = room_in(faces_[axis], "idem::CutCellOperator::faces");
  view_.mask = room_in(mask_, "idem::CutCellOperator::mask");
  for (const int end : {0, 1})
    view_.vertical[end] = has_tables_ ? room_in(vertical_[end], "idem::CutCellOperator::vertical") : nullptr;
}

/// A rank without cells has no say.
template <class Exec>
bool CutCellInputs<Exec>::given_by_all(const char* what, bool is_given) const {
  const bool counts = view_.box.cells() > 0, by_any = on_any(ranks(), counts && is_given);
  require(!counts || is_given == by_any, who, "only some ranks give ", what);
  return by_any;
}

template <class Exec>
void CutCellInputs<Exec>::check_shapes(const CutCellCoefficients<Exec>& c) const {
  const auto check = [](const char* name, const FieldShape& field, const Box& box, bool needed) {
    require(field.is_given() || !needed, who, name, " is missing");
    const bool fits =
        field.rank == 1 ? field.size() == box.cells() : std::equal(box.extent, box.extent + 3, field.extent);
    require(fits || !field.is_given(), who, name, " must have ", box.extent[0], " by ", box.extent[1], " by ",
            box.extent[2], " = ", box.cells(), " entries, but has ", field.extent[0], " by ", field.extent[1], " by ",
            field.extent[2]);
  };
  const Box& box = view_.box;
  const std::array faces{c.x_faces, c.y_faces, c.z_faces};
  const std::array sides{c.west, c.east, c.south, c.north, c.bottom, c.top};
  const auto any_given = [](const auto& fields) {
    return std::any_of(fields.begin(), fields.end(), [](const auto& f) { return f.is_given(); });
  };
  require(!any_given(faces) || !any_given(sides), who, "give face weights or the six neighbour coefficients, not both");
  const bool by_sides = any_given(sides);
  for (int side = 0; side < 6; ++side) {
    const bool needed = view_.whole.extent[side / 2] > 1 || sides[side ^ 1].is_given();
    check(face_names[side / 2], faces[side / 2], faces_of(box, side / 2),
          !by_sides && (needed || view_.walls[side] == Wall::dirichlet));
    check(side_names[side], sides[side], box, by_sides && needed);
  }
  check("diagonal", c.diagonal, box, by_sides);
  check("mask", c.mask, box, false);
  check("top_neighbour", c.top_neighbour, box, c.bottom_neighbour.is_given());
  check("bottom_neighbour", c.bottom_neighbour, box, c.top_neighbour.is_given());
  require(!c.mask.is_given() || !c.active_cells.is_given(), who, "give mask or active_cells, not both");
}

template <class Exec>
void CutCellInputs<Exec>::provide_diagonal(const Exec& exec) {
  if (view_.diagonal != nullptr) return;
  if (diagonal_.size() == 0)
    diagonal_ = allocate<decltype(diagonal_)>(exec, "idem::CutCellOperator::diagonal", view_.box.cells());
  Kokkos::deep_copy(exec, diagonal_, 0.0);
  view_.diagonal = diagonal_.data();
}

template <class Exec>
void CutCellInputs<Exec>::assign(const Exec& exec, const CutCellCoefficients<Exec>& c) {
  const int cells = view_.box.cells();
  if (cells > 0) check_shapes(c);
  if (c.active_cells.is_given()) check_indices(exec, "active_cells", c.active_cells, cells);
  view_.whole_diagonal =
      given_by_all("neighbour coefficients", c.east.is_given() || c.north.is_given() || c.top.is_given());
  has_tables_ = given_by_all("vertical neighbours", c.top_neighbour.is_given());
  make_room(exec);
  if (has_tables_) {
    check_indices(exec, "top_neighbour", c.top_neighbour, slabs_.whole_cells(), INT64_MIN);
    check_indices(exec, "bottom_neighbour", c.bottom_neighbour, slabs_.whole_cells(), INT64_MIN);
    copy_elements(assign_label, exec, cells, c.bottom_neighbour, view_.vertical[0]);
    copy_elements(assign_label, exec, cells, c.top_neighbour, view_.vertical[1]);
  }
  assign_links(exec, c.links);
  load_mask(exec, view_, c.mask, c.active_cells);
  view_.diagonal = nullptr;
  if (c.diagonal.is_given()) {
    provide_diagonal(exec);
    copy_elements(assign_label, exec, cells, c.diagonal, view_.diagonal);
  }
  const std::array faces{c.x_faces, c.y_faces, c.z_faces}, low{c.west, c.south, c.bottom}, high{c.east, c.north, c.top};
  for (int axis = 0; axis < 3; ++axis) {
    if (!view_.whole_diagonal) {
      load_faces(exec, view_, axis, faces[axis]);
    } else if (halo_ && axis >= slabs_.axis && low[axis].is_given()) {
      copy_elements(assign_label, exec, cells, low[axis], view_.faces[axis]);
    }
  }
  share(exec);
  for (int axis = 0; axis < 3; ++axis)
    view_.whole_diagonal ? load_sides(exec, view_, axis, low[axis], high[axis]) : check_low_faces(exec, view_, axis);
}

template <class Exec>
void CutCellInputs<Exec>::assign_links(const Exec& exec, const SharedCsr<double>& links) {
  if (links.entries > 0) {
    require(links.rows == view_.box.cells(), who, "the links have ", links.rows, " rows, but the grid has ",
            view_.box.cells(), " cells");
    require(links.entries <= INT32_MAX, who, "there are ", links.entries, " links; the limit is ", INT32_MAX);
    CsrPasses<double, Exec>::validate(exec, links, view_.numbering.own.global, slabs_.whole_cells());
  }
  // Nothing changes unless the links of all ranks are sound.
  meet(ranks());
  if (slabs_.is_shared()) find_ghosts(exec, links);
  link_count_ = links.entries;
  view_.links = {};
  if (link_count_ == 0) return;
  if (link_offsets_.size() == 0)
    link_offsets_ = allocate<Array<int, Exec>>(exec, "idem::CutCellOperator::link_offsets", links.rows + 1);
  reserve(exec, link_columns_, "idem::CutCellOperator::link_columns", link_count_);
  reserve(exec, link_weights_, "idem::CutCellOperator::link_weights", link_count_);
  view_.links = {link_offsets_.data(), link_columns_.data(), link_weights_.data()};
  copy_links(exec, links, view_.numbering, view_.links);
}

template <class Exec>
void CutCellInputs<Exec>::scatter(const Exec& exec, Coefficient target, const IntegerField<Exec>& indices,
                                  const RealField<Exec>& values) {
  const int cells = view_.box.cells();
  require(is_same_everywhere(ranks(), target), who, "the ranks scatter into different coefficients");
  if (target == Coefficient::links)
    return scatter_last_wins(exec, ranks(), indices, values, link_count_, LocateEntry{view_.links.weights});
  if (target == Coefficient::diagonal) {
    provide_diagonal(exec);
    return scatter_last_wins(exec, ranks(), indices, values, cells, LocateEntry{view_.diagonal});
  }
  require((target > Coefficient::diagonal) == view_.whole_diagonal, who, "this operator was given ",
          view_.whole_diagonal ? "neighbour coefficients" : "face weights", ", so scatter into those");
  if (view_.whole_diagonal) {
    // The enumerators name the high side first.
    const int side = (static_cast<int>(target) - static_cast<int>(Coefficient::east)) ^ 1;
    return write_faces(exec, side / 2,
                       [&] { scatter_last_wins(exec, ranks(), indices, values, cells, LocateSide{view_, side}); });
  }
  const auto axis = static_cast<int>(target);
  const int faces = cells > 0 ? faces_of(view_.box, axis).cells() : 0;
  write_faces(exec, axis, [&] { scatter_last_wins(exec, ranks(), indices, values, faces, LocateFace{view_, axis}); });
}

template <class Exec>
void CutCellInputs<Exec>::scatter_mask(const Exec& exec, const IntegerField<Exec>& cells,
                                       const IntegerField<Exec>& active, double* scratch) {
  scatter_last_wins(exec, ranks(), cells, active, view_.box.cells(), LocateEntry{scratch});
  copy_to_mask(exec, cells, scratch, view_.mask);
}

IDEM_INSTANTIATE_ON_SPACES(class CutCellInputs)

}  // namespace idem::detail
