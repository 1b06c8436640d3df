// The order-free sum across ranks.
#pragma once

#include <idem/detail/error.hpp>
#include <idem/mpi.hpp>
#include <idem/order_free_sum.hpp>

namespace idem::mpi {

/// An MPI datatype for `OrderFreeAccumulator<Scalar>`, and the operation that adds it, for any of MPI's reductions. The
/// total has the same bits however the terms are spread over ranks.
template <class Scalar>
class OrderFreeReduction {
 public:
  using Accumulator = OrderFreeAccumulator<Scalar>;

  OrderFreeReduction() {
    detail::require(is_running(), "idem::mpi::OrderFreeReduction: MPI is not initialised");
    check(MPI_Type_contiguous(sizeof(Accumulator), MPI_BYTE, &datatype_), "MPI_Type_contiguous");
    check(MPI_Type_commit(&datatype_), "MPI_Type_commit");
    check(MPI_Op_create(add, /*commute=*/1, &operation_), "MPI_Op_create");
  }
  OrderFreeReduction(const OrderFreeReduction&) = delete;
  OrderFreeReduction& operator=(const OrderFreeReduction&) = delete;
  ~OrderFreeReduction() {
    if (!is_running()) return;
    MPI_Op_free(&operation_);
    MPI_Type_free(&datatype_);
  }

  MPI_Datatype datatype() const { return datatype_; }
  MPI_Op operation() const { return operation_; }

  /// On every rank, the sum of all ranks' terms.
  Scalar all_sum(MPI_Comm communicator, Accumulator own) const {
    check(MPI_Allreduce(MPI_IN_PLACE, &own, 1, datatype_, operation_, communicator), "MPI_Allreduce");
    return own.value();
  }

 private:
  /// MPI aligns its buffers only for bytes.
  static void add(void* terms, void* totals, int* count, MPI_Datatype* /*datatype*/) {
    for (std::size_t offset = 0; offset < *count * sizeof(Accumulator); offset += sizeof(Accumulator)) {
      Accumulator term, total;
      std::memcpy(&term, static_cast<char*>(terms) + offset, sizeof term);
      std::memcpy(&total, static_cast<char*>(totals) + offset, sizeof total);
      total += term;
      std::memcpy(static_cast<char*>(totals) + offset, &total, sizeof total);
    }
  }

  MPI_Datatype datatype_ = MPI_DATATYPE_NULL;
  MPI_Op operation_ = MPI_OP_NULL;
};

}  // namespace idem::mpi
