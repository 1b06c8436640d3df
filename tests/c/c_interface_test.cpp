#include <idem/idem.h>

#include "cg/solve.hpp"
#include "gram/model.hpp"

#include <cmath>

namespace idem::test {
namespace {

using Places = testing::Types<std::integral_constant<int, IDEM_HOST>, std::integral_constant<int, IDEM_DEVICE>>;

template <class Place>
struct CInterface : testing::Test {
  using Exec =
      std::conditional_t<Place::value == IDEM_HOST, Kokkos::DefaultHostExecutionSpace, Kokkos::DefaultExecutionSpace>;
  idem_context* context = nullptr;
  idem_cg* cg = nullptr;
  std::vector<std::shared_ptr<void>> kept;

  void SetUp() override { ASSERT_EQ(idem_context_create(Place::value, stream(), &context), IDEM_SUCCESS); }
  void TearDown() override {
    idem_context_destroy(context);
    idem_cg_destroy(cg);
  }

  void* stream() {
#ifdef KOKKOS_ENABLE_CUDA
    if (Place::value == IDEM_DEVICE) {
      const auto owner = std::make_shared<Kokkos::Cuda>(Kokkos::Experimental::partition_space(Kokkos::Cuda(), 1)[0]);
      kept.push_back(owner);
      return owner->cuda_stream();
    }
#endif
    return nullptr;
  }

  template <class T = double, class From>
  T* put(const std::vector<From>& values) {
    const auto array = std::make_shared<detail::Array<T, Exec>>(upload<T>(Exec(), values));
    kept.push_back(array);
    return array->data();
  }
  template <class T>
  Values get(T* data, std::size_t count) {
    return doubles(Exec(), detail::Array<T, Exec>(data, count));
  }

  template <class Index>
  idem_csr csr_of(io::SparseMatrix a, int base) {
    for (auto& offset : a.offsets) offset += base;
    for (auto& column : a.indices) column += base;
    return {a.rows,       std::ssize(a.values), sizeof(Index), base, put<Index>(a.offsets), put<Index>(a.indices),
            put(a.values)};
  }

  Outcome solve_here(const Values& b) {
    double* const x = put(Values(b.size()));
    idem_cg_result result{};
    EXPECT_EQ(idem_cg_solve(cg, put(b), x, nullptr, &result), IDEM_SUCCESS) << idem_context_error(context);
    return {{CgStatus::converged, result.iterations, result.residual}, get(x, b.size())};
  }

  void expect_refused(int status, const std::string& cause) {
    EXPECT_EQ(status, IDEM_INVALID_ARGUMENT);
    EXPECT_THAT(idem_context_error(context), HasSubstr(cause));
  }
};
TYPED_TEST_SUITE(CInterface, Places, testing::internal::DefaultNameGenerator);

TYPED_TEST(CInterface, SolvesAMatrixWithEitherBaseAndIndexSize) {
  Random random(1);
  const io::SparseMatrix a = random_spd(random, 700, 3);
  const Values b = random.uniforms(700);
  for (const idem_csr& csr : {this->template csr_of<int>(a, 1), this->template csr_of<std::int64_t>(a, 0)}) {
    for (const int preconditioner : {IDEM_NONE, IDEM_MULTIGRID, IDEM_JACOBI, IDEM_DEFAULT}) {
      idem_cg_destroy(this->cg);
      ASSERT_EQ(idem_cg_create_csr(this->context, &csr, preconditioner, &this->cg), IDEM_SUCCESS);
      EXPECT_LE(relative_residual(a, b, this->solve_here(b).x), 1.001e-8);
    }
    EXPECT_EQ(this->solve_here(b).fingerprint(), solve<typename TestFixture::Exec>(a, b).fingerprint());
  }
  idem_cg_options options = idem_cg_defaults();
  options.max_iterations = 2;
  EXPECT_STREQ(idem_status_name(idem_cg_solve(this->cg, this->put(b), this->put(Values(700)), &options, nullptr)),
               "iteration_limit");
}

TYPED_TEST(CInterface, SolvesCutCellsAndTakesNewOnes) {
  const auto coefficients_of = [&](const HostGrid& grid) {
    idem_cut_cells c{};
    c.x_faces = this->put(grid.faces[0]);
    c.y_faces = this->put(grid.faces[1]);
    c.z_faces = this->put(grid.faces[2]);
    c.mask = this->template put<std::int32_t>(grid.mask);
    return c;
  };
  HostGrid drops = pressure_grid("drops", 32);
  const HostGrid spheres = pressure_grid("spheres", 32);
  drops.mask[77] = 0;
  drops.links.push_back({5, 30000, 0.5});
  const idem_grid grid{32, 32, 32, {IDEM_CLOSED, IDEM_DIRICHLET}, 0};
  const idem_csr links = this->template csr_of<int>(drops.link_matrix(), 1);
  idem_cut_cells coefficients = coefficients_of(drops);
  coefficients.links = &links;
  ASSERT_EQ(idem_cg_create_cut_cells(this->context, &grid, &coefficients, IDEM_DEFAULT, &this->cg), IDEM_SUCCESS);
  EXPECT_LE(relative_residual(drops.matrix(), drops.right_hand_side(), this->solve_here(drops.right_hand_side()).x),
            1.001e-8);
  coefficients = coefficients_of(spheres);
  ASSERT_EQ(idem_cg_assign(this->cg, &coefficients), IDEM_SUCCESS);
  expect_fingerprint("multigrid.spheres32", this->solve_here(spheres.right_hand_side()).fingerprint());
}

TYPED_TEST(CInterface, SolvesEigenproblemsByColumns) {
  // All three are (3 4; 4 -3) or (4 2; 2 1), whose upper triangle is not read, and then twice that.
  const Values lower{3, 4, NAN, -3, 6, 8, NAN, -6};
  const double big = 2 / std::sqrt(5), small = 1 / std::sqrt(5);
  const auto check = [&]<class T>(T* values, T* vectors, int status, const Values& expected) {
    ASSERT_EQ(status, IDEM_SUCCESS) << idem_context_error(this->context);
    EXPECT_THAT(this->get(values, 4), testing::Pointwise(testing::DoubleNear(1e-5), expected));
    EXPECT_THAT(this->get(vectors + 4, 4), testing::Pointwise(testing::DoubleNear(1e-6), {-small, big, big, small}));
  };
  const auto check_all = [&]<class T>(T /*zero*/, auto dense, auto tridiagonal, auto rank_one) {
    const auto in = [&](const Values& numbers) { return this->template put<T>(numbers); };
    T *const values = in(Values(4)), *const vectors = in(Values(8));
    check(values, vectors, dense(this->context, 2, 2, in(lower), values, vectors), {-5, 5, -10, 10});
    check(values, vectors, tridiagonal(this->context, 2, 2, in({3, -3, 6, -6}), in({4, 8}), values, vectors),
          {-5, 5, -10, 10});
    check(values, vectors, rank_one(this->context, 2, 2, in(Values(4)), in({2, 1, 2, 1}), in({1, 2}), values, vectors),
          {0, 5, 0, 10});
    EXPECT_EQ(dense(this->context, 2, 2, in({1, 0, 0, 1, NAN, 0, 0, 1}), values, nullptr), IDEM_NON_FINITE);
    EXPECT_EQ(this->get(values, 1), Values{1});
  };
  check_all(0.0, idem_eigh, idem_eigh_tridiagonal, idem_eigh_rank_one);
  check_all(0.0F, idem_eigh_f32, idem_eigh_tridiagonal_f32, idem_eigh_rank_one_f32);
}

TYPED_TEST(CInterface, AssemblesGramMatricesByColumns) {
  const Model model(2, 2, 301, {{19}});
  Values x, weights;
  for (int k = 0; k < 2 * 19 * 301; ++k) x.push_back(model.x(k / (19 * 301), k % 301, k / 301 % 19));
  for (int k = 0; k < 3 * 301; ++k) weights.push_back(model.weights[k % 301 * 3 + k / 301]);
  double* const weighted = this->put(Values(19 * 19));
  ASSERT_EQ(idem_gram(this->context, 301, 19, 2, this->put(x), this->put(weights), weighted, nullptr), IDEM_SUCCESS);
  EXPECT_LE(model.error(true, this->get(weighted, 19 * 19), 0, 0, 19), 1e-14);
  auto* const structural = this->template put<float>(Values(19 * 19));
  ASSERT_EQ(idem_gram_f32(this->context, 301, 19, 2, this->template put<float>(x), nullptr, nullptr, structural),
            IDEM_SUCCESS);
  EXPECT_LE(model.error(false, this->get(structural, 19 * 19), 0, 0, 19), 1e-7);
}

TYPED_TEST(CInterface, MisuseIsAStatusWithAMessage) {
  idem_context* const here = this->context;
  double* const some = this->put(Values(16, 1));
  idem_csr csr = this->template csr_of<int>(diagonal_matrix({1, 2}), 0);
  this->expect_refused(idem_cg_create_csr(here, nullptr, IDEM_DEFAULT, &this->cg), "the matrix is null");
  this->expect_refused(idem_cg_create_csr(here, &csr, 9, &this->cg), "no preconditioner 9");
  csr.base = 1;
  this->expect_refused(idem_cg_create_csr(here, &csr, IDEM_DEFAULT, &this->cg), "from offset -1");
  EXPECT_EQ(this->cg, nullptr);
  EXPECT_EQ(idem_cg_solve(this->cg, some, some, nullptr, nullptr), IDEM_INVALID_ARGUMENT);
  idem_cut_cells coefficients{};
  coefficients.x_faces = some;
  for (const idem_grid& grid : {idem_grid{-1, 1, 1, {}, 0}, {INT64_MAX, INT64_MAX, 3, {}, 0}})
    this->expect_refused(idem_cg_create_cut_cells(here, &grid, &coefficients, IDEM_DEFAULT, &this->cg), "the grid is");
  this->expect_refused(idem_eigh(here, -2, 1, some, some, nullptr), "-2");
  this->expect_refused(idem_eigh(here, 2, 1, nullptr, some, nullptr), "matrices is null");
  this->expect_refused(idem_gram(here, 2, 2, 0, some, nullptr, some, nullptr), "in 0 channels");
  EXPECT_EQ(idem_eigh(nullptr, 2, 1, some, some, nullptr), IDEM_INVALID_ARGUMENT);
  idem_context* none = nullptr;
  EXPECT_EQ(idem_context_create(7, nullptr, &none), IDEM_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace idem::test
