// Each rank compares what all ranks find together with what it finds alone.
#include <idem/kronecker_census.hpp>
#include <idem/mpi_sum.hpp>

#include "support/support.hpp"

#include <numeric>

namespace idem::test {
namespace {

TEST(Ranks, GatherJoinsUnevenPartsInOrder) {
  const Ranks ranks = mpi::ranks(MPI_COMM_WORLD);
  for (const int count : {0, 2, 1001}) {
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    const auto own = [&] {
      return std::vector(all.begin() + ranks.share_of(count).first, all.begin() + ranks.share_of(count).last);
    };
    EXPECT_EQ(ranks.gather(own), all);
    EXPECT_EQ(ranks.gather(own, Ranks::first_rank), ranks.rank() == 0 ? all : std::vector<int>());
  }
}

TEST(Ranks, AFailureOnOneReachesAllAndLeavesThemInStep) {
  const Ranks ranks = mpi::ranks(MPI_COMM_WORLD);
  const auto fail_on_last = [&] {
    if (ranks.rank() == ranks.size() - 1) throw std::invalid_argument("the last rank objects");
  };
  EXPECT_EQ(message_of([&] { ranks.together(fail_on_last); }), "the last rank objects");
  EXPECT_EQ(ranks.gather([] { return std::vector{1}; }).size(), ranks.size());
  EXPECT_THAT(message_of([] { mpi::ranks(MPI_COMM_NULL); }), testing::HasSubstr("MPI_COMM_NULL"));
}

template <class Scalar>
void expect_the_sums_of_one_process() {
  const Ranks ranks = mpi::ranks(MPI_COMM_WORLD);
  const mpi::OrderFreeReduction<Scalar> reduction;
  Random random(1);
  std::array<OrderFreeAccumulator<Scalar>, 3> alone, own;
  for (int i = 0; i < 3000; ++i) {
    const double fraction = random.uniform();
    const auto term = static_cast<Scalar>(std::ldexp(fraction, static_cast<int>(random.below(200)) - 100));
    alone[i % 3] += term;
    if (random.below(7) % ranks.size() == ranks.rank()) own[i % 3] += term;
  }
  EXPECT_EQ(reduction.all_sum(MPI_COMM_WORLD, own[0]), alone[0].value());
  MPI_Allreduce(MPI_IN_PLACE, own.data(), 3, reduction.datatype(), reduction.operation(), MPI_COMM_WORLD);
  for (int k = 0; k < 3; ++k) EXPECT_EQ(own[k].value(), alone[k].value());

  OrderFreeAccumulator<Scalar> cancelling;
  const std::array<Scalar, 4> terms{1e16, 1, -1e16, 1};
  for (int i = ranks.rank(); i < 4; i += ranks.size()) cancelling += terms[i];
  EXPECT_EQ(reduction.all_sum(MPI_COMM_WORLD, cancelling), 2);
}

TEST(Ranks, AnOrderFreeSumHasTheBitsOfOneProcess) {
  expect_the_sums_of_one_process<float>();
  expect_the_sums_of_one_process<double>();
}

TEST(Ranks, ShareACensus) {
  const Ranks ranks = mpi::ranks(MPI_COMM_WORLD);
  KroneckerCensus engine(Kokkos::DefaultExecutionSpace(), 12);
  const Census shared = engine.run(0, engine.slabs(), ranks);
  EXPECT_TRUE(shared == engine.run(0, engine.slabs()));
  EXPECT_EQ(shared.nonzero, 48743);
  // Some ranks get no slab.
  EXPECT_TRUE(engine.run(5, 7, ranks) == engine.run(5, 7));
  EXPECT_THAT(message_of([&] { engine.run(0, ranks.rank() == 0 ? -1 : 3, ranks); }),
              testing::HasSubstr("is not within"));
}

}  // namespace
}  // namespace idem::test

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  const int failures = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return failures;
}
