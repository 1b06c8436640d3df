#include <idem/detail/error.hpp>
#include <idem/mpi.hpp>

#include <algorithm>

namespace idem::mpi {
namespace {

std::string message_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "the problem does not fit in memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

class MpiTransport final : public detail::Transport {
 public:
  explicit MpiTransport(MPI_Comm original) {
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

  detail::Parcels gather(std::span<const std::byte> own, const std::exception_ptr& failure,
                         bool for_all) const override {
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

 private:
  /// MPI counts in int, so data travels in blocks.
  static constexpr std::int64_t block_bytes = 64;

  /// Every rank's `value`, unless one has failed.
  std::vector<std::int64_t> agree(std::int64_t value, const std::exception_ptr& failure) const {
    std::string message = failure ? message_of(failure) : "";
    if (failure) value = -1 - std::ssize(message);
    std::vector<std::int64_t> values(size_);
    check(MPI_Allgather(&value, 1, MPI_INT64_T, values.data(), 1, MPI_INT64_T, communicator_), "MPI_Allgather");
    const auto failed = std::ranges::find_if(values, [](std::int64_t each) { return each < 0; });
    if (failed == values.end()) return values;
    message.resize(-1 - *failed);
    check(MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR,
                    static_cast<int>(failed - values.begin()), communicator_),
          "MPI_Bcast");
    throw SharedFailure(message);
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  MPI_Datatype block_ = MPI_DATATYPE_NULL;
  int rank_ = 0, size_ = 1;
};

}  // namespace

Ranks ranks(MPI_Comm communicator) {
  detail::require(is_running(), "idem::mpi::ranks: MPI is not initialised");
  detail::require(communicator != MPI_COMM_NULL, "idem::mpi::ranks: the communicator is MPI_COMM_NULL");
  return Ranks(std::make_shared<MpiTransport>(communicator));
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
