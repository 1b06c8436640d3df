#include "cg/coefficient_files.hpp"

#include "cg/share.hpp"

#include <algorithm>

namespace idem::app {
namespace {

using io::shape_text;

/// The first array read sets `cell_shape`. A face array has one more entry along `face_axis`.
std::vector<double> read_field(const io::Path& path, const Ranks& ranks, io::Shape& cell_shape, int face_axis = -1) {
  if (path.empty()) return {};
  io::ArrayFile file(path);
  const auto axes = static_cast<int>(file.shape().size());
  if (axes < 2 || axes > 3 || face_axis >= axes)
    io::fail(path, "expected axes (z, y, x), or (y, x) in two dimensions, but the shape is ", shape_text(file.shape()));
  io::Shape cells = file.shape();
  if (face_axis >= 0) --cells[axes - 1 - face_axis];
  if (cell_shape.empty()) cell_shape = cells;
  if (cells != cell_shape || *std::ranges::min_element(cells) < 1) {
    io::fail(path, "its shape ", shape_text(file.shape()), " does not fit cells of shape ", shape_text(cell_shape),
             "; axes are (z, y, x), and faces have one more entry along their own");
  }
  io::Slice planes = own_planes(cells, ranks);
  planes.last += file.shape()[planes.axis] - cells[planes.axis];
  return file.read(planes).values;
}

}  // namespace

void bind(params::Schema& schema, CoefficientFiles& files) {
  schema.add("X Faces", files.faces[0], "Face weights of a cut-cell operator, of shape (nz, ny, nx + 1)");
  schema.add("Y Faces", files.faces[1], "Of shape (nz, ny + 1, nx)");
  schema.add("Z Faces", files.faces[2], "Of shape (nz + 1, ny, nx); in two dimensions leave it, and every z axis, out");
  for (std::size_t side = 0; side < side_names.size(); ++side) {
    const std::string direction = {side % 2 == 0 ? '-' : '+', "xyz"[side / 2]};
    schema.add(side_names[side], files.sides[side], "In place of faces: each cell's coefficient towards " + direction);
  }
  schema.add("Diagonal", files.diagonal, "The whole diagonal, or with faces a term to add to it");
  schema.add("Mask", files.mask, "Nonzero for each active cell");
  schema.add("Links", files.links, "A symmetric matrix of weights between any two cells");
}

CoefficientArrays read_coefficients(const CoefficientFiles& files, const Ranks& ranks) {
  CoefficientArrays arrays;
  for (int axis = 0; axis < 3; ++axis) arrays.faces[axis] = read_field(files.faces[axis], ranks, arrays.shape, axis);
  for (int side = 0; side < 6; ++side) arrays.sides[side] = read_field(files.sides[side], ranks, arrays.shape);
  detail::require(!arrays.shape.empty(),
                  "a cut-cell operator needs --x-faces and its like, or --east and its like; see --help");
  arrays.diagonal = read_field(files.diagonal, ranks, arrays.shape);
  for (const double value : read_field(files.mask, ranks, arrays.shape)) arrays.mask.push_back(value != 0 ? 1 : 0);
  if (files.links.empty()) return arrays;
  io::SparseMatrix links = io::read_sparse(files.links);
  const std::int64_t cells = arrays.extent(0) * arrays.extent(1) * arrays.extent(2);
  if (links.rows != cells || links.columns != cells)
    io::fail(files.links, "the links have ", links.rows, " rows and ", links.columns, " columns, but the grid has ",
             cells, " cells");
  arrays.links = rows_of(std::move(links), own_rows(arrays.shape, ranks));
  return arrays;
}

}  // namespace idem::app
