// Brings operands into a GPU's scratch memory ahead of their use.
//
// Copies share a queue with the loads that feed the tensor cores, and a burst of them starves those. So a kernel
// spreads its copies through its arithmetic, and nothing here branches.
#pragma once

#include "core/workers.hpp"
#include "dense/warp_cell.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define IDEM_HAS_ASYNC_COPY
#endif

namespace idem::detail {

/// `value`, with its origin hidden, so that a compiler keeps it in a register and neither recomputes it nor branches on
/// the flag that it came from.
KOKKOS_FORCEINLINE_FUNCTION int opaque(int value) {
#ifdef __CUDA_ARCH__
  asm("" : "+r"(value));
#endif
  return value;
}

template <class T>
struct CopySource {
  const T* address;
  /// If not, the copy writes zeros and reads nothing.
  bool is_valid = true;
};

/// Starts copying `Count` elements. Both ends are aligned to that many.
template <int Count, class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy_if(bool condition, T* to, CopySource<T> from) {
#ifdef IDEM_HAS_ASYNC_COPY
#define IDEM_COPY(cache)                                                                      \
  asm volatile(                                                                               \
      "{ .reg .pred go, clear; setp.ne.b32 go, %3, 0; setp.eq.b32 clear, %4, 0;"              \
      "@go cp.async." cache                                                                   \
      ".shared.global.L2::128B"                                                               \
      " [%0], [%1], %2, clear; }" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), \
      "l"(from.address), "n"(Count * sizeof(T)), "r"(int{condition}), "r"(int{from.is_valid}))
  if constexpr (Count * sizeof(T) == 16) {
    IDEM_COPY("cg");
  } else {
    IDEM_COPY("ca");
  }
#undef IDEM_COPY
#else
  for (int n = 0; condition && n < Count; ++n) to[n] = from.is_valid ? from.address[n] : T{0};
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void close_batch_of_copies() {
#ifdef IDEM_HAS_ASYNC_COPY
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for this thread's batches, or for all but the newest.
KOKKOS_FORCEINLINE_FUNCTION void await_copies([[maybe_unused]] bool but_newest) {
#ifdef IDEM_HAS_ASYNC_COPY
  if (but_newest) {
    asm volatile("cp.async.wait_group 1;" ::: "memory");
  } else {
    asm volatile("cp.async.wait_group 0;" ::: "memory");
  }
#endif
}

/// From one to three buffers, as many as fit in `room`.
inline int buffers_within(std::int64_t room, std::int64_t buffer_bytes) {
  return static_cast<int>(std::clamp<std::int64_t>(room / buffer_bytes, 1, 3));
}

/// A step's place in the pipeline.
struct Stage {
  int step, buffer;
};

/// Calls `use(stage)` for each step in order, once the whole team's `fetch(stage)` has arrived.
template <class Team, class Fetch, class Use>
KOKKOS_FORCEINLINE_FUNCTION void pipeline(const Team& team, int steps, int buffers, const Fetch& fetch,
                                          const Use& use) {
  const int lead = buffers - 1;
  int buffer = 0;
  IDEM_NO_UNROLL
  for (int step = -lead; step < steps; ++step) {
    await_copies(lead == 2);
    team.barrier();
    if (step + lead < steps) fetch(Stage{step + lead, buffer});
    close_batch_of_copies();
    if (lead == 0) {
      await_copies(false);
      team.barrier();
    }
    buffer = buffer == lead ? 0 : buffer + 1;
    if (step >= 0) use(Stage{step, buffer});
  }
}

/// The same for two or three buffers, where `use(now, next)` spreads the copies for `next`, if there is such a step,
/// through its arithmetic. `fetch` brings only the first steps.
template <class Team, class Fetch, class Use>
KOKKOS_FORCEINLINE_FUNCTION void interleaved_pipeline(const Team& team, int steps, int buffers, const Fetch& fetch,
                                                      const Use& use) {
  const int lead = buffers - 1;
  team.barrier();
  IDEM_NO_UNROLL
  for (int step = 0; step < lead; ++step) {
    if (step < steps) fetch(Stage{step, step});
    close_batch_of_copies();
  }
  IDEM_NO_UNROLL
  for (Stage now{0, 0}; now.step < steps; now = Stage{now.step + 1, now.buffer == lead ? 0 : now.buffer + 1}) {
    await_copies(lead == 2);
    team.barrier();
    use(now, Stage{now.step + lead, now.buffer == 0 ? lead : now.buffer - 1});
    close_batch_of_copies();
  }
}

/// `base` moved on by `bytes`. Scratch addresses are kept in bytes, because scaling each costs an instruction.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T* moved(T* base, std::ptrdiff_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(base) + bytes);
}

/// A slab is 16 indices by some k in scratch memory, ordered like its source so that pairs can be copied at once. It is
/// swizzled so that neither filling it nor loading a cell's factors meets a bank conflict.
template <class T>
class SlabOrder {
  static constexpr int size = sizeof(T);

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit SlabOrder(bool along_depth)
      : index_step_(opaque(size * (along_depth ? 4 : 1))), depth_step_(opaque(size * (along_depth ? 1 : 20))) {}

  /// The offset in bytes of k = 4 · quad + `within`. It is linear in each argument, with XOR for a sum.
  KOKKOS_FORCEINLINE_FUNCTION int place(int index, int quad, int within) const {
    return swizzle(index * index_step_ ^ within * depth_step_, quad);
  }
  template <bool InPairs>
  KOKKOS_FORCEINLINE_FUNCTION T read(const T* slab, int first, int offset, int quad, int within) const {
    return *moved(slab, place(first + offset, quad, within));
  }
  KOKKOS_FORCEINLINE_FUNCTION static int place_if(bool along_depth, int index, int k) {
    return swizzle(size * (along_depth ? index * 4 + (k & 3) : index ^ (k & 3) * 20), k >> 2);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int swizzle(int in_quad, int quad) {
    return size * quad * cell_edge * cell_depth + (in_quad ^ size * ((quad & 1) * 8 + (quad & 2) * 2));
  }

  int index_step_, depth_step_;
};

/// The order for the plain form, in which a lane loads many more factors. It is the same for any source, so that their
/// addresses are constants, and neighbouring indices come in one load.
template <class T>
struct PlainOrder {
  KOKKOS_FORCEINLINE_FUNCTION explicit PlainOrder(bool /*along_depth*/) {}

  KOKKOS_FORCEINLINE_FUNCTION static int place(int index, int quad, int within) {
    const int k = cell_depth * quad + within;
    return static_cast<int>(sizeof(T)) * ((index ^ (k & 14)) + k * cell_edge);
  }

  /// The entry for a lane's `first` index plus a constant. In this form the compiler sees which addresses are equal.
  template <bool InPairs>
  KOKKOS_FORCEINLINE_FUNCTION static T read(const T* slab, int first, int offset, int quad, int within) {
    struct alignas(2 * sizeof(T)) Pair {
      T values[2];
    };
    const int k = cell_depth * quad + within;
    const T* const address = moved(slab, static_cast<int>(sizeof(T)) * (first ^ ((offset ^ k) & 14))) + k * cell_edge;
    if constexpr (InPairs) return Pair(*reinterpret_cast<const Pair*>(address)).values[offset & 1];
    return *address;
  }
};

/// How a warp copies a slab: in `pieces` pieces, a lane taking `Width` neighbours of each. They may be pairs if the
/// source is made of whole, aligned ones.
template <int Depth, bool AlongDepth, int Width>
struct CopyPattern {
  static constexpr bool along_depth = AlongDepth;
  static constexpr int width = Width, pieces = cell_edge * Depth / (warp_lanes * Width);

  /// Where a piece starts.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int index(int piece) {
    return AlongDepth ? piece * (cell_edge / pieces) : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int k(int piece) { return AlongDepth ? 0 : piece * (Depth / pieces); }
};

struct AnyPattern {};

/// Calls `function(CopyPattern{})`.
template <int Depth, class Function>
KOKKOS_FORCEINLINE_FUNCTION void with_pattern(bool along_depth, bool in_pairs, const Function& function) {
  if (along_depth) return in_pairs ? function(CopyPattern<Depth, true, 2>{}) : function(CopyPattern<Depth, true, 1>{});
  return in_pairs ? function(CopyPattern<Depth, false, 2>{}) : function(CopyPattern<Depth, false, 1>{});
}

/// One thread's element in the piece that it copies first, if `thread` counts on through the pieces.
template <class T, int Depth, class Order = SlabOrder<T>>
struct SlabShare {
  Order order;
  int index, k, place;

  KOKKOS_FORCEINLINE_FUNCTION SlabShare(bool along_depth, bool in_pairs, unsigned thread) : order(along_depth) {
    const unsigned element = in_pairs ? 2 * thread : thread;
    index = opaque(along_depth ? element / Depth : element % cell_edge);
    k = opaque(along_depth ? element % Depth : element / cell_edge);
    place = opaque(order.place(index, k >> 2, k & 3));
  }

  /// The place of its element `piece` pieces further on.
  template <class Pattern>
  KOKKOS_FORCEINLINE_FUNCTION T* in_piece(T* slab, int piece) const {
    const int shift = SlabOrder<T>::place_if(Pattern::along_depth, Pattern::index(piece), Pattern::k(piece));
    // Only the bits of the swizzle overlap, and an addition can become part of the instruction.
    constexpr int swizzled = 15 * sizeof(T);
    return moved(slab, (place ^ (shift & swizzled)) + (shift & ~swizzled));
  }
};

}  // namespace idem::detail
