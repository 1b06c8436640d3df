// Who works on a root: one GPU thread, several lanes of a warp, or one lane of a CPU's vector.
//
// A sum over the poles is a chain within each chunk of 32, and the chunks join in ascending order. Lanes take whole
// chunks, so their number changes no bit.
#pragma once

#include "core/simd.hpp"

namespace idem::detail::eigen {

inline constexpr int chunk_poles = 32;

struct OneLane {
  static constexpr int lane = 0, lanes = 1;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T from_lane(const T& value, int /*source*/) {
    return value;
  }
};

/// All lanes of a group see the same totals, and so take the same branches.
template <class Member>
struct LaneGroup {
  const Member& member;
  int lane, lanes;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T from_lane(const T& value, int source) const {
    if (lanes == 1) return value;
    struct Words {
      std::uint32_t each[sizeof(T) / 4];
    };
    auto words = bit_cast<Words>(value);
    IDEM_UNROLL
    for (std::uint32_t& word : words.each) word = member.word_from(word, source, lanes);
    return bit_cast<T>(words);
  }
};

/// Owns the roots from `first` on, one for each lane of a Real.
template <class Scalar, bool Vector, class Group = OneLane>
struct Owner {
  using Real = std::conditional_t<Vector, Simd<Scalar>, Scalar>;
  static constexpr int width = width_of<Real, Scalar>;

  int first;
  Group group = {};

  /// `value(root)` for each. Lanes past `count` repeat the last root.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Real gather(int count, const Value& value) const {
    return generate<Real>([&](int lane) -> Scalar { return value(width == 1 ? first : min(first + lane, count - 1)); });
  }

  /// Calls `write(root, lane)` once for each.
  template <class Write>
  KOKKOS_FORCEINLINE_FUNCTION void scatter(int count, const Write& write) const {
    for (int lane = 0; group.lane == 0 && lane < width && first + lane < count; ++lane) write(first + lane, lane);
  }

  /// Joins `chunk(first, last)` over [0, count). A Total starts as the identity.
  template <class Total, class Chunk>
  KOKKOS_FORCEINLINE_FUNCTION Total fold(int count, const Chunk& chunk) const {
    Total total;
    IDEM_NO_UNROLL
    for (int start = 0; start < count; start += group.lanes * chunk_poles) {
      const int own = start + group.lane * chunk_poles;
      const Total part = chunk(own, min(count, own + chunk_poles));
      IDEM_NO_UNROLL
      for (int lane = 0; lane < group.lanes && start + lane * chunk_poles < count; ++lane)
        total.join(group.from_lane(part, lane));
    }
    return total;
  }
};

}  // namespace idem::detail::eigen
