#include "cg/share.hpp"

namespace idem::app {

io::Slice own_planes(const io::Shape& shape, const Ranks& ranks) {
  std::size_t axis = 0;
  while (shape[axis] == 1 && axis + 1 < shape.size()) ++axis;
  const Ranks::Range share = ranks.share_of(shape[axis]);
  return {axis, share.first, share.last};
}

Ranks::Range own_rows(const io::Shape& shape, const Ranks& ranks) {
  const io::Slice planes = own_planes(shape, ranks);
  std::int64_t cells = 1;
  for (std::size_t axis = planes.axis + 1; axis < shape.size(); ++axis) cells *= shape[axis];
  return {planes.first * cells, planes.last * cells};
}

io::SparseMatrix rows_of(io::SparseMatrix a, Ranks::Range rows) {
  if (rows.size() == a.rows) return a;
  const std::int64_t first = a.offsets[rows.first], last = a.offsets[rows.last];
  io::SparseMatrix part{rows.size(),
                        a.columns,
                        {a.offsets.begin() + rows.first, a.offsets.begin() + rows.last + 1},
                        {a.indices.begin() + first, a.indices.begin() + last},
                        {a.values.begin() + first, a.values.begin() + last}};
  for (auto& offset : part.offsets) offset -= first;
  return part;
}

}  // namespace idem::app
