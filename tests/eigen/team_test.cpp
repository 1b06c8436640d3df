// This file is compiled with contraction on, as a user's would be.
#include <idem/team_eigensolver.hpp>

#include "eigen/dense_solve.hpp"

namespace idem::test {
namespace {

IDEM_TEST_ON_EACH_SPACE(TeamEigh);

template <class Scalar, class Exec>
struct UsersKernel {
  using Scratch = Kokkos::View<Scalar*, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  using Table = Kokkos::View<Scalar**, Kokkos::LayoutRight, typename Exec::memory_space>;

  decltype(PlacedDense<Scalar, Exec>::matrices) matrices;
  Table values, bare_values;
  detail::Array<EigenStatus, Exec> status;

  template <class Member>
  KOKKOS_INLINE_FUNCTION void operator()(const Member& team) const {
    const int item = team.league_rank();
    const Scratch workspace(team.team_scratch(0), team_eigh_workspace(values.extent(1)));
    const auto matrix = Kokkos::subview(matrices, item, Kokkos::ALL, Kokkos::ALL);
    team_eigh(team, matrix, workspace, Kokkos::subview(bare_values, item, Kokkos::ALL));
    const EigenStatus outcome = team_eigh(team, matrix, workspace, Kokkos::subview(values, item, Kokkos::ALL), matrix);
    Kokkos::single(Kokkos::PerTeam(team), [&] { status(item) = outcome; });
  }
};

template <class Scalar, class Exec>
Solutions solve_in_teams(const DenseProblems& problems, int threads, int lanes) {
  using Kernel = UsersKernel<Scalar, Exec>;
  PlacedDense<Scalar, Exec> placed(problems, Axes::by_rows);
  const Kernel kernel{placed.matrices, typename Kernel::Table(placed.arrays[2].data(), placed.items, placed.n),
                      typename Kernel::Table("bare", placed.items, placed.n),
                      detail::Array<EigenStatus, Exec>("status", placed.items)};
  Kokkos::TeamPolicy<Exec> policy(placed.items, std::min(threads, Exec().concurrency()), lanes);
  policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::Scratch::shmem_size(team_eigh_workspace(placed.n))));
  Kokkos::parallel_for("user", policy, kernel);
  EXPECT_EQ(doubles(Exec(), placed.arrays[2]),
            doubles(Exec(), detail::Array<Scalar, Exec>(kernel.bare_values.data(), kernel.bare_values.size())));
  placed.arrays.back() = placed.entries;
  return placed.solutions({0, kernel.status});
}

TYPED_TEST(TeamEigh, SolvesAwkwardMatricesWithTheSameBitsInAnyTeam) {
  Random random(96);
  Fingerprint fingerprint;
  const int most_threads = detail::runs_on_host<TypeParam> ? 1 : 64;
  for (const int n : {1, 2, 3, 7, 16, 25, 32}) {
    const DenseProblems wide = awkward_dense_batch<double>(random, n, 24),
                        narrow = awkward_dense_batch<float>(random, n, 24);
    expect_all_accurate<double>(wide, solve_in_teams<double, TypeParam>(wide, most_threads, 1), fingerprint);
    expect_all_accurate<float>(narrow, solve_in_teams<float, TypeParam>(narrow, std::min(3, most_threads), 4),
                               fingerprint);
  }
  expect_fingerprint("team_eigh", fingerprint.hex());
}

TYPED_TEST(TeamEigh, HasTheBitsOfTheLibrarysDirectRoute) {
  Random random(97);
  const DenseProblems problems = awkward_dense_batch<double>(random, 6, 4);
  EXPECT_TRUE((solve_in_teams<double, TypeParam>(problems, 2, 1) == solve_dense<double, TypeParam>(problems)));
}

}  // namespace
}  // namespace idem::test
