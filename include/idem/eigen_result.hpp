// What the eigensolvers share.
#pragma once

#include <idem/detail/batch.hpp>

#include <string_view>

namespace idem {

struct EigenOptions {
  /// The most matrices in one call.
  std::int64_t batch = 1;
  /// Without eigenvectors a matrix needs only O(n) memory. The eigenvalues keep their bits.
  bool vectors = true;
  /// A batch that would need more workspace is solved in parts, of at least one matrix. It changes no bit.
  std::int64_t workspace_bytes = std::int64_t{1} << 31;
};

/// All outputs of an item that fails are NaN.
enum class EigenStatus : std::int8_t {
  success,
  /// Its input holds a NaN or an infinity.
  non_finite,
  /// An eigenvalue is too large for the scalar type.
  overflow,
  /// The QL iteration of a small dense matrix did not end. No such matrix is known.
  iteration_limit
};

constexpr std::string_view to_string(EigenStatus status) {
  constexpr std::string_view names[] = {"success", "non_finite", "overflow", "iteration_limit"};
  return names[static_cast<int>(status)];
}

template <class Exec>
struct EigenResult {
  std::int64_t failed = 0;
  /// For each item. The solver's next call overwrites it.
  Kokkos::View<const EigenStatus*, typename Exec::memory_space> status;

  bool succeeded() const { return failed == 0; }
};

namespace detail {

/// The arguments' types for a solver.
template <class Scalar, class Exec>
struct EigenArguments {
  using Input = BatchArgument<const Scalar, Exec, 1>;
  using Values = BatchArgument<Scalar, Exec, 1>;
  using Vectors = BatchArgument<Scalar, Exec, 2>;
};

}  // namespace detail
}  // namespace idem
