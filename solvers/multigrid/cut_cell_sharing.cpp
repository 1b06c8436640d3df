// What the inputs of a cut-cell operator need from other ranks.
#include "multigrid/cut_cell_inputs.hpp"
#include "multigrid/scatter.hpp"

#include <algorithm>

namespace idem::detail {

inline constexpr const char* share_label = "idem::CutCellOperator::share";

template <class Exec>
void CutCellInputs<Exec>::find_ghosts(const Exec& exec, const Csr<double>& links) {
  const Numbering near = slabs_.numbering(slabs_.own().first);
  const int low = 2 * slabs_.axis;
  const std::int64_t plane = slabs_.plane_cells(), last_plane = slabs_.whole_cells() - plane;
  const std::int64_t opposite[2] = {last_plane, 0};
  const bool is_at_wall[2] = {near.own.global == 0, near.own.global + near.own.count == slabs_.whole_cells()};
  const auto wraps = [&](int end) {
    return view_.walls[low] == Wall::periodic && is_at_wall[end] && near.own.count > 0;
  };

  std::vector<std::int64_t> far;
  for (const int end : {0, 1}) {
    for (std::int64_t w = 0; w < plane && wraps(end) && near.is_far(opposite[end]); ++w)
      far.push_back(opposite[end] + w);
    if (view_.vertical[end] != nullptr) list_far(exec, near, view_.vertical[end], near.own.count, far);
  }
  list_far(exec, near, links.columns, links.entries, far);
  halo_.emplace(exec, mailbox_, near, std::move(far));
  view_.numbering = halo_->numbering();
  make_room(exec);

  Numbering on_host = view_.numbering;
  on_host.far = halo_->far().data();
  for (const int end : {0, 1}) {
    if (wraps(end))
      view_.wrap[low + end] =
          static_cast<int>(on_host.local_of(opposite[end]) - (end == 0 ? 0 : near.own.count - plane));
  }
}

template <class Exec>
void CutCellInputs<Exec>::share(const Exec& exec) const {
  if (!halo_) return;
  halo_->share(exec, view_.mask);
  for (int axis = slabs_.axis; axis < 3; ++axis) halo_->share(exec, view_.faces[axis]);
  for (std::int64_t* const table : view_.vertical) {
    if (has_tables_) halo_->share(exec, table);
  }
}

struct CrossingLink {
  std::int64_t from, to;
  double weight;
  std::pair<std::int64_t, std::int64_t> ends() const { return {from, to}; }
};

template <class Exec>
std::vector<CrossingLink> list_crossing_links(const Exec& exec, const InputsView& in) {
  return collect<CrossingLink>(
      share_label, exec, in.links.offsets != nullptr ? in.box.cells() : 0,
      KOKKOS_LAMBDA(std::int64_t g, Collector<CrossingLink>& list) {
        in.links.for_each(g, [&](int other, double) {
          if (in.numbering.is_own(other) || in.mask[g] == 0 || in.mask[other] == 0) return;
          list.add({in.numbering.global_of(g), in.numbering.global_of(other), in.links.total(g, other)});
        });
      });
}

template <class Exec>
void CutCellInputs<Exec>::check_crossing_links(const Exec& exec) const {
  if (!halo_) return;
  std::vector<CrossingLink> own = list_crossing_links(exec, view_);
  std::ranges::sort(own, {}, &CrossingLink::ends);
  for (const CrossingLink& link : deal(ranks(), own, [&](const CrossingLink& l) { return slabs_.owner_of(l.to); })) {
    const auto [back, end] = std::ranges::equal_range(own, std::pair(link.to, link.from), {}, &CrossingLink::ends);
    if (!differ(link.weight, back == end ? 0 : back->weight)) continue;
    require(false, "idem::CutCellOperator: ", view_.name_of(link.from), " has a link to cell ", link.to,
            " without an equal one back");
  }
}

struct FaceValue {
  std::int64_t cell, bits;
};

/// The ghosts, counted from zero.
struct Ghosts {
  Numbering numbering;

  std::int64_t size() const { return numbering.end() - numbering.window.local - numbering.own.count; }
  KOKKOS_INLINE_FUNCTION std::int64_t operator[](std::int64_t k) const {
    const std::int64_t local = numbering.window.local + k;
    return local < 0 ? local : local + numbering.own.count;
  }
};

template <class Exec>
void blank_ghosts(const Exec& exec, Ghosts ghosts, std::int64_t* faces) {
  for_each_index(share_label, exec, ghosts.size(), KOKKOS_LAMBDA(std::int64_t k) { faces[ghosts[k]] = lowest_bid; });
}

template <class Exec>
void return_written_ghosts(const Exec& exec, const Ranks& ranks, const Slabs& slabs, Ghosts ghosts,
                           std::int64_t* faces) {
  const auto written = collect<FaceValue>(
      share_label, exec, ghosts.size(), KOKKOS_LAMBDA(std::int64_t k, Collector<FaceValue>& list) {
        if (faces[ghosts[k]] != lowest_bid) list.add({ghosts.numbering.global_of(ghosts[k]), faces[ghosts[k]]});
      });
  const auto received = copy_of(exec, share_label,
                                deal(ranks, written, [&](const FaceValue& face) { return slabs.owner_of(face.cell); }));
  for_each_index(
      share_label, exec, received.size(),
      KOKKOS_LAMBDA(std::int64_t k) { faces[ghosts.numbering.local_of(received(k).cell)] = received(k).bits; });
  fence(exec, share_label);
}

template <class Exec>
void CutCellInputs<Exec>::write_faces(const Exec& exec, int axis, const std::function<void()>& write) const {
  if (!halo_) return write();
  auto* const faces = reinterpret_cast<std::int64_t*>(view_.faces[axis]);
  blank_ghosts(exec, {view_.numbering}, faces);
  write();
  return_written_ghosts(exec, ranks(), slabs_, {view_.numbering}, faces);
}

#define IDEM_INSTANTIATE_SHARING(Exec, ...)                                        \
  template void CutCellInputs<Exec>::find_ghosts(const Exec&, const Csr<double>&); \
  template void CutCellInputs<Exec>::share(const Exec&) const;                     \
  template void CutCellInputs<Exec>::check_crossing_links(const Exec&) const;      \
  template void CutCellInputs<Exec>::write_faces(const Exec&, int, const std::function<void()>&) const;
IDEM_FOR_EACH_SPACE(IDEM_INSTANTIATE_SHARING, )

}  // namespace idem::detail
