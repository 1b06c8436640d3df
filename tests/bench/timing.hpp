#pragma once

#include "common/transfer.hpp"

#include <benchmark/benchmark.h>

#include <chrono>

namespace idem::bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = detail::Array<double, Exec>;

/// Times `work` between two fences, after one warm run. `prepare` runs before each, untimed.
template <class Prepare, class Work>
void time_runs(benchmark::State& state, const Prepare& prepare, const Work& work) {
  prepare();
  work();
  for ([[maybe_unused]] auto run : state) {
    prepare();
    Exec().fence();
    const auto start = std::chrono::steady_clock::now();
    work();
    Exec().fence();
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
}

template <class Work>
void time_runs(benchmark::State& state, const Work& work) {
  time_runs(
      state, [] {}, work);
}

inline void count_iterations(benchmark::State& state, std::int64_t iterations) {
  using benchmark::Counter;
  state.counters["steps"] = static_cast<double>(iterations);
  state.counters["per_step"] =
      Counter(static_cast<double>(iterations), Counter::Flags(Counter::kIsIterationInvariantRate | Counter::kInvert));
}

}  // namespace idem::bench
