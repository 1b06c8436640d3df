#include "gram/job.hpp"

#include "common/outputs.hpp"
#include "common/symmetry.hpp"
#include "io/array_file.hpp"

#include <algorithm>

namespace idem::app {
namespace {

using detail::require;
using io::Shape;

std::vector<double> held_rows(io::ArrayFile& file, std::size_t axis, const GramJob& job) {
  return file.read({axis, job.held.first, job.held.last}).values;
}

void read_design(const GramSettings& settings, const Ranks& ranks, GramJob& job) {
  const io::Path& path = settings.design;
  io::ArrayFile file(path, io::Entries::finite);
  Shape shape = file.shape();
  if (shape.size() > 1 && shape.back() > 65535) io::fail(path, "it has ", shape.back(), " columns; the limit is 65535");
  if (shape.empty() || shape.size() > 3)
    io::fail(path, "a design is rows by columns, or channels by rows by columns, not ", io::shape_text(shape));
  if (shape.size() == 1) shape.push_back(1);
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape[0] < 1 || shape[0] > 8)
    io::fail(path, "the first axis of ", io::shape_text(shape), " counts channels, of which there are 1 to 8");
  if (shape[2] == 0) io::fail(path, "it has no columns");
  job.channels = shape[0];
  job.rows = shape[1];
  job.columns = shape[2];
  // A fit stacks the channels before it shares the rows out.
  job.held = (settings.fits() && job.channels > 1 ? Ranks() : ranks).share_of(job.rows);
  job.design = held_rows(file, file.shape().size() == 3 ? 1 : 0, job);
}

void read_weights(const io::Path& path, GramJob& job) {
  io::ArrayFile file(path, io::Entries::finite);
  const std::int64_t n = job.rows;
  if (file.shape() == Shape{n, job.packed()}) {
    job.weights = held_rows(file, 0, job);
  } else if (file.shape() == Shape{n} || file.shape() == Shape{n, 1} || file.shape() == Shape{1, n}) {
    // One number for a row weighs all its channels alike.
    const std::vector<double> weights = held_rows(file, file.shape().front() == n ? 0 : 1, job);
    job.weights.assign(job.held.size() * job.packed(), 0);
    for (std::int64_t row = 0; row < job.held.size(); ++row) {
      for (std::int64_t c = 0, place = 0; c < job.channels; place += job.channels - c++)
        job.weights[row * job.packed() + place] = weights[row];
    }
  } else {
    io::fail(path, "its shape is ", io::shape_text(file.shape()), ", but the design needs one weight for each of its ",
             n, " rows", job.channels > 1 ? ", or packed triangles of shape " + io::shape_text({n, job.packed()}) : "");
  }
}

void read_response(const io::Path& path, GramJob& job) {
  io::ArrayFile file(path, io::Entries::finite);
  Shape shape = file.shape();
  job.response_is_vector = shape == Shape{job.channels, job.rows} || shape.size() == 1;
  if (job.response_is_vector) shape.push_back(1);
  const std::size_t row_axis = shape.size() == 2 ? 0 : 1;
  if (shape.size() == 2) shape.insert(shape.begin(), 1);
  if (shape.size() != 3 || shape[0] != job.channels || shape[1] != job.rows || shape[2] == 0) {
    io::fail(path, "its shape is ", io::shape_text(file.shape()), ", but the design has ",
             job.channels > 1 ? std::to_string(job.channels) + " channels of " : "", job.rows, " rows");
  }
  job.responses = shape[2];
  job.response = held_rows(file, row_axis, job);
}

void read_penalty(const io::Path& path, GramJob& job) {
  io::Array array = io::read_array(path, io::Entries::finite);
  if (array.shape != Shape{job.columns, job.columns})
    io::fail(path, "its shape is ", io::shape_text(array.shape), ", but the design's penalty is ", job.columns, " by ",
             job.columns);
  check_symmetric(path, array);
  job.penalty = std::move(array.values);
}

void choose_blocks(const GramSettings& settings, GramJob& job) {
  job.blocks = settings.blocks.empty() ? Shape{job.columns} : settings.blocks;
  double total = 0;
  for (const std::int64_t width : job.blocks) total += static_cast<double>(width);
  require(total == static_cast<double>(job.columns), "the blocks' widths add up to ", total, ", but ",
          settings.design.string(), " has ", job.columns, " columns");
  for (const std::int64_t block : settings.pair)
    require(block <= std::ssize(job.blocks), "the pair names block ", block, ", but there are ", job.blocks.size());
}

}  // namespace

void bind(params::Schema& schema, GramSettings& settings) {
  schema.add("Design", settings.design, "Rows by columns, or channels by rows by columns");
  schema.add("Weights", settings.weights,
             "One number for each row, or the upper triangle of its matrix by rows; by default 1");
  schema.add("Blocks", settings.blocks, "The widths of the blocks of columns; by default one block");
  schema.add("Pair", settings.pair, "Only the product of these two blocks, counted from 1");
  schema.add("Response", settings.response, "y, shaped like a design of one or more columns");
  schema.add("Penalty", settings.penalty, "S, where the fit also minimises b'Sb");
  schema.add("Rank Tolerance", settings.rank_tolerance,
             "The fit ignores singular values below this share of the largest");
  schema.add("Weighted Gram", settings.weighted_gram, "Where to write X'WX");
  schema.add("Structural Gram", settings.structural_gram, "Where to write X'X, summed over the channels");
  schema.add("Moments", settings.moments, "Where to write X'Wy");
  schema.add("Basis", settings.basis, "Where to write the directions that the data can determine, block by block");
  schema.add("Coefficients", settings.coefficients, "Where to write the least-squares fit; no intercept is added");
  schema.add("Standard Errors", settings.standard_errors, "Where to write the coefficients' standard errors");
}

GramJob load(const GramSettings& settings, const Ranks& ranks) {
  require(!settings.design.empty(), "give --design=FILE; see --help");
  require(settings.pair.empty() || settings.pair.size() == 2, "--pair takes two blocks, such as 1,2");
  require(settings.moments.empty() || !settings.response.empty(), "--moments needs --response=FILE");
  require(settings.pair.empty() || settings.response.empty(), "--response needs all blocks, so leave out --pair");
  require(!settings.fits() || !settings.response.empty(), "a fit needs --response=FILE");
  require(settings.penalty.empty() || settings.fits(), "--penalty belongs to a fit, so give --coefficients=FILE");
  require(settings.pair.empty() || settings.basis.empty(), "--basis needs all blocks, so leave out --pair");
  require(1e-13 <= settings.rank_tolerance && settings.rank_tolerance <= 0.1,
          "--rank-tolerance must be from 1e-13 to 0.1");
  check_outputs({settings.design, settings.weights, settings.response, settings.penalty},
                {settings.weighted_gram, settings.structural_gram, settings.moments, settings.basis,
                 settings.coefficients, settings.standard_errors});
  GramJob job;
  read_design(settings, ranks, job);
  choose_blocks(settings, job);
  if (!settings.weights.empty()) read_weights(settings.weights, job);
  if (!settings.response.empty()) read_response(settings.response, job);
  if (!settings.penalty.empty()) read_penalty(settings.penalty, job);
  return job;
}

}  // namespace idem::app
