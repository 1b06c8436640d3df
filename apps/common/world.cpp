#include "common/world.hpp"

#ifdef IDEM_HAS_MPI
#include <idem/mpi.hpp>

#include <cstdlib>
#endif

namespace idem::app {

#ifdef IDEM_HAS_MPI
World::World() {
  if (std::getenv("PMIX_RANK") == nullptr && std::getenv("PMI_RANK") == nullptr) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  ranks_ = mpi::ranks(MPI_COMM_WORLD);
}

World::~World() {
  ranks_ = {};
  if (mpi::is_running()) MPI_Finalize();
}
#else
World::World() = default;
World::~World() = default;
#endif

}  // namespace idem::app
