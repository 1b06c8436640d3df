#include <idem/idem.h>

#include "cg/share.hpp"
#include "mpi/parts.hpp"

namespace idem::test {
namespace {

struct CInterfaceOnRanks : testing::Test {
  const Ranks ranks = world();
  Random random{1};
  idem_context *together = nullptr, *alone = nullptr;

  void SetUp() override {
    ASSERT_EQ(idem_context_create(IDEM_HOST, nullptr, &together), IDEM_SUCCESS);
    ASSERT_EQ(idem_context_create(IDEM_HOST, nullptr, &alone), IDEM_SUCCESS);
    ASSERT_EQ(idem_context_use_ranks(together, MPI_Comm_c2f(MPI_COMM_WORLD)), IDEM_SUCCESS);
  }
  void TearDown() override {
    idem_context_destroy(together);
    idem_context_destroy(alone);
  }

  static Values solve_and_destroy(idem_cg* cg, const Values& b) {
    Values x(b.size());
    EXPECT_EQ(idem_cg_solve(cg, b.data(), x.data(), nullptr, nullptr), IDEM_SUCCESS);
    idem_cg_destroy(cg);
    return x;
  }
};

TEST_F(CInterfaceOnRanks, AMatrixByRows) {
  const io::SparseMatrix a = random_spd(random, 900, 3);
  const Values b = random.uniforms(a.rows);
  const Range rows = random_part(random, ranks, a.rows);
  const io::SparseMatrix own = app::rows_of(a, rows);
  const std::vector<std::int64_t> columns(own.indices.begin(), own.indices.end());
  const idem_csr csr{own.rows, std::ssize(columns), 8, 0, own.offsets.data(), columns.data(), own.values.data()};
  idem_cg* cg = nullptr;
  if (ranks.size() > 1) {
    EXPECT_EQ(idem_cg_create_csr(together, &csr, IDEM_MULTIGRID, &cg), IDEM_INVALID_ARGUMENT);
    EXPECT_THAT(idem_context_error(together), HasSubstr("one rank"));
  }
  ASSERT_EQ(idem_cg_create_csr(together, &csr, IDEM_DEFAULT, &cg), IDEM_SUCCESS) << idem_context_error(together);
  EXPECT_EQ(solve_and_destroy(cg, part_of(b, rows)), part_of(solve<Exec>(a, b).x, rows));
}

TEST_F(CInterfaceOnRanks, AGridBySlabs) {
  constexpr std::int64_t n = 19;
  const HostGrid whole = pressure_grid("drops", n);
  const auto solve_planes = [&](idem_context* context, Range planes) {
    const idem_grid grid{n, n, n, {IDEM_CLOSED, IDEM_DIRICHLET}, planes.last - planes.first};
    idem_cut_cells cells{};
    cells.x_faces = whole.faces[0].data() + planes.first * n * (n + 1);
    cells.y_faces = whole.faces[1].data() + planes.first * n * (n + 1);
    cells.z_faces = whole.faces[2].data() + planes.first * n * n;
    idem_cg* cg = nullptr;
    EXPECT_EQ(idem_cg_create_cut_cells(context, &grid, &cells, IDEM_DEFAULT, &cg), IDEM_SUCCESS)
        << idem_context_error(context);
    return solve_and_destroy(cg, part_of(whole.right_hand_side(), {planes.first * n * n, planes.last * n * n}));
  };
  const Values expected = solve_planes(alone, {0, n});
  for (int trial = 0; trial < 4; ++trial) {
    const Range planes = random_part(random, ranks, n);
    EXPECT_EQ(solve_planes(together, planes), part_of(expected, {planes.first * n * n, planes.last * n * n}));
  }
}

TEST_F(CInterfaceOnRanks, AGramMatrixByRows) {
  constexpr std::int64_t rows = 3001, columns = 7;
  const Values x = random.uniforms(rows * columns);
  const auto gram_of = [&](idem_context* context, Range part) {
    Values own, gram(columns * columns);
    for (std::int64_t j = 0; j < columns; ++j)
      own.insert(own.end(), x.begin() + j * rows + part.first, x.begin() + j * rows + part.last);
    EXPECT_EQ(idem_gram(context, part.last - part.first, columns, 1, own.data(), nullptr, nullptr, gram.data()),
              IDEM_SUCCESS)
        << idem_context_error(context);
    return gram;
  };
  for (int trial = 0; trial < 4; ++trial)
    EXPECT_EQ(gram_of(together, random_part(random, ranks, rows)), gram_of(alone, {0, rows}));
}

TEST_F(CInterfaceOnRanks, MisuseOnOneIsAStatusOnAll) {
  const double x[2] = {1, 2};
  double gram = 0;
  const bool is_last = ranks.rank() + 1 == ranks.size();
  EXPECT_EQ(idem_gram(together, 2, 1, 1, is_last ? nullptr : x, nullptr, nullptr, &gram), IDEM_INVALID_ARGUMENT);
  EXPECT_THAT(idem_context_error(together), HasSubstr("x is null"));
}

}  // namespace
}  // namespace idem::test
