// The ways of calling the solver.
#include "cg/solve.hpp"
#include "support/tools.hpp"

namespace idem::test {

template <class Exec>
using Vector = typename LinearOperator<double, Exec>::Vector;
template <class Exec>
using ConstVector = typename LinearOperator<double, Exec>::ConstVector;

template <class Exec>
LinearOperator<double, Exec> behind_a_callback(const Exec& exec, const io::SparseMatrix& a) {
  return matrix_free<double>(exec, a.rows,
                             [csr = CsrOperator(exec, upload<double>(exec, a))](
                                 const Exec&, const ConstVector<Exec>& x, const Vector<Exec>& y) { csr.apply(x, y); });
}

namespace {

IDEM_TEST_ON_EACH_SPACE(CgInterface);

TYPED_TEST(CgInterface, MatrixFreeGivesTheMatrixsBits) {
  const TypeParam exec;
  const auto a = laplacian(11);
  const Values b = Random(10).uniforms(a.rows);
  ConjugateGradient cg(exec, behind_a_callback(exec, a), Jacobi(exec, upload<double>(exec, Values(a.rows, 6))));
  ConjugateGradient reference(exec, upload<double>(exec, a), Jacobi(exec, upload<double>(exec, Values(a.rows, 6))));
  const Outcome outcome = solve_with(cg, b);
  EXPECT_LE(relative_residual(a, b, outcome.x), 1e-8);
  EXPECT_EQ(outcome.x, solve_with(reference, b).x);
}

TYPED_TEST(CgInterface, AnInexactPreconditionerMayVary) {
  const TypeParam exec;
  const auto a = laplacian(12);
  const Values b = Random(11).uniforms(a.rows);
  ConjugateGradient inner(exec, upload<double>(exec, a), {.tolerance = 0.2});
  ConjugateGradient outer(exec, upload<double>(exec, a),
                          [&](const TypeParam& on, const ConstVector<TypeParam>& r, const Vector<TypeParam>& z) {
                            Kokkos::deep_copy(on, z, 0);
                            inner.solve(r, z);
                          });
  const Outcome outcome = solve_with(outer, b);
  EXPECT_LE(relative_residual(a, b, outcome.x), 1e-8);
  EXPECT_LE(outcome.iterations, 12);
  expect_fingerprint("cg.flexible", outcome.fingerprint());
}

TYPED_TEST(CgInterface, WhenTheHostLooksChangesNothing) {
  const auto a = laplacian(13);
  const Values b = Random(12).uniforms(a.rows);
  const Outcome first = solve<TypeParam>(a, b, {}, {.tolerance = 1e-15, .record_history = true});
  for (const int interval : {1, 7, 64}) {
    const Outcome other =
        solve<TypeParam>(a, b, {}, {.tolerance = 1e-15, .check_interval = interval, .record_history = true});
    EXPECT_EQ(other.fingerprint(), first.fingerprint());
    EXPECT_EQ(other.history, first.history);
  }
}

TYPED_TEST(CgInterface, HistoryAndMonitorFollowTheTrueResidual) {
  const auto a = laplacian(8);
  const Values b = Random(13).uniforms(a.rows);
  Values seen;
  const auto monitor = [&](const CgProgress& progress) {
    EXPECT_EQ(progress.iteration, std::ssize(seen));
    seen.push_back(progress.residual);
  };
  const Outcome outcome = solve<TypeParam>(a, b, {}, {.record_history = true, .monitor = monitor});
  ASSERT_EQ(std::ssize(seen), outcome.iterations + 1);
  EXPECT_EQ(seen, outcome.history);
  EXPECT_EQ(seen[0], 1);
  EXPECT_NEAR(seen[9], relative_residual(a, b, solve<TypeParam>(a, b, {}, {.max_iterations = 9}).x), 1e-14);
}

TYPED_TEST(CgInterface, EachColumnIsItsOwnSolve) {
  const TypeParam exec;
  const auto a = laplacian(7);
  const Values good = Random(14).uniforms(a.rows), bad(a.rows, std::nan(""));
  const auto b = upload<double>(exec, interleaved(bad, good)), x = upload<double>(exec, Values(2 * a.rows));
  using Columns = Kokkos::View<double**, Kokkos::LayoutRight, typename TypeParam::memory_space>;
  ConjugateGradient cg(exec, upload<double>(exec, a));
  const auto results = cg.solve(Columns(b.data(), a.rows, 2), Columns(x.data(), a.rows, 2));
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[0].status, CgStatus::non_finite);
  EXPECT_TRUE(results[1].converged());
  EXPECT_EQ(doubles(exec, x), interleaved(Values(a.rows), solve<TypeParam>(a, good).x));
}

TYPED_TEST(CgInterface, NewValuesInTheMatrixAreSeenAfterAMove) {
  const TypeParam exec;
  const auto a = upload<double>(exec, diagonal_matrix(Values(64, 1)));
  ConjugateGradient first(exec, a);
  auto second = std::move(first);
  Kokkos::deep_copy(exec, a.values, 4);
  EXPECT_EQ(solve_with(second, Values(64, 1)).x, Values(64, 0.25));
}

TYPED_TEST(CgInterface, MisuseNamesTheValues) {
  const TypeParam exec;
  const auto a = upload<double>(exec, diagonal_matrix({1, 2}));
  const auto two = upload<double>(exec, Values(2)), three = upload<double>(exec, Values(3));
  ConjugateGradient cg(exec, a);
  EXPECT_THAT(message_of([&] { cg.solve(three, two); }), HasSubstr("size 2 but b has 3 rows"));
  EXPECT_THAT(message_of([&] { cg.solve(two, two); }), HasSubstr("overlap"));
  EXPECT_THAT(message_of([&] { ConjugateGradient(exec, a, {.tolerance = -0.5}); }), HasSubstr("-0.5"));
  EXPECT_THAT(message_of([&] { ConjugateGradient(exec, a, Jacobi(exec, three)); }),
              HasSubstr("preconditioner has size 3"));
}

TYPED_TEST(CgInterface, ASolveAllocatesNothingAndLabelsItsKernels) {
  const TypeParam exec;
  const auto a = laplacian(26);
  const auto b = upload<double>(exec, Values(a.rows, 1)), x = upload<double>(exec, Values(a.rows));
  ConjugateGradient cg(exec, upload<double>(exec, a), {.max_iterations = 3});
  cg.solve(b, x);
  expect_no_allocation_and_labelled_kernels([&] { cg.solve(b, x); });
}

}  // namespace
}  // namespace idem::test
