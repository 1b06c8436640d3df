#pragma once

#include <idem/ranks.hpp>

#include <mpi.h>

#include <optional>

namespace idem::mpi {

struct Options {
  /// Whether MPI can read and write a GPU's memory. By default Open MPI is asked, and others are taken not to.
  std::optional<bool> gpu_aware = std::nullopt;
};

/// The ranks of `communicator`, all of which must call. Idem talks on a duplicate, so its messages never meet the
/// caller's.
Ranks ranks(MPI_Comm communicator, const Options& options = {});

/// Throws with MPI's own description, unless `code` is success.
void check(int code, const char* call);

/// Whether MPI has been initialised and not yet finalised.
bool is_running();

}  // namespace idem::mpi
