#include "cg/share.hpp"

namespace idem::app {
namespace {

/// Sees `values` as layers of `length` runs of `width`, and keeps some runs of each layer.
template <class T>
void keep_runs(std::vector<T>& values, std::int64_t width, std::int64_t length, Ranks::Range runs) {
  if (runs.size() == length) return;
  std::vector<T> kept;
  for (auto layer = values.begin(); layer != values.end(); layer += width * length)
    kept.insert(kept.end(), layer + runs.first * width, layer + runs.last * width);
  values = std::move(kept);
}

}  // namespace

io::SparseMatrix rows_of(io::SparseMatrix a, Ranks::Range rows) {
  const Ranks::Range entries{a.offsets[rows.first], a.offsets[rows.last]};
  keep_runs(a.indices, 1, a.offsets.back(), entries);
  keep_runs(a.values, 1, a.offsets.back(), entries);
  keep_runs(a.offsets, 1, a.rows + 1, {rows.first, rows.last + 1});
  for (auto& offset : a.offsets) offset -= entries.first;
  a.rows = rows.size();
  return a;
}

std::vector<double> rows_of(std::vector<double> values, std::int64_t all, Ranks::Range rows) {
  if (all > 0) keep_runs(values, std::ssize(values) / all, all, rows);
  return values;
}

void keep_planes(CoefficientArrays& arrays, Ranks::Range planes) {
  const int axis = arrays.extent(2) > 1 ? 2 : arrays.extent(1) > 1 ? 1 : 0;
  const std::int64_t length = arrays.extent(axis);
  // `face_axis` has one more entry.
  const auto plane_size = [&](int face_axis) {
    std::int64_t size = 1;
    for (int d = 0; d < axis; ++d) size *= arrays.extent(d) + (d == face_axis ? 1 : 0);
    return size;
  };
  for (int d = 0; d < 3; ++d) {
    const int more = d == axis ? 1 : 0;
    keep_runs(arrays.faces[d], plane_size(d), length + more, {planes.first, planes.last + more});
  }
  const std::int64_t cells = plane_size(-1);
  for (auto& side : arrays.sides) keep_runs(side, cells, length, planes);
  keep_runs(arrays.diagonal, cells, length, planes);
  keep_runs(arrays.mask, cells, length, planes);
  if (arrays.links) arrays.links = rows_of(std::move(*arrays.links), {planes.first * cells, planes.last * cells});
}

}  // namespace idem::app
