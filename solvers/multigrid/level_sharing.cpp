// A level on several ranks. Each has a window of planes, with ghosts on either side whose blocks are empty, and after
// its extra nodes the far ghosts: all other nodes of other ranks that it has links to. Global numbers are those of one
// process.
#include "multigrid/hierarchy.hpp"

namespace idem::detail {

inline constexpr const char* sharing_label = "idem::Multigrid::share";

/// Gives each far ghost the cell of a ghost plane that lies in line with its own. Set-up asks no more of its place.
template <class Real, class Exec>
void place_far_ghosts(const Exec& exec, Arena<Exec>& arena, Tier<Real, Exec>& tier) {
  const Numbering numbering = tier.halo->numbering();
  const Level<Real> level = tier.level;
  const int plane = tier.slabs.plane_cells(), first_far = numbering.first_far();
  const auto ghost_plane = static_cast<int>(numbering.own.local > 0 ? 0 : numbering.own.count);
  int* const in_plane = level.parent;
  for_each_index(
      sharing_label, exec, first_far, KOKKOS_LAMBDA(std::int64_t node) {
        in_plane[node] = static_cast<int>(node < level.cells ? node : level.extra_cells[node - level.cells]) % plane;
      });
  tier.halo->share(exec, in_plane);
  int* const cells = tier.level.extra_cells = arena.template take<int>(exec, level.nodes - level.cells);
  for_each_index(
      sharing_label, exec, level.nodes - level.cells, KOKKOS_LAMBDA(std::int64_t k) {
        cells[k] = level.cells + k < first_far ? level.extra_cells[k] : ghost_plane + in_plane[level.cells + k];
      });
}

/// Gives the level its ghosts, and then its arrays, cleared.
template <class Real, class Exec>
void open_window(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec>& tier, const Numbering& near,
                 std::vector<std::int64_t> far) {
  tier.halo = std::make_shared<Halo<Exec>>(exec, shop.mailbox, near, std::move(far));
  Level<Real>& level = tier.level;
  level.nodes = tier.halo->numbering().end();
  Coarsening<Real, Exec>::allocate_nodes(exec, shop.arena, level);
  for (auto* const weights : level.weights)
    fill(sharing_label, exec, weights, level.nodes, typename Level<Real>::Weight(0));
  fill(sharing_label, exec, level.t, level.nodes, 0);
  place_far_ghosts(exec, shop.arena, tier);
}

template <class Exec>
void shift_links(const Exec& exec, const Links<double>& from, int cells, int count, int shift, int rows, int* offsets,
                 int* columns) {
  for_each_index(
      sharing_label, exec, rows + 1, KOKKOS_LAMBDA(std::int64_t row) {
        offsets[row] = from.offsets[min(max(static_cast<int>(row) - shift, 0), cells)];
      });
  for_each_index(sharing_label, exec, count, KOKKOS_LAMBDA(std::int64_t k) { columns[k] = from.columns[k] + shift; });
}

template <class Real, class Exec>
void LevelSharing<Real, Exec>::open_finest(const Exec& exec, Workshop<Exec>& shop, const CutCellKernels<Exec>& a,
                                           Tier<Real, Exec>& tier) {
  const Numbering near = tier.near();
  open_window(exec, shop, tier, near, a.halo()->far());
  const int count = a.stencil().link_count();
  if (count == 0) return;
  const auto rows = static_cast<int>(whole_strips(tier.level.nodes));
  Links<Real>& links = tier.level.links;
  links.offsets = shop.arena.template take<int>(exec, rows + 1);
  links.columns = shop.arena.template take<int>(exec, count);
  shift_links(exec, a.stencil().view().links, static_cast<int>(near.own.count), count, static_cast<int>(near.own.local),
              rows, links.offsets, links.columns);
}

template <class Real, class Exec>
void LevelSharing<Real, Exec>::open_coarse(const Exec& exec, Workshop<Exec>& shop, const Tier<Real, Exec>& fine,
                                           Tier<Real, Exec>& coarse) {
  const std::int64_t extras = coarse.level.nodes - coarse.level.cells;
  const Numbering numbering = fine.halo->numbering(),
                  near = coarse.near(starts_of(shop.ranks(), extras)[coarse.slabs.rank], extras);
  int* const parent = fine.level.parent;
  const auto globals = allocate<Array<std::int64_t, Exec>>(exec, sharing_label, fine.level.nodes);
  for_each_index(
      sharing_label, exec, fine.level.nodes, KOKKOS_LAMBDA(std::int64_t node) {
        globals(node) = numbering.is_own(node) && parent[node] >= 0 ? near.global_of(parent[node]) : -1;
      });
  fine.halo->share(exec, globals.data());
  fine.halo->share(exec, fine.level.x);
  std::vector<std::int64_t> far;
  const std::int64_t own_end = numbering.own.local + numbering.own.count;
  list_far(exec, near, globals.data(), numbering.own.local, far);
  list_far(exec, near, globals.data() + own_end, fine.level.nodes - own_end, far);
  open_window(exec, shop, coarse, near, std::move(far));
  localise(exec, coarse.halo->numbering(), globals.data(), fine.level.nodes, parent);
  fence(exec, sharing_label);
}

template <class Real, class Exec>
void LevelSharing<Real, Exec>::share_weights(const Exec& exec, const Tier<Real, Exec>& tier) {
  const Level<Real>& level = tier.level;
  const Numbering& numbering = tier.halo->numbering();
  auto* const weights = level.weights[tier.slabs.axis];
  tier.halo->share(exec, weights);
  // Only the plane below is coupled by its own weights to anything here.
  const std::int64_t own_end = numbering.own.local + numbering.own.count;
  const typename Level<Real>::Weight zero(0);
  fill(sharing_label, exec, weights + own_end, level.cells - own_end, zero);
  fill(sharing_label, exec, weights + numbering.first_far(), numbering.far_count, zero);
  tier.halo->find_inner(exec, LinksToAGhost<Real>{level.links, numbering, level.box.widest_stride()});
}

/// What a level has more or fewer of from plane to plane.
enum Varying { extra_nodes, links_of_cells, links_of_extras, kinds_of_varying };

/// For each of `planes` and each kind, how many all ranks have before that plane.
template <class Real, class Exec>
std::vector<std::int64_t> count_before(const Exec& exec, const Ranks& ranks, const Tier<Real, Exec>& tier,
                                       const std::vector<int>& planes) {
  const auto read = [&](const int* offsets, std::int64_t index) {
    int value = 0;
    if (offsets != nullptr) copy_to_host(exec, &value, offsets + index, 1);
    return value;
  };
  const Level<Real>& level = tier.level;
  const Range own = tier.slabs.own();
  std::vector<std::int64_t> counts;
  std::array<std::int64_t, kinds_of_varying> here{};
  std::int64_t counted_to = own.first;
  for (const std::int64_t plane : planes) {
    if (min(plane, own.last) > counted_to) {
      counted_to = min(plane, own.last);
      const std::int64_t cell = (counted_to - tier.slabs.window().first) * tier.slabs.plane_cells();
      const int extras = read(level.extra_offsets, cell);
      here = {extras, read(level.links.offsets, cell),
              read(level.links.offsets, level.cells + extras) - read(level.links.offsets, level.cells)};
    }
    counts.insert(counts.end(), here.begin(), here.end());
  }
  add_across(ranks, counts);
  return counts;
}

/// A rank's share of each kind, as `count_before` the slabs' starts gives it. Links are numbered like their nodes.
struct Shares {
  Run extras;
  std::vector<Run> links;

  Shares(const std::vector<std::int64_t>& before, int rank) {
    const auto run_of = [&](int kind, std::int64_t global, std::int64_t local) {
      const std::int64_t first = before[rank * kinds_of_varying + kind];
      return Run{global + first, local, before[(rank + 1) * kinds_of_varying + kind] - first};
    };
    extras = run_of(extra_nodes, 0, 0);
    links.push_back(run_of(links_of_cells, 0, 0));
    links.push_back(run_of(links_of_extras, before[before.size() - kinds_of_varying + links_of_cells], links[0].count));
  }

  std::int64_t link_count() const { return links[0].count + links[1].count; }
};

/// Moves the lengths of the rows that `offsets` describe, which may be null, and returns `rows` + 1 new offsets.
template <class Real, class Exec>
int* move_offsets(const Exec& exec, Arena<Exec>& arena, const Route<Exec>& route, const Level<Real>& old,
                  const int* offsets, int old_rows, std::int64_t rows) {
  int* const lengths = old.parent;
  for_each_index(
      sharing_label, exec, old.nodes, KOKKOS_LAMBDA(std::int64_t row) {
        lengths[row] = offsets != nullptr && row < old_rows ? offsets[row + 1] - offsets[row] : 0;
      });
  int* const moved = arena.template take<int>(exec, rows + 1);
  fill(sharing_label, exec, moved, rows, 0);
  route.copy(exec, lengths, moved);
  counts_to_offsets(sharing_label, exec, moved, rows);
  return moved;
}

template <class Exec>
void list_cells_of_extras(const Exec& exec, const int* offsets, int cells, int* extra_cells) {
  for_each_index(
      sharing_label, exec, cells, KOKKOS_LAMBDA(std::int64_t cell) {
        for (int k = offsets[cell]; k < offsets[cell + 1]; ++k) extra_cells[k] = static_cast<int>(cell);
      });
}

template <class Exec>
Array<std::int64_t, Exec> move_columns(const Exec& exec, const Route<Exec>& route, const Numbering& numbering,
                                       const int* columns, std::int64_t old_count, std::int64_t count) {
  const auto globals = allocate<Array<std::int64_t, Exec>>(exec, sharing_label, old_count);
  for_each_index(
      sharing_label, exec, old_count, KOKKOS_LAMBDA(std::int64_t k) { globals(k) = numbering.global_of(columns[k]); });
  auto moved = allocate<Array<std::int64_t, Exec>>(exec, sharing_label, count);
  route.copy(exec, globals.data(), moved.data());
  fence(exec, sharing_label);
  return moved;
}

template <class Real, class Exec>
void LevelSharing<Real, Exec>::move(const Exec& exec, Workshop<Exec>& shop, Tier<Real, Exec>& tier,
                                    const std::vector<int>& starts) {
  if (starts == tier.slabs.starts) return;
  const Level<Real> old = tier.level;
  const std::shared_ptr<Halo<Exec>> old_halo = tier.halo;
  const Numbering& from = old_halo->numbering();
  const Shares held(count_before(exec, shop.ranks(), tier, tier.slabs.starts), tier.slabs.rank),
      wanted(count_before(exec, shop.ranks(), tier, starts), tier.slabs.rank);
  tier.slabs.starts = starts;
  const Numbering near = tier.near(wanted.extras.global, wanted.extras.count);
  tier.moved = std::make_shared<Route<Exec>>(exec, shop.mailbox, std::vector<Run>{from.own, from.extra},
                                             std::vector<Run>{near.own, near.extra});
  const Route<Exec>&nodes = *tier.moved, links(exec, shop.mailbox, held.links, wanted.links);

  Level<Real>& level = tier.level = level_on<Real>(tier.slabs.box_of(tier.slabs.window()));
  level.extra_offsets = move_offsets(exec, shop.arena, nodes, old, old.extra_offsets, old.cells, near.first_far());
  level.extra_cells = shop.arena.template take<int>(exec, near.extra.count);
  list_cells_of_extras(exec, level.extra_offsets, level.cells, level.extra_cells);
  if (near.extra.count == 0) level.extra_offsets = nullptr;

  const std::int64_t count = wanted.link_count();
  const auto columns = move_columns(exec, links, from, old.links.columns, held.link_count(), count);
  std::vector<std::int64_t> far;
  list_far(exec, near, columns.data(), count, far);
  open_window(exec, shop, tier, near, std::move(far));
  level.links = {move_offsets(exec, shop.arena, nodes, old, old.links.offsets, old.nodes, whole_strips(level.nodes)),
                 shop.arena.template take<int>(exec, count), shop.arena.template take<Real>(exec, count)};
  localise(exec, tier.halo->numbering(), columns.data(), count, level.links.columns);
  links.copy(exec, old.links.weights, level.links.weights);
  if (count == 0) level.links = {};

  for (int axis = 0; axis < 3; ++axis) nodes.copy(exec, old.weights[axis], level.weights[axis]);
  nodes.copy(exec, old.t, level.t);
  Coarsening<Real, Exec>::complete(exec, shop, tier);
  fence(exec, sharing_label);
}

IDEM_INSTANTIATE(struct LevelSharing)

}  // namespace idem::detail
