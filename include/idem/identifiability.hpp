#pragma once

#include <idem/detail/matrix.hpp>

#include <string_view>
#include <vector>

namespace idem {

struct IdentifiabilityOptions {
  /// The blocks, counted from 0, in the order in which they keep what they share. By default as they stand.
  std::vector<int> priority = {};
  /// A direction is dropped if less than this share of its squared length is new.
  double tolerance = 1e-10;
};

enum class IdentifiabilityStatus { success, non_finite, indefinite_design, indefinite_weights };

std::string_view to_string(IdentifiabilityStatus status);

enum class LostTo { design, weights };

struct BlockRank {
  int width = 0, rank = 0, lost_to_design = 0, lost_to_weights = 0;
};

struct DroppedDirection {
  int block;
  LostTo cause;
};

/// Short of success, all else is empty.
template <class Exec>
struct Identifiability {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space>;

  IdentifiabilityStatus status = IdentifiabilityStatus::success;
  std::vector<BlockRank> blocks;
  /// T, of p rows and `rank()` columns. It is block diagonal, and the identity in a block that loses nothing.
  Matrix basis;
  /// Column k of `null_vectors` holds coefficients that the Gram matrix of `dropped[k].cause` cannot see.
  std::vector<DroppedDirection> dropped;
  Matrix null_vectors;

  int rank() const { return static_cast<int>(basis.extent(1)); }
  bool succeeded() const { return status == IdentifiabilityStatus::success; }
};

/// What a model's data can determine, from the lower triangles of its two Gram matrices and its blocks' widths. The
/// weighted one may be `{}`. It allocates, and has fenced the instance when it returns.
template <class Exec>
Identifiability<Exec> identify(const Exec& exec,
                               const std::type_identity_t<detail::MatrixArgument<const double, Exec>>& structural,
                               const std::type_identity_t<detail::MatrixArgument<const double, Exec>>& weighted,
                               const std::vector<int>& widths, const IdentifiabilityOptions& options = {});

}  // namespace idem
