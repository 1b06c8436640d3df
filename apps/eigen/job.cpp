#include "eigen/job.hpp"

#include "common/outputs.hpp"
#include "common/symmetry.hpp"
#include "io/array_file.hpp"

#include <cfloat>
#include <cmath>

namespace idem::app {
namespace {

using detail::require;
using io::Shape;

bool is_npy(const io::Path& path) { return io::lowercase(path.extension().string()) == ".npy"; }

/// A single column is one vector. So is a single row of a text file, which cannot say that it is a batch of one.
Shape vector_shape(const io::Path& path, const Shape& shape) {
  if (shape.size() == 2 && (shape[1] == 1 || (shape[0] == 1 && !is_npy(path)))) return {shape[0] * shape[1]};
  if (shape.size() > 2)
    io::fail(path, "this is a vector, or a batch with one in each row, not ", io::shape_text(shape));
  return shape.empty() ? Shape{1} : shape;
}

void check_precision(const EigenJob& job) {
  const double size = std::abs(job.rho);
  require(job.precision == io::Precision::float64 || size == 0 || (FLT_MIN <= size && size <= FLT_MAX), "rho is ",
          job.rho, ", which float32 cannot hold; save the inputs as float64");
}

/// `shape` has `axes` axes for each item.
void share_out(const Shape& shape, std::size_t axes, const Ranks& ranks, EigenJob& job) {
  job.is_batch = shape.size() > axes;
  job.items = job.is_batch ? shape.front() : 1;
  job.own_items = ranks.share_of(job.items);
  job.n = shape.back();
}

io::Array read_own_items(io::ArrayFile& file, const EigenJob& job) {
  if (job.is_batch) return file.read({0, job.own_items.first, job.own_items.last});
  return job.own_items.size() > 0 ? file.read() : file.read({0, 0, 0});
}

void read_vectors(const EigenSettings& settings, const Ranks& ranks, EigenJob& job) {
  job.kind = settings.update.empty() ? EigenJob::tridiagonal : EigenJob::rank_one;
  job.rho = settings.rho.value_or(1);
  const io::Path& other_path = job.kind == EigenJob::tridiagonal ? settings.off_diagonal : settings.update;
  io::ArrayFile diagonal(settings.diagonal), other(other_path);

  // A column is a batch of matrices of order one only beside an off-diagonal with no columns.
  const bool has_order_one =
      other.shape().size() == 2 && other.shape()[1] == 0 && diagonal.shape() == Shape{other.shape()[0], 1};
  const Shape shape = has_order_one ? diagonal.shape() : vector_shape(settings.diagonal, diagonal.shape());
  share_out(shape, 1, ranks, job);
  if (job.n == 0) io::fail(settings.diagonal, "it has no entries");
  Shape expected = shape;
  if (job.kind == EigenJob::tridiagonal) --expected.back();
  if (other.shape() != expected && vector_shape(other_path, other.shape()) != expected) {
    io::fail(other_path, "its shape is ", io::shape_text(other.shape()), ", but a diagonal of shape ",
             io::shape_text(shape), " needs ", io::shape_text(expected));
  }
  if (diagonal.precision() == other.precision()) job.precision = diagonal.precision();
  check_precision(job);
  job.diagonal = read_own_items(diagonal, job).values;
  job.other = read_own_items(other, job).values;
}

void read_matrices(const io::Path& path, const Ranks& ranks, EigenJob& job) {
  io::ArrayFile file(path);
  const Shape& shape = file.shape();
  if (shape.size() < 2 || shape.size() > 3 || shape.back() != shape[shape.size() - 2] || shape.back() == 0)
    io::fail(path, "this must be a square matrix, or a batch of them along the first axis, not ",
             io::shape_text(shape));
  job.kind = EigenJob::dense;
  share_out(shape, 2, ranks, job);
  io::Array array = read_own_items(file, job);
  check_symmetric(path, array, job.own_items.first);
  job.precision = array.precision;
  job.other = std::move(array.values);
}

}  // namespace

void bind(params::Schema& schema, EigenSettings& settings) {
  schema.add("Matrix", settings.matrix, "A symmetric matrix, or a batch along the first axis");
  schema.add("Diagonal", settings.diagonal, "n numbers, or a batch with n in each row");
  schema.add("Off-Diagonal", settings.off_diagonal, "n - 1 numbers for each tridiagonal matrix");
  schema.add("Update", settings.update, "z, with n numbers for each matrix D + rho z z'");
  schema.add("Rho", settings.rho, "The update's factor, of either sign; by default 1");
  schema.add("Eigenvalues", settings.eigenvalues, "Where to write them, in ascending order");
  schema.add("Eigenvectors", settings.eigenvectors, "Where to write them, in columns; otherwise they are not computed");
}

std::vector<std::int64_t> EigenJob::shape(int axes) const {
  Shape extents(axes, n);
  if (is_batch) extents.insert(extents.begin(), items);
  return extents;
}

EigenJob load(const EigenSettings& settings, const Ranks& ranks) {
  const bool has_other = !settings.off_diagonal.empty() || !settings.update.empty();
  require(settings.matrix.empty()
              ? !settings.diagonal.empty() && settings.off_diagonal.empty() != settings.update.empty()
              : settings.diagonal.empty() && !has_other,
          "give --matrix=FILE; or --diagonal=FILE, and either --off-diagonal=FILE or --update=FILE; see --help");
  require(!settings.rho || !settings.update.empty(), "--rho needs --update=FILE");
  check_outputs({settings.matrix, settings.diagonal, settings.off_diagonal, settings.update},
                {settings.eigenvalues, settings.eigenvectors});
  EigenJob job;
  settings.matrix.empty() ? read_vectors(settings, ranks, job) : read_matrices(settings.matrix, ranks, job);
  if (job.is_batch && !settings.eigenvectors.empty() && !is_npy(settings.eigenvectors))
    io::fail(settings.eigenvectors, "the eigenvectors of a batch have three axes, and need .npy");
  return job;
}

}  // namespace idem::app
