// What idem-cg is asked to do, and everything it reads from files for that.
#pragma once

#include <idem/amg_options.hpp>
#include <idem/cg_options.hpp>

#include "cg/coefficient_files.hpp"
#include "cg/inputs.hpp"
#include "cg/parameters.hpp"
#include "cg/pressure_problem.hpp"
#include "cg/share.hpp"
#include "common/backend.hpp"

namespace idem::app {

enum class Preconditioner { automatic, none, jacobi, multigrid, amg };
inline const std::vector<std::string> preconditioner_names{"auto", "none", "jacobi", "multigrid", "amg"};
enum class CyclePrecision { automatic, always_double };

struct Settings {
  std::filesystem::path matrix, right_hand_side, initial_guess, solution, near_null_space;
  PressureProblem::Kind problem = PressureProblem::none;
  std::int64_t size = 64, block_size = 1;
  CoefficientFiles coefficients;
  std::array<Wall, 6> walls = {};
  Preconditioner preconditioner = Preconditioner::automatic;
  CyclePrecision precision = CyclePrecision::automatic;
  Backend backend{};
  CgOptions<double> options;

  PressureProblem built_in() const { return {problem, static_cast<int>(size)}; }
};

inline params::Schema schema_for(Settings& settings) {
  params::Schema schema;
  schema.add("Matrix", settings.matrix, "A symmetric positive definite or semidefinite matrix");
  schema.add("Problem", settings.problem, {"none", "box", "drops", "spheres"},
             "A built-in pressure problem in place of a matrix");
  schema.add("Size", settings.size, "Cells along each edge of the built-in problem", 1, 2048);
  schema.add("Right-Hand Side", settings.right_hand_side,
             "A vector, one in each column, or one shaped like the grid; by default A times ones");
  schema.add("Initial Guess", settings.initial_guess, "Shaped like the right-hand side; by default zero");
  schema.add("Solution", settings.solution, "Where to write the last iterate");
  schema.add("Preconditioner", settings.preconditioner, preconditioner_names,
             "By default multigrid on a grid, and for a matrix amg where it pays or else jacobi");
  schema.add("Block Size", settings.block_size, "For amg: the consecutive unknowns of one node", 1,
             AmgOptions::widest_block);
  schema.add("Near-Null Space", settings.near_null_space,
             "For amg: vectors that the matrix nearly annihilates, one in each column");
  schema.add("Multigrid Precision", settings.precision, {"auto", "double"}, "By default float wherever it serves");
  params::bind(schema, settings.options);
  bind(schema, settings.backend);
  bind(schema, settings.coefficients);
  for (std::size_t side = 0; side < side_names.size(); ++side) {
    schema.add(std::string(side_names[side]) + " Wall", settings.walls[side], {"closed", "dirichlet", "periodic"},
               "For a cut-cell operator from files");
  }
  return schema;
}

struct Job {
  std::optional<io::SparseMatrix> matrix;
  std::optional<CoefficientArrays> coefficients;
  std::int64_t rows = 0, columns = 1;
  /// Of the solution.
  std::vector<std::int64_t> shape;
  std::optional<io::Array> b, guess, near_null_space;
  /// Never `automatic`.
  Preconditioner preconditioner = Preconditioner::none;
  /// Those that solve it. The matrix, the coefficients and the vectors have this rank's rows alone.
  Ranks ranks;
  Ranks::Range own_rows = {};

  Grid grid_of_arrays(const std::array<Wall, 6>& walls = {}) const {
    const CoefficientArrays& arrays = coefficients.value();
    return {arrays.extent(0), arrays.extent(1), arrays.extent(2), walls};
  }
};

inline void choose_preconditioner(const Settings& settings, Job& job, const std::vector<std::int64_t>& grid_shape) {
  const bool is_set_up_for_amg = settings.block_size > 1 || !settings.near_null_space.empty();
  job.preconditioner = settings.preconditioner;
  if (job.preconditioner == Preconditioner::automatic) {
    job.preconditioner = job.matrix ? Preconditioner::jacobi : Preconditioner::multigrid;
    if (is_set_up_for_amg || (job.matrix && !is_easy_for_jacobi(*job.matrix))) job.preconditioner = Preconditioner::amg;
  }
  detail::require(!is_set_up_for_amg || job.preconditioner == Preconditioner::amg,
                  "a block size or near-null space needs the preconditioner amg or auto");
  detail::require(job.rows % settings.block_size == 0, "the ", job.rows, " rows are no multiple of the block size ",
                  settings.block_size);
  if (settings.near_null_space.empty()) return;
  const auto count = std::ssize(
      job.near_null_space.emplace(read_vectors(settings.near_null_space, job.rows, grid_shape, io::Entries::finite))
          .values);
  if (count > job.rows * AmgOptions::widest_block)
    io::fail(settings.near_null_space, "it has ", count / job.rows, " vectors; the limit is ",
             AmgOptions::widest_block);
}

/// Where `auto` chooses algebraic multigrid, the first rank solves alone: the result must be that of one process.
inline void take_share(const Settings& settings, const Ranks& ranks, Job& job) {
  const bool needs_one_rank = job.preconditioner == Preconditioner::amg;
  detail::require(ranks.size() == 1 || settings.preconditioner != Preconditioner::amg,
                  "algebraic multigrid runs on one rank, but this is ", ranks.size(), "; use --preconditioner=jacobi");
  if (!needs_one_rank) job.ranks = ranks;
  const std::int64_t runs = job.matrix ? job.rows : job.coefficients ? job.grid_of_arrays().planes() : settings.size;
  const Ranks::Range share = job.ranks.share_of(runs);
  const std::int64_t run = job.matrix ? 1 : job.rows / runs;
  job.own_rows = {share.first * run, share.last * run};
  if (job.matrix) job.matrix = rows_of(std::move(*job.matrix), job.own_rows);
  if (job.coefficients) keep_planes(*job.coefficients, share);
  if (job.b) job.b->values = rows_of(std::move(job.b->values), job.rows, job.own_rows);
  if (job.guess) job.guess->values = rows_of(std::move(job.guess->values), job.rows, job.own_rows);
}

inline Job load(const Settings& settings, const Ranks& ranks) {
  using detail::require;
  const bool built_in = settings.problem != PressureProblem::none,
             from_arrays = settings.coefficients != CoefficientFiles{};
  const std::array sources{built_in, from_arrays, !settings.matrix.empty()};
  require(std::count(sources.begin(), sources.end(), true) == 1,
          "give one of --matrix=FILE, --problem=NAME, or a cut-cell operator's arrays; see --help");
  require(from_arrays || settings.walls == Settings{}.walls,
          "the walls can be set only for a cut-cell operator from files");
  require(settings.matrix.empty() || settings.preconditioner != Preconditioner::multigrid,
          "multigrid needs a grid; for a matrix use auto, amg, jacobi or none");
  if (!settings.solution.empty()) io::check_array_output(settings.solution);

  Job job;
  if (built_in) {
    job.rows = settings.built_in().cells();
    job.shape.assign(3, settings.size);
  } else if (from_arrays) {
    const CoefficientArrays& arrays = job.coefficients.emplace(read_coefficients(settings.coefficients));
    job.rows = arrays.extent(0) * arrays.extent(1) * arrays.extent(2);
    job.shape = arrays.shape;
  } else {
    job.rows = job.matrix.emplace(read_symmetric_matrix(settings.matrix)).rows;
    job.shape = {job.rows};
  }
  const auto grid_shape = job.shape;
  choose_preconditioner(settings, job, grid_shape);
  if (!settings.right_hand_side.empty()) {
    job.b = read_vectors(settings.right_hand_side, job.rows, grid_shape);
    job.shape = job.b->shape;
    if (job.shape != grid_shape && job.shape.size() == 2) job.columns = job.shape[1];
  } else if (built_in) {
    job.shape = {job.rows};
  }
  if (!settings.initial_guess.empty()) {
    job.guess = read_vectors(settings.initial_guess, job.rows, grid_shape);
    require(std::ssize(job.guess->values) == job.rows * job.columns, settings.initial_guess.string(), ": it has ",
            job.guess->values.size(), " values, but the right-hand side has ", job.rows * job.columns);
  }
  if (job.shape.size() > 2 && io::lowercase(settings.solution.extension().string()) != ".npy") job.shape = {job.rows};
  take_share(settings, ranks, job);
  return job;
}

}  // namespace idem::app
