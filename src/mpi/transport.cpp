#include <idem/detail/error.hpp>
#include <idem/mpi_sum.hpp>

#include "ranks/failure.hpp"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>

namespace idem::mpi {
namespace {

/// The message, and then a byte for the cause.
std::string encoded(const std::exception_ptr& failure) {
  const auto with = [](std::string message, SharedFailure::Cause cause) { return message += static_cast<char>(cause); };
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return with("the problem does not fit in memory", SharedFailure::lack_of_memory);
  } catch (const std::exception& error) {
    return with(error.what(), detail::cause_of(error));
  } catch (...) {
    return with("an unknown exception", SharedFailure::other);
  }
}

#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
/// Before version 5, Open MPI's query says only how it was built. conda-forge's has the support, but turned off.
bool says_it_is_gpu_aware() {
  if (MPIX_Query_cuda_support() == 0) return false;
  int provided = 0, index = 0, count = 0, is_on = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) != MPI_SUCCESS) return false;
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) != MPI_SUCCESS) {
    is_on = OMPI_MAJOR_VERSION >= 5 ? 1 : 0;
  } else if (MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
    MPI_T_cvar_read(handle, &is_on);
    MPI_T_cvar_handle_free(&handle);
  }
  MPI_T_finalize();
  return is_on != 0;
}
#else
bool says_it_is_gpu_aware() { return false; }
#endif

/// MPI counts in int. Calls `function(first, count)` for pieces that it can take.
template <class Function>
void in_pieces(std::int64_t count, const Function& function) {
  constexpr std::int64_t most = 1 << 25;
  for (std::int64_t first = 0; first < count; first += most)
    function(first, static_cast<int>(std::min(most, count - first)));
}

class MpiTransport final : public detail::Transport {
 public:
  MpiTransport(MPI_Comm original, bool gpu_aware) : gpu_aware_(gpu_aware) {
    check(MPI_Comm_dup(original, &communicator_), "MPI_Comm_dup");
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
    check(MPI_Type_contiguous(block_bytes, MPI_BYTE, &block_), "MPI_Type_contiguous");
    check(MPI_Type_commit(&block_), "MPI_Type_commit");
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    if (!is_running()) return;
    MPI_Type_free(&block_);
    MPI_Comm_free(&communicator_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool takes_device_memory() const override { return gpu_aware_; }
  Traffic traffic() const override { return traffic_; }

  detail::Parcels gather(std::span<const std::byte> own, const std::exception_ptr& failure, bool for_all) override {
    const std::vector<std::int64_t> sizes = agree(std::ssize(own), failure);
    if (std::ranges::max(sizes) == 0) return {};
    std::vector<int> counts(size_), starts(size_);
    std::int64_t blocks = 0;
    for (int r = 0; r < size_; ++r) {
      const std::int64_t count = (sizes[r] + block_bytes - 1) / block_bytes;
      if (blocks + count > INT32_MAX) throw SharedFailure("idem: the ranks' results exceed 128 GiB together");
      starts[r] = static_cast<int>(blocks);
      counts[r] = static_cast<int>(count);
      blocks += count;
    }

    const bool receives = for_all || rank_ == 0;
    detail::Parcels parcels;
    std::exception_ptr no_room;
    try {
      parcels.bytes.resize((receives ? blocks : counts[rank_]) * block_bytes);
    } catch (const std::bad_alloc&) {
      no_room = std::current_exception();
    }
    agree(0, no_room);
    std::byte* const all = parcels.bytes.data();
    std::ranges::copy(own, all + (receives ? starts[rank_] : 0) * block_bytes);
    if (for_all) {
      check(MPI_Allgatherv(MPI_IN_PLACE, 0, block_, all, counts.data(), starts.data(), block_, communicator_),
            "MPI_Allgatherv");
    } else {
      check(MPI_Gatherv(receives ? MPI_IN_PLACE : all, counts[rank_], block_, all, counts.data(), starts.data(), block_,
                        0, communicator_),
            "MPI_Gatherv");
    }
    for (int r = 0; receives && r < size_; ++r) parcels.of_rank.emplace_back(all + starts[r] * block_bytes, sizes[r]);
    return parcels;
  }

  detail::Letters deal(const detail::Letters& letters) override {
    std::vector<std::int64_t> lengths(size_);
    std::ranges::transform(letters, lengths.begin(), [](const auto& letter) { return std::ssize(letter); });
    check(MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, lengths.data(), 1, MPI_INT64_T, communicator_), "MPI_Alltoall");
    constexpr std::int64_t word = sizeof(std::int64_t);
    detail::Letters received(size_);
    for (int r = 0; r < size_; ++r) {
      received[r].resize(lengths[r]);
      start_receiving({r, received[r].data(), lengths[r] * word});
      start_sending({r, const_cast<std::int64_t*>(letters[r].data()), std::ssize(letters[r]) * word});
    }
    wait();
    return received;
  }

  void add(std::int64_t* values, std::int64_t count) override { reduce(values, count, MPI_INT64_T, MPI_SUM); }
  void raise(std::int64_t* values, std::int64_t count) override { reduce(values, count, MPI_INT64_T, MPI_MAX); }
  void add(OrderFreeAccumulator<double>* values, std::int64_t count) override {
    reduce(values, count, order_free_.datatype(), order_free_.operation());
  }

  void start_sending(const detail::Message& message) override {
    in_pieces(message.bytes, [&](std::int64_t first, int bytes) {
      check(MPI_Isend(static_cast<char*>(message.data) + first, bytes, MPI_BYTE, message.rank, 0, communicator_,
                      &requests_.emplace_back()),
            "MPI_Isend");
      ++traffic_.messages;
    });
    traffic_.message_bytes += message.bytes;
  }

  void start_receiving(const detail::Message& message) override {
    in_pieces(message.bytes, [&](std::int64_t first, int bytes) {
      check(MPI_Irecv(static_cast<char*>(message.data) + first, bytes, MPI_BYTE, message.rank, 0, communicator_,
                      &requests_.emplace_back()),
            "MPI_Irecv");
    });
  }

  void wait() override {
    if (requests_.empty()) return;
    check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
    requests_.clear();
  }

 private:
  /// What is gathered travels in blocks, so that an int can count it.
  static constexpr std::int64_t block_bytes = 64;

  template <class T>
  void reduce(T* values, std::int64_t count, MPI_Datatype datatype, MPI_Op operation) {
    in_pieces(count, [&](std::int64_t first, int items) {
      check(MPI_Allreduce(MPI_IN_PLACE, values + first, items, datatype, operation, communicator_), "MPI_Allreduce");
      ++traffic_.reductions;
    });
    traffic_.reduction_bytes += count * static_cast<std::int64_t>(sizeof(T));
  }

  /// Every rank's `value`, unless one has failed.
  std::vector<std::int64_t> agree(std::int64_t value, const std::exception_ptr& failure) {
    ++traffic_.reductions;
    traffic_.reduction_bytes += sizeof value;
    std::string message = failure ? encoded(failure) : "";
    if (failure) value = -1 - std::ssize(message);
    std::vector<std::int64_t> values(size_);
    check(MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, communicator_), "MPI_Allgather");
    const auto failed = std::ranges::find_if(values, [](std::int64_t each) { return each < 0; });
    if (failed == values.end()) return values;
    message.resize(-1 - *failed);
    check(MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR,
                    static_cast<int>(failed - values.begin()), communicator_),
          "MPI_Bcast");
    throw SharedFailure(message.substr(0, message.size() - 1), static_cast<SharedFailure::Cause>(message.back()));
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  MPI_Datatype block_ = MPI_DATATYPE_NULL;
  int rank_ = 0, size_ = 1;
  bool gpu_aware_;
  OrderFreeReduction<double> order_free_;
  std::vector<MPI_Request> requests_;
  Traffic traffic_;
};

}  // namespace

Ranks ranks(MPI_Comm communicator, const Options& options) {
  detail::require(is_running(), "idem::mpi::ranks: MPI is not initialised");
  detail::require(communicator != MPI_COMM_NULL, "idem::mpi::ranks: the communicator is MPI_COMM_NULL");
  return Ranks(
      std::make_shared<MpiTransport>(communicator, options.gpu_aware ? *options.gpu_aware : says_it_is_gpu_aware()));
}

void check(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  throw std::runtime_error(detail::concatenate("idem: ", call, " failed: ", text));
}

bool is_running() {
  int has_started = 0, has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

}  // namespace idem::mpi
