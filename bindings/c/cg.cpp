#include <idem/algebraic_multigrid.hpp>
#include <idem/conjugate_gradient.hpp>
#include <idem/multigrid.hpp>

#include "c/context.hpp"
#include "core/team.hpp"
#include "ranks/collectives.hpp"

struct idem_cg {  // NOLINT(readability-identifier-naming): the C name
  std::shared_ptr<idem::c::Context> context;
  std::function<idem::CgResult(const double* b, double* x, const idem_cg_options& options)> solve = nullptr;
  /// Only a grid has it.
  std::function<void(const idem_cut_cells*)> assign = nullptr;
};

namespace idem::c {

template <class Index, class Exec>
Vector<Index, Exec> from_zero(const Exec& exec, const idem_csr& a) {
  auto copy = detail::allocate<Vector<Index, Exec>>(exec, "idem::c::pattern", a.rows + 1 + a.entries);
  const auto *const offsets = static_cast<const Index*>(a.offsets), *const columns =
                                                                        static_cast<const Index*>(a.columns);
  detail::for_each_index(
      "idem::c::pattern", exec, copy.size(),
      KOKKOS_LAMBDA(std::int64_t k) { copy(k) = (k <= a.rows ? offsets[k] : columns[k - a.rows - 1]) - a.base; });
  return copy;
}

template <class Exec>
detail::LinkField<Exec> matrix_of(const Exec& exec, const idem_csr& a, std::int64_t order) {
  require(a.rows >= 0 && a.rows <= INT32_MAX && a.entries >= 0, "idem: the matrix has ", a.rows, " rows and ",
          a.entries, " entries");
  require((a.index_bytes == 4 || a.index_bytes == 8) && (a.base == 0 || a.base == 1),
          "idem: index_bytes must be 4 or 8 and base 0 or 1, but they are ", a.index_bytes, " and ", a.base);
  given("offsets", a.offsets);
  given("columns", a.columns, a.entries);
  detail::LinkField<Exec> csr;
  csr.rows = a.rows;
  csr.entries = a.entries;
  csr.column_count = order;
  csr.values = given("values", a.values, a.entries);
  const auto point_to = [&](const auto& pattern) {
    csr.offsets = detail::IndexArray{pattern.data(), a.index_bytes == 8};
    csr.columns = detail::IndexArray{pattern.data() + a.rows + 1, a.index_bytes == 8};
    csr.owner = std::make_shared<std::decay_t<decltype(pattern)>>(pattern);
  };
  a.index_bytes == 8 ? point_to(from_zero<std::int64_t>(exec, a)) : point_to(from_zero<std::int32_t>(exec, a));
  return csr;
}

/// The shape of this rank's arrays.
struct OwnCells {
  std::array<std::int64_t, 3> extent;

  OwnCells(const Grid& grid, const Slab& slab) : extent{grid.nx, grid.ny, grid.nz} {
    extent[grid.nz > 1 ? 2 : grid.ny > 1 ? 1 : 0] = slab.planes.value_or(grid.planes());
  }

  /// A grid that is too large wraps round here, and is refused before the count matters.
  std::size_t count(int face_axis = -1) const {
    std::size_t product = 1;
    for (int axis = 0; axis < 3; ++axis)
      product *= static_cast<std::size_t>(extent[axis]) + (axis == face_axis ? 1 : 0);
    return product % (std::size_t{1} << 40);
  }
};

template <class Exec>
CutCellCoefficients<Exec> coefficients_of(const Exec& exec, const Grid& grid, const Slab& slab,
                                          const idem_cut_cells* from) {
  const idem_cut_cells& given_arrays = *given("coefficients", from);
  const OwnCells cells(grid, slab);
  const auto reals = [&](const double* values, int face_axis = -1) {
    using Reals = detail::RealField<Exec>;
    return values == nullptr ? Reals() : Reals(Vector<const double, Exec>(values, cells.count(face_axis)));
  };
  const auto& [x_faces, y_faces, z_faces, diagonal, west, east, south, north, bottom, top, mask, links] = given_arrays;
  CutCellCoefficients<Exec> c{reals(x_faces, 0), reals(y_faces, 1), reals(z_faces, 2), reals(diagonal), reals(east),
                              reals(west),       reals(north),      reals(south),      reals(top),      reals(bottom)};
  if (mask != nullptr) c.mask = Vector<const std::int32_t, Exec>(mask, cells.count());
  if (links != nullptr) c.links = matrix_of(exec, *links, OwnCells(grid, {}).count());
  return c;
}

template <class Exec, class MakeMultigrid>
void add_solver(idem_cg& handle, const LinearOperator<double, Exec>& a, int preconditioner,
                const MakeMultigrid& multigrid) {
  using Solver = ConjugateGradient<double, Exec>;
  const Exec& exec = a.execution_space();
  std::shared_ptr<Solver> cg;
  if (preconditioner == IDEM_DEFAULT) cg = std::make_shared<Solver>(exec, a);
  if (preconditioner == IDEM_NONE) cg = std::make_shared<Solver>(exec, a, NoPreconditioner{});
  if (preconditioner == IDEM_JACOBI) cg = std::make_shared<Solver>(exec, a, Jacobi<double, Exec>(exec, a));
  if (preconditioner == IDEM_MULTIGRID) cg = std::make_shared<Solver>(exec, a, multigrid());
  require(cg != nullptr, "idem: there is no preconditioner ", preconditioner);
  handle.solve = [cg, a](const double* b, double* x, const idem_cg_options& options) {
    a.ranks().together([&] {
      given("b", b, a.size());
      given("x", x, a.size());
      require(options.norm == 1 || options.norm == 2, "idem: the norm must be 1 or 2, but is ", options.norm);
    });
    cg->options() = CgOptions<double>{options.tolerance, options.absolute_tolerance,
                                      options.norm == 1 ? Norm::one : Norm::two, options.max_iterations};
    return cg->solve(Vector<const double, Exec>(b, a.size()), Vector<double, Exec>(x, a.size()));
  };
}

/// `build(handle, exec)` fills a new handle.
template <class Build>
int create(idem_context* context, idem_cg** cg, const Build& build) {
  if (cg != nullptr) *cg = nullptr;
  return run_in(context, [&](Context& state, const auto& exec) {
    auto handle = std::make_unique<idem_cg>(idem_cg{context->state});
    state.ranks.together([&] {
      given("the place for the solver", cg);
      build(*handle, exec);
      detail::fence(exec, "idem::c::create");
    });
    *cg = handle.release();
    return IDEM_SUCCESS;
  });
}

}  // namespace idem::c

using namespace idem;
using namespace idem::c;

idem_cg_options idem_cg_defaults() {
  const CgOptions<double> options;
  return {options.tolerance, options.absolute_tolerance, options.max_iterations, 2};
}

int idem_cg_create_csr(idem_context* context, const idem_csr* matrix, int preconditioner, idem_cg** cg) {
  return create(context, cg, [&]<class Exec>(idem_cg& handle, const Exec& exec) {
    const Ranks& ranks = handle.context->ranks;
    const std::int64_t order = detail::total_of(ranks, given("the matrix", matrix)->rows);
    const detail::SharedCsr<double> csr = matrix_of(exec, *matrix, order);
    add_solver<Exec>(handle, CsrOperator<double, Exec>(exec, csr, ranks), preconditioner,
                     [&] { return AlgebraicMultigrid<Exec>(exec, csr, {}, {}); });
  });
}

int idem_cg_create_cut_cells(idem_context* context, const idem_grid* grid, const idem_cut_cells* coefficients,
                             int preconditioner, idem_cg** cg) {
  return create(context, cg, [&]<class Exec>(idem_cg& handle, const Exec& exec) {
    Grid whole{given("the grid", grid)->nx, grid->ny, grid->nz};
    for (int side = 0; side < 6; ++side) {
      const int wall = grid->walls[side];
      require(wall >= IDEM_CLOSED && wall <= IDEM_PERIODIC, "idem: wall ", side, " is ", wall,
              ", which is no kind of wall");
      whole.walls[side] = static_cast<Wall>(wall);
    }
    Slab slab{handle.context->ranks};
    if (slab.ranks.size() > 1) slab.planes = grid->own_planes;
    const CutCellOperator<Exec> a(exec, whole, coefficients_of(exec, whole, slab, coefficients), slab);
    add_solver<Exec>(handle, a, preconditioner, [&] { return Multigrid<Exec>(exec, a); });
    handle.assign = [exec, a, whole, slab](const idem_cut_cells* changed) {
      slab.ranks.together([&] { a.assign(coefficients_of(exec, whole, slab, changed)); });
    };
  });
}

int idem_cg_assign(idem_cg* cg, const idem_cut_cells* coefficients) {
  if (cg == nullptr) return IDEM_INVALID_ARGUMENT;
  const auto assign = [&] {
    require(cg->assign != nullptr, "idem_cg_assign: this solver has a matrix; change its values in place");
    cg->assign(coefficients);
    return IDEM_SUCCESS;
  };
  return cg->context->guard(std::cref(assign));
}

int idem_cg_solve(idem_cg* cg, const double* b, double* x, const idem_cg_options* options, idem_cg_result* result) {
  static_assert(static_cast<int>(CgStatus::inconsistent) == IDEM_INCONSISTENT, "The statuses stand in one order");
  if (cg == nullptr) return IDEM_INVALID_ARGUMENT;
  const auto solve = [&] {
    const CgResult outcome = cg->solve(b, x, options != nullptr ? *options : idem_cg_defaults());
    if (result != nullptr) *result = idem_cg_result{outcome.iterations, outcome.residual, outcome.inconsistency};
    return static_cast<int>(outcome.status);
  };
  return cg->context->guard(std::cref(solve));
}

void idem_cg_destroy(idem_cg* cg) { delete cg; }
