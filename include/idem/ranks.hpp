// The processes that share a job. This header needs neither MPI nor Kokkos.
#pragma once

#include <idem/detail/transport.hpp>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

namespace idem {

/// Every rank throws this when one has failed, with the message of the lowest that did.
class SharedFailure : public std::runtime_error {
 public:
  enum Cause : char { misuse, lack_of_memory, other };

  explicit SharedFailure(const std::string& message, Cause cause = other) : runtime_error(message), cause_(cause) {}

  /// Misuse is what one process reports as a `std::logic_error`.
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// By default one process alone; `idem::mpi::ranks` makes one from a communicator. Copies refer to the same ranks.
class Ranks {
 public:
  struct Range {
    std::int64_t first, last;
    std::int64_t size() const { return last - first; }
  };
  enum Recipients { first_rank, all_ranks };

  Ranks() = default;
  explicit Ranks(std::shared_ptr<detail::Transport> transport) : transport_(std::move(transport)) {}

  int rank() const { return transport_ ? transport_->rank() : 0; }
  int size() const { return transport_ ? transport_->size() : 1; }

  Traffic traffic() const { return transport_ ? transport_->traffic() : Traffic{}; }

  /// This rank's part of `count` items. It may be empty.
  Range share_of(std::int64_t count) const { return {count * rank() / size(), count * (rank() + 1) / size()}; }

  /// Joins, in the order of the ranks, the vectors of plain data that `work()` returns on each. All ranks must call it.
  /// If `work` throws on one, the call throws on all.
  template <class Work>
  auto gather(const Work& work, Recipients recipients = all_ranks) const {
    using Items = decltype(work());
    using Item = typename Items::value_type;
    static_assert(std::is_trivially_copyable_v<Item>, "Only plain data can pass between ranks");
    if (size() == 1) return work();
    Items items;
    std::exception_ptr failure;
    try {
      items = work();
    } catch (const SharedFailure&) {
      throw;
    } catch (...) {
      failure = std::current_exception();
    }
    const detail::Parcels parcels =
        transport_->gather(std::as_bytes(std::span(items)), failure, recipients == all_ranks);
    items.clear();
    for (const std::span<const std::byte> parcel : parcels.of_rank) {
      const std::size_t before = items.size();
      items.resize(before + parcel.size() / sizeof(Item));
      if (!parcel.empty()) std::memcpy(static_cast<void*>(items.data() + before), parcel.data(), parcel.size());
    }
    return items;
  }

  /// The same for `work` without a result. `work` may itself call Idem on these ranks.
  template <class Work>
  void together(const Work& work) const {
    gather([&] {
      work();
      return std::vector<char>();
    });
  }

  /// For the library's own use, where there are several ranks.
  detail::Transport& transport() const { return *transport_; }

 private:
  std::shared_ptr<detail::Transport> transport_;
};

}  // namespace idem
