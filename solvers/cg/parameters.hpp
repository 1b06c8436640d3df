#pragma once

#include <idem/cg_options.hpp>

#include "params/schema.hpp"

namespace idem::params {

template <class Scalar>
void bind(Schema& schema, CgOptions<Scalar>& options) {
  schema.add("Convergence Tolerance", options.tolerance,
             "Largest true residual that counts as converged, relative to the norm of b");
  schema.add("Absolute Tolerance", options.absolute_tolerance,
             "A true residual this small counts as converged whatever b is");
  schema.add("Residual Norm", options.norm, {"2", "1"}, "The norm of both tolerances");
  schema.add("Maximum Iterations", options.max_iterations, "The limit for each right-hand side");
}

}  // namespace idem::params
