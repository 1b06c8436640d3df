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
#include "common/outputs.hpp"

#include <algorithm>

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
  io::Shape shape;
  std::optional<std::vector<double>> b, guess, near_null_space;
  /// Never `automatic`.
  Preconditioner preconditioner = Preconditioner::none;
  /// Those that solve it. The matrix, the coefficients and the vectors have this rank's rows alone.
  Ranks ranks;
  Ranks::Range own_rows = {};
  bool is_left_to_another_rank = false;

  Grid grid_of_arrays(const std::array<Wall, 6>& walls = {}) const {
    const CoefficientArrays& arrays = coefficients.value();
    return {arrays.extent(0), arrays.extent(1), arrays.extent(2), walls};
  }
};

/// Where `auto` chooses algebraic multigrid, the first rank solves alone: the result must be that of one process.
inline void choose_preconditioner(const Settings& settings, const Ranks& ranks, Job& job) {
  const bool is_set_up_for_amg = settings.block_size > 1 || !settings.near_null_space.empty();
  job.preconditioner = settings.preconditioner;
  if (job.preconditioner == Preconditioner::automatic) {
    job.preconditioner = job.matrix ? Preconditioner::jacobi : Preconditioner::multigrid;
    if (is_set_up_for_amg || (job.matrix && !is_easy_for_jacobi(*job.matrix))) job.preconditioner = Preconditioner::amg;
  }
  detail::require(!is_set_up_for_amg || job.preconditioner == Preconditioner::amg,
                  "a block size or near-null space needs the preconditioner amg or auto");
  detail::require(ranks.size() == 1 || settings.preconditioner != Preconditioner::amg,
                  "algebraic multigrid runs on one rank, but this is ", ranks.size(), "; use --preconditioner=jacobi");
  if (job.preconditioner != Preconditioner::amg) job.ranks = ranks;
  job.is_left_to_another_rank = ranks.rank() >= job.ranks.size();
}

inline void load_vectors(const Settings& settings, const io::Shape& grid_shape, Job& job) {
  if (!settings.near_null_space.empty()) {
    Vectors vectors = read_vectors(settings.near_null_space, grid_shape, job.ranks, io::Entries::finite);
    if (vectors.count > AmgOptions::widest_block)
      io::fail(settings.near_null_space, "it has ", vectors.count, " vectors; the limit is ", AmgOptions::widest_block);
    job.near_null_space = std::move(vectors.values);
  }
  if (!settings.right_hand_side.empty()) {
    Vectors b = read_vectors(settings.right_hand_side, grid_shape, job.ranks);
    job.shape = b.shape;
    job.columns = b.count;
    job.b = std::move(b.values);
  }
  if (!settings.initial_guess.empty()) {
    Vectors guess = read_vectors(settings.initial_guess, grid_shape, job.ranks);
    if (guess.count != job.columns)
      io::fail(settings.initial_guess, "it has ", job.rows * guess.count, " values, but the right-hand side has ",
               job.rows * job.columns);
    job.guess = std::move(guess.values);
  }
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
  // The solution may replace the initial guess, so that one run can go on from another.
  const CoefficientFiles& files = settings.coefficients;
  std::vector inputs{settings.matrix, settings.right_hand_side, settings.near_null_space, files.diagonal, files.mask,
                     files.links};
  inputs.insert(inputs.end(), files.faces.begin(), files.faces.end());
  inputs.insert(inputs.end(), files.sides.begin(), files.sides.end());
  check_outputs(inputs, {settings.solution});

  Job job;
  if (!settings.matrix.empty()) job.matrix = read_symmetric_matrix(settings.matrix);
  choose_preconditioner(settings, ranks, job);
  if (job.is_left_to_another_rank) return job;
  if (from_arrays) job.coefficients = read_coefficients(files, job.ranks);
  const io::Shape grid_shape = job.matrix         ? io::Shape{job.matrix->rows}
                               : job.coefficients ? job.coefficients->shape
                                                  : io::Shape(3, settings.size);
  job.rows = own_rows(grid_shape, Ranks()).size();
  job.own_rows = own_rows(grid_shape, job.ranks);
  require(job.rows % settings.block_size == 0, "the ", job.rows, " rows are no multiple of the block size ",
          settings.block_size);
  if (job.matrix) job.matrix = rows_of(std::move(*job.matrix), job.own_rows);
  job.shape = built_in ? io::Shape{job.rows} : grid_shape;
  load_vectors(settings, grid_shape, job);
  if (job.shape.size() > 2 && io::lowercase(settings.solution.extension().string()) != ".npy") job.shape = {job.rows};
  return job;
}

}  // namespace idem::app
