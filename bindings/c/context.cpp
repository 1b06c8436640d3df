#include "c/context.hpp"

#include "ranks/failure.hpp"

#ifdef IDEM_HAS_MPI
#include <idem/mpi.hpp>
#endif

#include <cstdlib>

namespace idem::c {
namespace {

int status_of(const std::exception& error) {
  const SharedFailure::Cause cause = detail::cause_of(error);
  if (cause == SharedFailure::misuse) return IDEM_INVALID_ARGUMENT;
  return cause == SharedFailure::lack_of_memory ? IDEM_OUT_OF_MEMORY : IDEM_FAILURE;
}

Place place_for(int place, [[maybe_unused]] void* stream) {
#ifdef KOKKOS_ENABLE_CUDA
  if (place == IDEM_DEVICE && stream != nullptr) return Device(static_cast<cudaStream_t>(stream));
#endif
  require(stream == nullptr && (place == IDEM_HOST || place == IDEM_DEVICE), "no such place");
  if (place == IDEM_HOST) return Host();
  return Device();
}

/// Where there is no context yet to keep a message.
template <class Work>
int without_context(const Work& work) noexcept {
  try {
    work();
    return IDEM_SUCCESS;
  } catch (const std::exception& error) {
    return status_of(error);
  }
}

}  // namespace

int Context::guard(const std::function<int()>& work) noexcept {
  try {
    return work();
  } catch (const std::exception& failure) {
    without_context([&] { error = failure.what(); });
    return status_of(failure);
  }
}

}  // namespace idem::c

using namespace idem::c;

const char* idem_status_name(int status) {
  static constexpr std::array names{
      "failure",         "not_initialized", "out_of_memory",       "invalid_argument",          "success",
      "iteration_limit", "stagnation",      "indefinite_operator", "indefinite_preconditioner", "non_finite",
      "inconsistent",    "overflow"};
  return status < IDEM_FAILURE || status > IDEM_OVERFLOW ? "unknown" : names[status - IDEM_FAILURE];
}

int idem_initialize() {
  if (Kokkos::is_initialized()) return IDEM_SUCCESS;
  // Kokkos would abort.
  if (idem::detail::kokkos_has_ended()) return IDEM_FAILURE;
  return without_context([] { Kokkos::initialize(); });
}

int idem_finalize() {
  if (!Kokkos::is_initialized()) return IDEM_NOT_INITIALIZED;
  return without_context([] { Kokkos::finalize(); });
}

int idem_context_create(int place, void* stream, idem_context** context) {
  if (context == nullptr) return IDEM_INVALID_ARGUMENT;
  *context = nullptr;
  if (!Kokkos::is_initialized()) return IDEM_NOT_INITIALIZED;
  return without_context([&] { *context = new idem_context{std::make_shared<Context>(place_for(place, stream))}; });
}

int idem_context_use_ranks(idem_context* context, [[maybe_unused]] int fortran_communicator) {
  return run_in(context, [&](Context& state, const auto& /*exec*/) {
    state.forget();
#ifdef IDEM_HAS_MPI
    require(idem::mpi::is_running(), "idem_context_use_ranks: MPI is not initialised");
    state.ranks = idem::mpi::ranks(MPI_Comm_f2c(fortran_communicator));
#else
    require(false, "idem_context_use_ranks: Idem was built without MPI");
#endif
    return IDEM_SUCCESS;
  });
}

const char* idem_context_error(const idem_context* context) {
  return context == nullptr ? "the context is null" : context->state->error.c_str();
}

void idem_context_destroy(idem_context* context) { delete context; }
