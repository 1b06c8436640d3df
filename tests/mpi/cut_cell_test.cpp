#include "cg/share.hpp"
#include "mpi/parts.hpp"
#include "multigrid/cut_cells.hpp"
#include "support/tools.hpp"

namespace idem::test {
namespace {

Values faces_of_planes(const HostGrid& grid, int direction, Range planes) {
  const int axis = grid.extent[2] > 1 ? 2 : grid.extent[1] > 1 ? 1 : 0;
  Index3 extent = grid.extent;
  ++extent[direction];
  Values kept;
  for (int face = 0; face < std::ssize(grid.faces[direction]); ++face) {
    const int plane = Index3{face % extent[0], face / extent[0] % extent[1], face / extent[0] / extent[1]}[axis];
    if (planes.first <= plane && plane < planes.last + (direction == axis ? 1 : 0))
      kept.push_back(grid.faces[direction][face]);
  }
  return kept;
}

/// One rank's planes of a grid, on the device.
struct DeviceSlab : DeviceGrid<Exec> {
  Slab slab;
  Range cells;

  DeviceSlab(const HostGrid& host, const Ranks& ranks, Range planes) : DeviceGrid(host), slab{ranks, planes.size()} {
    const std::int64_t plane = grid.cells() / grid.planes();
    cells = {planes.first * plane, planes.last * plane};
    coefficients.x_faces = keep(faces_of_planes(host, 0, planes));
    coefficients.y_faces = keep(faces_of_planes(host, 1, planes));
    coefficients.z_faces = keep(faces_of_planes(host, 2, planes));
    coefficients.mask = keep(part_of(host.mask, cells));
    coefficients.links = upload<double>(Exec(), app::rows_of(host.link_matrix(), cells));
    if (host.top.empty()) return;
    coefficients.top_neighbour = keep(part_of(host.top, cells));
    coefficients.bottom_neighbour = keep(part_of(host.bottom, cells));
  }

  CutCellOperator<Exec> make_part() const { return {Exec(), grid, coefficients, slab}; }
};

std::int64_t planes_of(const HostGrid& grid) { return Grid{grid.extent[0], grid.extent[1], grid.extent[2]}.planes(); }

Outcome solve_slab(const DeviceSlab& slab, const CutCellOperator<Exec>& a, const Values& b,
                   bool always_double = false) {
  ConjugateGradient cg(Exec(), a, Multigrid(Exec(), a, {always_double, 0}));
  return solve_together(cg, slab.slab.ranks, slab.cells, b);
}

Outcome expect_the_solve_of_one_process(Random& random, const HostGrid& grid, bool always_double = false) {
  const Ranks ranks = world();
  const Values b = grid.right_hand_side();
  const DeviceSlab part(grid, ranks, random_part(random, ranks, planes_of(grid))),
      whole(grid, {}, {0, planes_of(grid)});
  Outcome together = solve_slab(part, part.make_part(), b, always_double);
  expect_same(together, solve_slab(whole, whole.make_part(), b, always_double));
  return together;
}

TEST(SlabsOnRanks, PressureProblemsKeepTheirFingerprints) {
  const Ranks ranks = world();
  for (const std::string name : {"box", "drops", "spheres"}) {
    for (const int n : {32, 43}) {
      const HostGrid grid = pressure_grid(name, n);
      const DeviceSlab slab(grid, ranks, ranks.share_of(n));
      const Outcome outcome = solve_slab(slab, slab.make_part(), grid.right_hand_side());
      EXPECT_LE(relative_residual(grid.matrix(), grid.right_hand_side(), outcome.x), 1.001e-8);
      expect_fingerprint("multigrid." + name + std::to_string(n), outcome.fingerprint());
    }
  }
}

TEST(SlabsOnRanks, AnyWallsLinksTablesAndPockets) {
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const Outcome outcome =
        expect_the_solve_of_one_process(random, random_grid(random, trial < 36 ? 5 : 36), trial % 5 == 0);
    EXPECT_THAT(outcome.status, testing::AnyOf(CgStatus::converged, CgStatus::inconsistent));
  }
}

TEST(SlabsOnRanks, AnyShapeAndDividedCells) {
  Random random(2);
  const auto jumping = [&](int, const Point&) { return random.below(3) == 0 ? 1e-2 : 1.0; };
  const auto graded = [](int axis, const Point& p) { return axis == 2 ? 0.01 + 3 * p[2] * p[2] : 1; };
  const auto mostly_solid = [](int, const Point& p) { return p[0] < 0.6 && p[1] > 0.3 ? 0.0 : 1.0; };
  for (HostGrid grid :
       {HostGrid({9001, 1, 1}, jumping), HostGrid({131, 127, 1}, jumping), HostGrid({5, 3, 1500}, jumping),
        HostGrid({31, 29, 37}, jumping), HostGrid({33, 30, 41}, graded), HostGrid({90, 80, 3}, graded),
        HostGrid({75, 51, 49}, mostly_solid)}) {
    SCOPED_TRACE(grid.cells());
    grid.walls[1] = HostGrid::dirichlet;
    const Outcome outcome = expect_the_solve_of_one_process(random, grid);
    EXPECT_LE(relative_residual(grid.matrix(), grid.right_hand_side(), outcome.x), 1.001e-8);
  }
}

/// Neighbour coefficients, of which the low sides are off by a rounding error and must lose to the high ones.
void use_sides(const HostGrid& host, DeviceSlab& slab) {
  CutCellCoefficients<Exec>& c = slab.coefficients;
  c.x_faces = c.y_faces = c.z_faces = {};
  const std::array sides{&c.west, &c.east, &c.south, &c.north, &c.bottom, &c.top};
  for (int side = 0; side < 6; ++side) {
    Values weights;
    for (auto g = static_cast<int>(slab.cells.first); g < slab.cells.last; ++g)
      weights.push_back(host.faces[side / 2][host.face_index(g, side)] * (side % 2 == 0 ? 1 + 0x1p-45 : 1));
    *sides[side] = slab.keep(weights);
  }
  c.diagonal = slab.keep(Values(slab.cells.size(), 40));
}

TEST(SlabsOnRanks, NeighbourCoefficientsAndChangesCrossThem) {
  const Ranks ranks = world();
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    SCOPED_TRACE(trial);
    HostGrid grid = random_grid(random, 9), relinked = grid;
    if (!grid.top.empty()) continue;
    for (int k = 0; k < 30; ++k)
      relinked.links.push_back({random.below(grid.cells()), random.below(grid.cells()), 0.125});
    const Values b = random.uniforms(grid.cells()), changed = random.uniforms(grid.cells());
    const auto outcome_on = [&](const Ranks& among, Range planes) {
      DeviceSlab slab(grid, among, planes);
      use_sides(grid, slab);
      const CutCellOperator a = slab.make_part();
      ConjugateGradient cg(Exec(), a);
      const Outcome before = solve_together(cg, among, slab.cells, b);
      std::vector<int> indices, active;
      Values values;
      for (std::int64_t g = slab.cells.first; g < slab.cells.last; ++g) {
        if (changed[g] < 0) continue;
        indices.push_back(static_cast<int>(g - slab.cells.first));
        values.push_back(changed[g]);
        active.push_back(changed[g] < 0.8 ? 1 : 0);
      }
      for (const Coefficient side : {Coefficient::west, Coefficient::south, Coefficient::bottom})
        a.scatter(side, slab.keep(indices), slab.keep(values));
      a.scatter_mask(slab.keep(indices), slab.keep(active));
      a.assign_links(upload<double>(Exec(), app::rows_of(relinked.link_matrix(), slab.cells)));
      ConjugateGradient exported(Exec(), CsrOperator(Exec(), a.to_crs<app::Matrix<double, Exec>>(), among));
      return std::array{before, solve_together(cg, among, slab.cells, b),
                        solve_together(exported, among, slab.cells, b)};
    };
    const auto together = outcome_on(ranks, random_part(random, ranks, planes_of(grid)));
    const auto alone = outcome_on({}, {0, planes_of(grid)});
    for (int k = 0; k < 3; ++k) expect_same(together[k], alone[k]);
    EXPECT_TRUE(together[1].converged());
  }
}

TEST(SlabsOnRanks, EachHoldsOnlyItsPartAndARepeatedSolveAllocatesNothing) {
  const Ranks ranks = world();
  const DeviceSlab slab(uniform_grid({32, 32, 384}), ranks, ranks.share_of(384));
  std::optional<ConjugateGradient<double, Exec>> cg;
  const double bytes = bytes_allocated_by([&] { cg.emplace(Exec(), slab.make_part()); });
  EXPECT_LE(bytes, 170.0 * static_cast<double>(slab.cells.size()) + 3e6);
  Random random(4);
  const auto b = upload<double>(Exec(), random.uniforms(slab.cells.size()));
  const auto x = upload<double>(Exec(), Values(slab.cells.size()));
  expect_no_allocation_and_labelled_kernels([&] { EXPECT_GT(cg.value().solve(b, x).iterations, 3); });
}

TEST(SlabsOnRanks, BadInputOnOneReachesAll) {
  const Ranks ranks = world();
  const bool is_last = ranks.rank() == ranks.size() - 1;
  const HostGrid grid = uniform_grid({3, 2, 8});
  const Range planes = ranks.share_of(8);
  EXPECT_THAT(message_of([&] { DeviceSlab(grid, ranks, {planes.first, planes.last - (is_last ? 1 : 0)}).make_part(); }),
              HasSubstr("7 planes in all, but the grid has 8"));

  const DeviceSlab slab(grid, ranks, planes);
  const CutCellOperator a = slab.make_part();
  a.assign_links(upload<double>(Exec(), app::rows_of(from_entries(48, {{47, 0, 1}}), slab.cells)));
  EXPECT_THAT(message_of([&] { a.refresh(); }), HasSubstr("cell 47 = (2, 1, 7) has a link to cell 0 without"));
  a.assign_links({});
  const auto outside = upload<int>(Exec(), std::vector{is_last ? -1 : 0});
  EXPECT_THAT(message_of([&] { a.scatter(Coefficient::z_faces, outside, upload<double>(Exec(), Values{7})); }),
              HasSubstr("is -1"));
  expect_same(solve_slab(slab, a, grid.right_hand_side()), solve_slab(slab, slab.make_part(), grid.right_hand_side()));

  if (ranks.size() == 1) return;
  HostGrid other = grid;
  if (is_last) other.faces[2].assign(other.faces[2].size(), 2);
  EXPECT_THAT(message_of([&] { DeviceSlab(other, ranks, planes).make_part(); }), HasSubstr("on the rank before"));
}

}  // namespace
}  // namespace idem::test
