#include <idem/algebraic_multigrid.hpp>
#include <idem/projected_guess.hpp>

#include "cg/share.hpp"
#include "mpi/parts.hpp"
#include "reduce/active_reductions.hpp"
#include "support/tools.hpp"

namespace idem::test {
namespace {

template <class Scalar = double>
CsrOperator<Scalar, Exec> operator_on(const Ranks& ranks, const io::SparseMatrix& a, Range rows) {
  return {Exec(), upload<Scalar>(Exec(), app::rows_of(a, rows)), ranks};
}

template <class Scalar = double>
Outcome expect_the_solve_of_one_process(Random& random, const io::SparseMatrix& a, const Values& b,
                                        const CgOptions<Scalar>& options = {}) {
  const Ranks ranks = world();
  const Range rows = random_part(random, ranks, a.rows);
  ConjugateGradient cg(Exec(), operator_on<Scalar>(ranks, a, rows), options);
  Outcome together = solve_together(cg, ranks, rows, b);
  expect_same(together, solve<Exec, Scalar>(a, b, {}, options));
  return together;
}

TEST(RowsOnRanks, AnyMatrixAndAnyCuts) {
  Random random(1);
  for (const int n : {1, 2, 33, 511, 513, 1500, 4000, 9001}) {
    SCOPED_TRACE(n);
    const io::SparseMatrix a = random_spd(random, n, 3, n > 1000 ? n % 2 : 0);
    const Values b = random.uniforms(n);
    EXPECT_LE(relative_residual(a, b, expect_the_solve_of_one_process(random, a, b).x), 1.001e-8);
    EXPECT_TRUE(expect_the_solve_of_one_process<float>(random, a, b).converged());
  }
  const io::SparseMatrix banded = laplacian(23);
  expect_the_solve_of_one_process(random, banded, random.uniforms(banded.rows),
                                  {.norm = Norm::one, .check_interval = 7});
}

TEST(RowsOnRanks, SingularRegionsCrossThem) {
  Random random(2);
  for (int trial = 0; trial < 8; ++trial) {
    // A sparse random graph has many components, of which a few are grounded.
    const int n = 900;
    std::vector<Entry> entries;
    for (int k = 0; k < 500; ++k) {
      const std::int64_t i = random.below(n), j = random.below(n);
      if (i != j) entries.insert(entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
      if (k % 25 == 0) entries.push_back({i, i, 1});
    }
    const io::SparseMatrix a = from_entries(n, entries);
    const Values b = trial % 2 == 0 ? product(a, random.uniforms(n)) : random.uniforms(n);
    EXPECT_EQ(expect_the_solve_of_one_process(random, a, b).status,
              trial % 2 == 0 ? CgStatus::converged : CgStatus::inconsistent);
  }
}

TEST(RowsOnRanks, OnlySomeHaveASingularRegion) {
  // Two chains, of which the first is tied down at its end.
  std::vector<Entry> entries{{199, 199, 1}};
  for (int i = 1; i < 300; ++i) {
    if (i != 200) entries.insert(entries.end(), {{i, i, 1}, {i - 1, i - 1, 1}, {i, i - 1, -1}, {i - 1, i, -1}});
  }
  const io::SparseMatrix a = from_entries(300, entries);
  Random random(5);
  for (int trial = 0; trial < 6; ++trial)
    EXPECT_EQ(expect_the_solve_of_one_process(random, a, random.uniforms(300)).status, CgStatus::inconsistent);
}

TEST(RowsOnRanks, CallbacksProductsAndGuesses) {
  const Ranks ranks = world();
  Random random(3);
  const io::SparseMatrix a = laplacian(12);
  const Values first = random.uniforms(a.rows), second = random.uniforms(a.rows);
  const auto outcome_on = [&](const Ranks& among, Range rows) {
    const CsrOperator matrix = operator_on(among, a, rows);
    const auto times_matrix = [&](const Exec&, const auto& x, const auto& y) { matrix.apply(x, y); };
    const auto copy = [](const Exec& exec, const auto& r, const auto& z) { Kokkos::deep_copy(exec, z, r); };
    const auto op = matrix_free<double>(Exec(), rows.size(), times_matrix, among);
    ConjugateGradient cg(Exec(), op, copy);
    ProjectedGuess guess(Exec(), op);
    const auto x = upload<double>(Exec(), Values(rows.size())), b = upload<double>(Exec(), part_of(second, rows));
    cg.solve(upload<double>(Exec(), part_of(first, rows)), x);
    guess.remember(x);
    guess.predict(b, x);
    const CgResult result = cg.solve(b, x);
    return Outcome{result, among.gather([&] { return doubles(Exec(), x); })};
  };
  const Outcome together = outcome_on(ranks, random_part(random, ranks, a.rows));
  expect_same(together, outcome_on({}, {0, a.rows}));
  EXPECT_LE(relative_residual(a, second, together.x), 1.001e-8);
}

TEST(RowsOnRanks, ARepeatedSolveAllocatesNothing) {
  const Ranks ranks = world();
  const io::SparseMatrix a = laplacian(10);
  const Range rows = ranks.share_of(a.rows);
  ConjugateGradient cg(Exec(), operator_on(ranks, a, rows));
  const auto b = upload<double>(Exec(), Values(rows.size(), 1)), x = upload<double>(Exec(), Values(rows.size()));
  expect_no_allocation_and_labelled_kernels([&] { EXPECT_TRUE(cg.solve(b, x).converged()); });
}

TEST(RowsOnRanks, MisuseOnOneReachesAll) {
  const Ranks ranks = world();
  const bool is_last = ranks.rank() == ranks.size() - 1;
  io::SparseMatrix a = laplacian(6);
  const Range rows = ranks.share_of(a.rows);
  ConjugateGradient cg(Exec(), operator_on(ranks, a, rows));
  const Values b(rows.size(), 1);
  EXPECT_THAT(message_of([&] { solve_with(cg, is_last ? Values(3) : b); }), HasSubstr("b has 3 rows"));
  if (is_last) {
    cg.options().monitor = [](const CgProgress& progress) {
      if (progress.iteration == 2) throw std::runtime_error("enough");
    };
  }
  EXPECT_EQ(message_of([&] { solve_with(cg, b); }), "enough");
  cg.options().monitor = nullptr;
  EXPECT_TRUE(solve_with(cg, b).converged());

  if (ranks.size() > 1) {
    cg.options().tolerance = is_last ? 1e-3 : 1e-4;
    EXPECT_THAT(message_of([&] { solve_with(cg, b); }), HasSubstr("differ in their options"));
    const AlgebraicMultigrid own_block(Exec(), upload<double>(Exec(), diagonal_matrix(b)));
    EXPECT_THAT(message_of([&] { ConjugateGradient(Exec(), operator_on(ranks, a, rows), own_block); }),
                HasSubstr("algebraic multigrid runs on one rank"));
    EXPECT_THAT(message_of([&] { AlgebraicMultigrid(Exec(), upload<double>(Exec(), app::rows_of(a, rows))); }),
                HasSubstr("algebraic multigrid runs on one rank"));
  }
  a.indices.back() = 216;
  EXPECT_THAT(message_of([&] { operator_on(ranks, a, rows); }), HasSubstr("row 215 of the matrix has column 216"));
}

TEST(RowsOnRanks, ALongVectorIsSummedOrderFree) {
  constexpr std::int64_t total = detail::Partition::longest_in_order + 12345;
  // With a stride of zero, one number serves for all.
  const auto tenth = upload<double>(Exec(), Values{0.1});
  const auto sum_on = [&](const Ranks& among, Range part) {
    const auto partition = detail::Partition::of<Exec>(among, {0, part.size()});
    return detail::ActiveReductions<double, Exec>::norm1(Exec(), {part.size(), nullptr, partition.get()},
                                                         {tenth.data(), part.size(), 0});
  };
  const Ranks ranks = world();
  Random random(4);
  const double together = sum_on(ranks, random_part(random, ranks, total));
  EXPECT_EQ(together, sum_on({}, {0, total}));
  EXPECT_NEAR(together, 0.1 * total, 1e-8);
}

}  // namespace
}  // namespace idem::test
