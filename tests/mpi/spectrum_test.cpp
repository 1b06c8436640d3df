#include <idem/mpi.hpp>

#include "spectrum/spectra.hpp"

namespace idem::test {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;

void expect_the_summary_of_one_process(const io::SparseMatrix& a, std::int64_t workspace_bytes) {
  const Ranks ranks = mpi::ranks(MPI_COMM_WORLD);
  auto spectrum = spectrum_of<float>(Exec(), a, {.workspace_bytes = workspace_bytes, .peaks = 20, .picture_side = 31});
  const auto summarize = [&](const Ranks& on, Numbers& y) {
    return spectrum.summarize(
        [&](const Exec& exec, std::int64_t, const auto& tile) {
          const Numbers part = numbers_at(exec, tile.data(), tile.size());
          y.insert(y.end(), part.begin(), part.end());
        },
        on);
  };
  Numbers whole, own;
  const SpectrumSummary alone = summarize({}, whole), shared = summarize(ranks, own);
  EXPECT_LE(DirectSum(a).error_of(whole), spectrum_bound<float>);
  EXPECT_TRUE(ranks.gather([&] { return own; }) == whole);
  EXPECT_EQ(shared.status, SpectrumStatus::success);
  EXPECT_EQ(bits_of(shared), bits_of(alone));
}

TEST(Ranks, ShareASpectrum) {
  Random random(1);
  expect_the_summary_of_one_process(random_pattern(random, 307, 700, 3), 300'000);
  expect_the_summary_of_one_process(random_pattern(random, 100, 1024, [](std::int64_t) { return 900; }), 320'000);
  expect_the_summary_of_one_process(random_pattern(random, 50, 90, 3), 6000);
  // Ties between ranks, and ranks with no tile.
  expect_the_summary_of_one_process(diagonal_matrix(Values(256, 1)), 140'000);
  expect_the_summary_of_one_process(random_pattern(random, 9, 5, 2), 0);
}

}  // namespace
}  // namespace idem::test
