// A strip is 32 consecutive indices that advance together: a warp on a GPU, a few SIMD registers on a CPU.
// A kernel written against this interface is the same arithmetic on both:
//
//     PerLane<Strip, double> sum{};
//     for (int k = 0; k < width; ++k) strip.each([&](int lane) { sum[lane] += a[k][strip.first + lane]; });
//
// Lanes must not depend on each other.
#pragma once

#include <idem/detail/loops.hpp>

#include <Kokkos_Macros.hpp>

#include <cstdint>

namespace idem::detail {

inline constexpr bool compiling_for_device = IDEM_FOR_DEVICE;

inline constexpr int strip_lanes = 32;
inline constexpr std::uint32_t all_lanes = 0xFFFFFFFF;

/// One word for each strip, with a bit for each lane that takes part. Null if all do.
using ActiveBits = const std::uint32_t*;

/// One thread runs all lanes. The trip count is constant, so the loops compile to straight, or masked, SIMD code.
template <bool Full>
struct HostStrip {
  static constexpr int lanes_per_thread = strip_lanes;
  /// How many independent loads a lane should issue before it uses the first.
  static constexpr int load_batch = 1;

  std::int64_t first;
  std::uint32_t active;

  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Function& function) const {
    IDEM_SIMD_LOOP
    for (int lane = 0; lane < strip_lanes; ++lane) {
      if (Full || (active >> lane & 1) != 0) function(lane);
    }
  }

  /// May also run lanes that are not active, where that is faster. The function must be safe for them.
  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each_or_more(const Function& function) const {
    HostStrip<true>{first, all_lanes}.each(function);
  }
};

/// Each thread runs one lane.
struct DeviceStrip {
  static constexpr int lanes_per_thread = 1;
  static constexpr int load_batch = 8;

  std::int64_t first;
  int own_lane;

  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Function& function) const {
    function(own_lane);
  }

  template <class Function>
  KOKKOS_FORCEINLINE_FUNCTION void each_or_more(const Function& function) const {
    function(own_lane);
  }
};

template <class T, int Count>
struct LaneValues {
  T values[Count];

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](int lane) { return values[Count == 1 ? 0 : lane]; }
  KOKKOS_FORCEINLINE_FUNCTION const T& operator[](int lane) const { return values[Count == 1 ? 0 : lane]; }
};

/// A variable with one value for each lane.
template <class Strip, class T>
using PerLane = LaneValues<T, Strip::lanes_per_thread>;

}  // namespace idem::detail
