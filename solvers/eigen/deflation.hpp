// Scales a merge, sorts its poles, and sets aside those that are eigenvalues already.
#pragma once

#include "core/sort.hpp"
#include "eigen/merge.hpp"

namespace idem::detail::eigen {

template <class Scalar>
class Deflation {
  static constexpr Scalar infinity = Format<Scalar>::infinity;
  /// The largest entry that may be dropped, where the poles and ρ‖z‖² are below 2.
  static constexpr Scalar tolerance = 2 * Format<Scalar>::epsilon;
  /// Three counts share one word.
  static constexpr int count_bits = 21;

 public:
  static constexpr int most_poles = (1 << count_bits) - 1;

  /// `rho` is zero or a positive normal number, and `norm` is about ‖z‖. It ends with a barrier.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static Census<Scalar> run(const AnyCrew& crew, const Merge<Scalar>& merge, Scalar rho,
                                                        Scalar norm) {
    // Columns from another unreduced block have a z of exactly zero, so each block gets its own scale.
    const Scalar largest =
        largest_magnitude(crew, merge.size, [&](int i) { return merge.z()[i] != 0 ? merge.value()[i] : Scalar{0}; });
    const Scalar scale = normalising_scale(max(largest, rho * norm * norm));
    const Scalar unit = power_of_two<Scalar>(-exponent_of(scale)), strength = rho * scale;

    share_out(crew, merge.size, [&](int i) {
      const bool matters = strength * norm * abs(merge.z()[i]) > tolerance;
      merge.spare_reals()[i] = matters ? merge.value()[i] * scale : infinity;
    });
    sort(crew, merge.size, merge.spare_reals(), Ranking<Scalar>{merge.key(), merge.column()},
         Ranking<Scalar>{merge.cosine(), merge.spare_integers()});
    mark_close_poles(crew, merge);
    crew.barrier();
    rotate_close_poles(crew, merge, unit);
    crew.barrier();
    const std::uint64_t counts = list_kept_poles(crew, merge, strength);
    crew.barrier();
    return {unit, strength * norm * norm, sum(counts), count(counts, upper) + count(counts, both),
            count(counts, lower) + count(counts, both)};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int count(std::uint64_t counts, int halves) {
    return static_cast<int>(counts >> (halves - 1) * count_bits & most_poles);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int sum(std::uint64_t counts) {
    return count(counts, upper) + count(counts, lower) + count(counts, both);
  }

  /// Whether the rotation that takes `a` to zero leaves a negligible entry off the diagonal.
  KOKKOS_FORCEINLINE_FUNCTION static bool are_close(Scalar gap, Scalar a, Scalar b) {
    return abs(gap * a * b) <= tolerance * fma(a, a, b * b);
  }

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static void mark_close_poles(const AnyCrew& crew, const Merge<Scalar>& merge) {
    share_out(crew, merge.size, [&](int p) {
      const int column = merge.column()[p], before = max(p - 1, 0);
      const Scalar key = merge.key()[p], z = merge.z()[column];
      const bool matters = key != infinity;
      merge.sorted_z()[p] = z;
      merge.sine()[p] = 0;
      merge.halves()[p] = matters ? 1 + static_cast<int>(column >= merge.cut) : 0;
      merge.spare_integers()[p] = static_cast<int>(
          matters && p > 0 && are_close(key - merge.key()[before], merge.z()[merge.column()[before]], z));
    });
  }

  /// One thread walks each run of marked poles. A rotation only widens the gaps around it, so runs are independent, and
  /// all gaps that remain exceed twice the tolerance.
  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static void rotate_close_poles(const AnyCrew& crew, const Merge<Scalar>& merge,
                                                             Scalar unit) {
    const int* const is_marked = merge.spare_integers();
    share_out(crew, merge.size, [&](int first) {
      if (is_marked[first] != 0) return;
      for (int p = first + 1; p < merge.size && is_marked[p] != 0; ++p) rotate_if_close(merge, p, unit);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void rotate_if_close(const Merge<Scalar>& merge, int p, Scalar unit) {
    const Scalar gap = merge.key()[p] - merge.key()[p - 1], a = merge.sorted_z()[p - 1], b = merge.sorted_z()[p];
    if (!are_close(gap, a, b)) return;
    const Scalar length = sqrt(fma(a, a, b * b)), c = b / length, s = a / length, shift = gap * s * s;
    const int dropped = merge.column()[p - 1], kept = merge.column()[p];
    merge.cosine()[p] = c;
    merge.sine()[p] = s;
    merge.sorted_z()[p] = length;
    merge.key()[p] -= shift;
    merge.value()[dropped] = (merge.key()[p - 1] + shift) * unit;
    merge.halves()[p] |= merge.halves()[p - 1];
    merge.halves()[p - 1] = deflated;
    rotate(c, s, merge.ends()[dropped].first, merge.ends()[kept].first);
    rotate(c, s, merge.ends()[dropped].last, merge.ends()[kept].last);
  }

  template <class AnyCrew>
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t list_kept_poles(const AnyCrew& crew, const Merge<Scalar>& merge,
                                                                   Scalar strength) {
    const auto amount = [&](int p) { return std::uint64_t{1} << merge.halves()[p] * count_bits >> count_bits; };
    return running_sums(crew, merge.size, amount, [&](int p, std::uint64_t before, std::uint64_t total) {
      const int halves = merge.halves()[p], column = merge.column()[p], k = sum(before);
      if (halves == deflated) return;
      const int term = count(before, halves) + (halves == upper ? 0 : count(total, upper)) +
                       (halves == lower ? count(total, both) : 0);
      merge.poles()[k] = {merge.key()[p], strength * merge.sorted_z()[p] * merge.sorted_z()[p]};
      merge.kept_ends()[k] = merge.ends()[column];
      merge.place()[k] = p;
      merge.kept_column()[k] = column;
      merge.term()[k] = term;
      merge.term_pole()[term] = k;
    });
  }
};

}  // namespace idem::detail::eigen
