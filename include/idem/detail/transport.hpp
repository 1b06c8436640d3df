// What the library asks of MPI, so that only idem::mpi has to link it.
#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <vector>

namespace idem {

template <class Scalar>
class OrderFreeAccumulator;

/// What this rank has sent.
struct Traffic {
  std::int64_t messages = 0, message_bytes = 0, reductions = 0, reduction_bytes = 0;
};

namespace detail {

/// Each rank's bytes, one after another.
struct Parcels {
  std::vector<std::byte> bytes;
  std::vector<std::span<const std::byte>> of_rank;
};

struct Message {
  int rank;
  void* data;
  std::int64_t bytes;
};

/// A list for each rank.
using Letters = std::vector<std::vector<std::int64_t>>;

class Transport {
 public:
  virtual ~Transport() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual bool takes_device_memory() const = 0;
  virtual Traffic traffic() const = 0;

  /// Throws a SharedFailure if any rank brings a `failure`. No other call can meet a rank that has failed.
  virtual Parcels gather(std::span<const std::byte> own, const std::exception_ptr& failure, bool for_all) = 0;
  /// Returns what each rank has for this one.
  virtual Letters deal(const Letters& letters) = 0;

  /// These three reduce in place.
  virtual void add(std::int64_t* values, std::int64_t count) = 0;
  virtual void add(OrderFreeAccumulator<double>* values, std::int64_t count) = 0;
  virtual void raise(std::int64_t* values, std::int64_t count) = 0;

  virtual void start_sending(const Message& message) = 0;
  virtual void start_receiving(const Message& message) = 0;
  /// For every message that has been started.
  virtual void wait() = 0;
};

}  // namespace detail
}  // namespace idem
