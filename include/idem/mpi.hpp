#pragma once

#include <idem/ranks.hpp>

#include <mpi.h>

namespace idem::mpi {

/// The ranks of `communicator`, all of which must call. Idem talks on a duplicate, so its messages never meet the
/// caller's.
Ranks ranks(MPI_Comm communicator);

/// Throws with MPI's own description, unless `code` is success.
void check(int code, const char* call);

/// Whether MPI has been initialised and not yet finalised.
bool is_running();

}  // namespace idem::mpi
