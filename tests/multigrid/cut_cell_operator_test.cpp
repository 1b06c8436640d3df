#include "multigrid/cut_cells.hpp"

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(CutCells);

/// NaN goes in at inactive cells, which must come out as they were.
template <class Exec>
void expect_same_operator(const CutCellOperator<Exec>& a, const HostGrid& grid) {
  const Exec exec;
  const Values diagonal = grid.diagonal(), clean = Random(20).uniforms(grid.cells());
  Values x = clean, expected = product(grid.matrix(), clean);
  const auto exported = upload<double>(exec, Values(x.size()));
  CsrOperator(exec, a.template to_crs<app::Matrix<double, Exec, int>>()).apply(upload<double>(exec, x), exported);
  EXPECT_THAT(doubles(exec, exported), testing::Pointwise(testing::DoubleNear(1e-13), expected));
  for (int g = 0; g < grid.cells(); ++g) {
    if (diagonal[g] != 0) continue;
    x[g] = std::nan("");
    expected[g] = 77;
  }
  const auto y = upload<double>(exec, Values(x.size(), 77));
  a.apply(upload<double>(exec, x), y);
  EXPECT_THAT(doubles(exec, y), testing::Pointwise(testing::DoubleNear(1e-13), expected));
}

template <class Exec>
DeviceGrid<Exec> by_sides(const HostGrid& grid) {
  DeviceGrid<Exec> device(grid);
  auto& c = device.coefficients;
  c.x_faces = c.y_faces = c.z_faces = {};
  Values diagonal = grid.diagonal();
  const std::array sides{&c.west, &c.east, &c.south, &c.north, &c.bottom, &c.top};
  for (int side = 0; side < 6; ++side) {
    Values values(grid.cells(), std::nan(""));
    for (int g = 0; g < grid.cells(); ++g) {
      const int other = grid.neighbour(g, side);
      if (grid.mask[g] == 0 || other < 0) continue;
      values[g] = grid.faces[side / 2][grid.face_index(side % 2 == 1 ? g : other, side | 1)];
      if (other == g) diagonal[g] += values[g];
    }
    *sides[side] = device.keep(values);
  }
  for (const Entry& link : grid.links) diagonal[link.row] += link.row == link.column ? 2 * link.value : 0;
  c.diagonal = device.keep(diagonal);
  return device;
}

TYPED_TEST(CutCells, BothFormsAgreeWithTheAssembledMatrix) {
  Random random(21);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const HostGrid grid = random_grid(random, trial % 2 == 0 ? 3 : 12);
    expect_same_operator(DeviceGrid<TypeParam>(grid).make(), grid);
    expect_same_operator(by_sides<TypeParam>(grid).make(), grid);
  }
}

TYPED_TEST(CutCells, AnIndexListAndViewsOfRankThree) {
  Random random(22);
  HostGrid grid({4, 3, 1}, [&](int, const Point&) { return 2 + random.uniform(); });
  grid.mask = {0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0, 1};
  DeviceGrid<TypeParam> device(grid);
  Values transposed;
  for (int f = 0; f < 15; ++f) transposed.push_back(grid.faces[0][f % 3 * 5 + f / 3]);
  const Kokkos::View<double***, Kokkos::LayoutRight, typename TypeParam::memory_space> x_faces(
      device.keep(transposed).data(), 5, 3, 1);
  const CutCellOperator a(TypeParam{}, {4, 3},
                          {.x_faces = x_faces,
                           .y_faces = device.keep(grid.faces[1]),
                           .active_cells = device.keep(std::vector<std::int64_t>{11, 1, 2, 5, 6, 7, 1})});
  expect_same_operator(a, grid);
}

TYPED_TEST(CutCells, ScatterKeepsTheLastOfARepeatedIndex) {
  Random random(23);
  HostGrid grid = uniform_grid({6, 5, 4});
  grid.walls.fill(HostGrid::dirichlet);
  grid.links = {{3, 100, 1}};
  DeviceGrid<TypeParam> device(grid);
  const auto a = device.make();
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int> indices;
    Values values;
    for (int k = 0; k < 20'000; ++k) {
      indices.push_back(static_cast<int>(random.below(std::ssize(grid.faces[axis]))));
      values.push_back(grid.faces[axis][indices.back()] = 1 + random.uniform());
    }
    a.scatter(static_cast<Coefficient>(axis), device.keep(indices), device.keep(values));
  }
  a.scatter_mask(device.keep(std::vector{9, 40, 9, 40}), device.keep(std::vector{1, 0, 0, 1}));
  grid.mask[9] = 0;
  a.scatter(Coefficient::links, device.keep(std::vector{0, 1}), device.keep(Values{5, 5}));
  grid.links[0].value = 5;
  expect_same_operator(a, grid);
  grid.links = {{4, 50, 2}, {0, 119, 3}};
  a.assign_links(upload<double>(TypeParam{}, grid.link_matrix()));
  expect_same_operator(a, grid);
}

TYPED_TEST(CutCells, ScatterIntoSidesSetsBothEnds) {
  HostGrid grid = uniform_grid({3, 2, 2});
  auto device = by_sides<TypeParam>(grid);
  const auto a = device.make();
  grid.faces[1][grid.face_index(4, 2)] = 7;
  const Values diagonal = grid.diagonal();
  a.scatter(Coefficient::south, device.keep(std::vector{4}), device.keep(Values{7}));
  a.scatter(Coefficient::diagonal, device.keep(std::vector{1, 4}), device.keep(Values{diagonal[1], diagonal[4]}));
  expect_same_operator(a, grid);
}

TYPED_TEST(CutCells, BadInputNamesTheCell) {
  const auto complaint = [](const auto& spoil) {
    auto device = by_sides<TypeParam>(uniform_grid({3, 1, 1}));
    spoil(device, device.coefficients);
    return message_of([&] { device.make(); });
  };
  EXPECT_THAT(complaint([](auto& d, auto& c) { c.east = d.keep(Values{1, 2, 0}); }),
              HasSubstr("east of cell 1 = (1, 0, 0) is 2 but west of its neighbour is 1"));
  EXPECT_THAT(complaint([](auto& d, auto& c) { c.east = c.west = d.keep(Values(3, -1)); }),
              HasSubstr("cell 0 = (0, 0, 0) has a weight of -1"));
  EXPECT_THAT(complaint([](auto& d, auto& c) { c.diagonal = d.keep(Values(4)); }),
              HasSubstr("diagonal must have 3 by 1 by 1"));
  EXPECT_THAT(complaint([](auto&, auto& c) { c.west = {}; }), HasSubstr("west is missing"));
  EXPECT_THAT(complaint([](auto&, auto& c) { c.links = upload<double>(TypeParam{}, from_entries(3, {{0, 2, 1}})); }),
              HasSubstr("link to cell 2 without"));
  EXPECT_THAT(complaint([](auto& d, auto& c) { c.top_neighbour = c.bottom_neighbour = d.keep(std::vector{3, 0, 0}); }),
              HasSubstr("entry 0 of top_neighbour is 3"));
  EXPECT_THAT(complaint([](auto& d, auto&) { d.grid.walls[0] = Wall::periodic; }), HasSubstr("both or neither"));
  EXPECT_THAT(complaint([](auto& d, auto&) { d.grid = {5000, 5000, 5000}; }), HasSubstr("the limit is 1e9 cells"));
}

}  // namespace
}  // namespace idem::test
