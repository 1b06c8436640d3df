// What a conjugate-gradient solve is asked, and what it answers. This header needs no Kokkos.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace idem {

enum class Norm { two, one };

/// The residual is the recurrence's, relative to ‖b‖. Iteration 0 is the initial guess.
struct CgProgress {
  std::int64_t column;
  std::int64_t iteration;
  double residual;
};

template <class Scalar = double>
struct CgOptions {
  /// A solve has converged when ‖b − Ax‖ ≤ max(tolerance · ‖b‖, absolute_tolerance).
  double tolerance = std::is_same_v<Scalar, float> ? 1e-5 : 1e-8;
  double absolute_tolerance = 0;
  Norm norm = Norm::two;
  std::int64_t max_iterations = 100'000;
  /// How many iterations, up to 64, a GPU runs between two looks by the host. 0 chooses. It never changes a result.
  int check_interval = 0;
  bool record_history = false;
  /// Called on the host for every iteration, in order, though on a GPU some iterations later.
  std::function<void(const CgProgress&)> monitor = {};
};

enum class CgStatus {
  converged,
  iteration_limit,
  stagnation,  ///< Rounding keeps the true residual above the tolerance.
  indefinite_operator,
  indefinite_preconditioner,
  non_finite,    ///< A NaN or infinity came in, or the solution overflows.
  inconsistent,  ///< A is singular and b is not in its range; x is the least-squares solution.
};

/// The enumerator's name.
std::string_view to_string(CgStatus status);

struct CgResult {
  CgStatus status = CgStatus::non_finite;
  std::int64_t iterations = 0;
  /// ‖b − Ax‖ / ‖b‖, recomputed from the x that is returned.
  double residual = 0;
  /// The part of b in the null space of A, relative to ‖b‖. No x can bring the residual below it.
  double inconsistency = 0;
  /// How often the recurrence's residual was replaced by the true one.
  int replacements = 0;
  /// If asked for: what the monitor sees, for iterations 0 to `iterations`.
  std::vector<double> history = {};

  bool converged() const { return status == CgStatus::converged; }
  /// The name that every solver's result has.
  bool succeeded() const { return converged(); }
};

}  // namespace idem
