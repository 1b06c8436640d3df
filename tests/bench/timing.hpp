#pragma once

#include "common/transfer.hpp"

#include <benchmark/benchmark.h>

#include <chrono>

namespace idem::bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = detail::Array<double, Exec>;

template <class Work>
double seconds_for(const Work& work) {
  Exec().fence();
  const auto start = std::chrono::steady_clock::now();
  work();
  Exec().fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Times `work` between two fences, after one warm run. `prepare` runs before each, untimed.
template <class Prepare, class Work>
void time_runs(benchmark::State& state, const Prepare& prepare, const Work& work) {
  prepare();
  work();
  for ([[maybe_unused]] auto run : state) {
    prepare();
    state.SetIterationTime(seconds_for(work));
  }
}

template <class Work>
void time_runs(benchmark::State& state, const Work& work) {
  time_runs(state, [] {}, work);
}

inline void count_iterations(benchmark::State& state, std::int64_t iterations) {
  using benchmark::Counter;
  state.counters["steps"] = static_cast<double>(iterations);
  state.counters["per_step"] =
      Counter(static_cast<double>(iterations), Counter::Flags(Counter::kIsIterationInvariantRate | Counter::kInvert));
}

}  // namespace idem::bench
