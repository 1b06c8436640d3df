#pragma once

#include <idem/census.hpp>
#include <idem/character_table.hpp>
#include <idem/ranks.hpp>

#include <functional>
#include <span>

namespace idem {

struct KroneckerOptions {
  /// The proven rounding error that the plain sum over the even, or the odd, classes may have: at most this default.
  /// Less sends more classes to extended precision, and changes no result.
  double rounding_budget = 0.24;
};

/// All Kronecker coefficients of S_n, exactly, in slabs that can be run in any order and on any back end.
template <class Exec = Kokkos::DefaultExecutionSpace>
class KroneckerCensus {
 public:
  KroneckerCensus(const Exec& exec, int n, const KroneckerOptions& options = {});

  /// The device memory that the constructor takes, roughly.
  static double bytes_needed(int n);

  int slabs() const;
  /// The slabs from `first` up to, but not including, `last`. It has fenced the instance when it returns. Several ranks
  /// share them out, and all get the result.
  Census run(int first, int last, const Ranks& ranks = {});

  /// Calls `take(i, j, g)` for all i ≤ j in ascending order, where `g` holds the coefficients for k from j on. It
  /// allocates, and takes about five times the arithmetic of a census.
  void each_coefficient(const std::function<void(int i, int j, std::span<const Int128> g)>& take);

  KroneckerCensus(KroneckerCensus&&) noexcept;
  KroneckerCensus& operator=(KroneckerCensus&&) noexcept;
  ~KroneckerCensus();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace idem
