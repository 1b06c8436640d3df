#include <idem/detail/error.hpp>

#include "fit/block_walk.hpp"
#include "fit/device_algebra.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace idem {
namespace {

namespace fit = detail::fit;
using detail::require;
using Gram = detail::StridedMatrix<const double>;

constexpr const char* name = "idem::identify: ";

/// Returns the order in which to take the blocks.
std::vector<int> check(const Gram& structural, const Gram& weighted, const std::vector<int>& widths,
                       const IdentifiabilityOptions& options) {
  const std::int64_t p = std::accumulate(widths.begin(), widths.end(), std::int64_t{0});
  for (const int width : widths) require(width >= 0, name, "a block's width is ", width);
  require(p <= fit::most_columns, name, "the model has ", p, " columns, and the limit is ", fit::most_columns);
  require(structural.is_given, name, "the structural Gram matrix is missing");
  for (const Gram& gram : {structural, weighted}) {
    require(!gram.is_given || (gram.rows == p && gram.columns == p), name, "the blocks' widths add up to ", p,
            ", but a Gram matrix is ", gram.rows, " by ", gram.columns);
  }
  require(0 < options.tolerance && options.tolerance < 1, name, "the tolerance is ", options.tolerance,
          ", but must lie between 0 and 1");
  std::vector<int> order(widths.size());
  std::iota(order.begin(), order.end(), 0);
  if (options.priority.empty()) return order;
  require(std::ranges::is_permutation(order, options.priority), name, "the priority must name each block from 0 to ",
          std::ssize(widths) - 1, " once");
  return options.priority;
}

}  // namespace

std::string_view to_string(IdentifiabilityStatus status) {
  return std::array{"success", "non_finite", "indefinite_design", "indefinite_weights"}.at(static_cast<int>(status));
}

template <class Exec>
Identifiability<Exec> identify(const Exec& exec,
                               const std::type_identity_t<detail::MatrixArgument<const double, Exec>>& structural,
                               const std::type_identity_t<detail::MatrixArgument<const double, Exec>>& weighted,
                               const std::vector<int>& widths, const IdentifiabilityOptions& options) {
  const std::vector<int> order = check(structural, weighted, widths, options);
  fit::DeviceAlgebra<Exec> algebra(exec, static_cast<int>(structural.rows));
  const fit::Matrix weighted_here = algebra.read_symmetric(weighted);
  const fit::Walk walk =
      fit::walk_blocks(algebra, algebra.read_symmetric(structural), weighted.is_given ? &weighted_here : nullptr,
                       widths, order, options.tolerance);
  const auto view_of = [&](const char* label, const fit::Matrix& matrix) {
    auto view = detail::allocate<typename Identifiability<Exec>::Matrix>(exec, label, matrix.rows, matrix.columns);
    detail::copy_to_device(exec, view.data(), matrix.values.data(), matrix.values.size());
    return view;
  };
  return {walk.status, walk.blocks, view_of("idem::identify::basis", walk.basis), walk.dropped,
          view_of("idem::identify::null_vectors", walk.null_vectors)};
}

#define IDEM_INSTANTIATE_IDENTIFY(Exec, ...)                                                                    \
  template Identifiability<Exec> identify<Exec>(const Exec&, const detail::MatrixArgument<const double, Exec>&, \
                                                const detail::MatrixArgument<const double, Exec>&,              \
                                                const std::vector<int>&, const IdentifiabilityOptions&);
IDEM_FOR_EACH_SPACE(IDEM_INSTANTIATE_IDENTIFY, )

}  // namespace idem
