// Regions have arbitrary shapes, so their sums are made order-free: each entry becomes three integer digits on one
// common scale, and integers may be added atomically.
#include "sparse/null_space.hpp"

#include <idem/detail/exponent.hpp>
#include "ranks/ghosted_array.hpp"

namespace idem::detail {

inline constexpr int mean_digits = 3;
/// A region's total holds its digits and then its number of entries.
inline constexpr int total_words = mean_digits + 1;
/// Few regions get several totals each, so that atomics rarely meet.
inline constexpr std::int64_t least_totals = 256;

struct RegionTotals {
  std::int64_t* words;
  std::int64_t regions, copies;
  double scale;

  KOKKOS_INLINE_FUNCTION std::int64_t* of(std::int64_t region, std::int64_t copy = 0) const {
    return words + (region * copies + copy) * total_words;
  }

  KOKKOS_INLINE_FUNCTION double mean(int region) const {
    const std::int64_t* const total = of(region);
    double sum = 0;
    for (int k = mean_digits - 1; k >= 0; --k) sum = (sum + static_cast<double>(total[k])) * 0x1p-30;
    return sum / static_cast<double>(total[mean_digits]) / scale;
  }
};

template <class Scalar, class Exec>
RegionTotals add_up(const Exec& exec, const Array<int, Exec>& region, std::int64_t regions, std::int64_t* words,
                    const Scalar* v, double bound) {
  const RegionTotals totals{words, regions, max<std::int64_t>(least_totals / max<std::int64_t>(regions, 1), 1),
                            bound > 0 ? normalising_scale(bound) / 2 : 1};
  sweep_elements(
      "idem::NullSpace::clear", exec, regions * totals.copies * total_words,
      KOKKOS_LAMBDA(std::int64_t k) { words[k] = 0; });
  const auto size = static_cast<std::int64_t>(region.size());
  const std::int64_t stride = runs_on_host<Exec> ? 1 : strip_lanes;
  const std::int64_t span = stride * (runs_on_host<Exec> ? 1024 : 32);
  for_each_index(
      "idem::NullSpace::add", exec, divide_up(size, span) * stride, KOKKOS_LAMBDA(std::int64_t task) {
        std::int64_t run[total_words] = {};
        int current = Forest::ground;
        const std::int64_t last = min((task / stride + 1) * span, size);
        for (std::int64_t i = task / stride * span + task % stride; current != Forest::ground || i < last;
             i += stride) {
          const int next = i < last ? region(i) : Forest::ground;
          if (next == Forest::ground && i < last) continue;
          for (int k = 0; k < total_words && next != current && current != Forest::ground; ++k) {
            Kokkos::atomic_add(totals.of(current, task % totals.copies) + k, run[k]);
            run[k] = 0;
          }
          current = next;
          if (i >= last) break;
          double rest = totals.scale * v[i];
          for (int k = 0; k < mean_digits; ++k) {
            const auto digit = static_cast<std::int64_t>(rest * 0x1p30);
            rest = rest * 0x1p30 - static_cast<double>(digit);
            run[k] += digit;
          }
          ++run[mean_digits];
        }
      });
  sweep_elements(
      "idem::NullSpace::gather", exec, regions * total_words, KOKKOS_LAMBDA(std::int64_t k) {
        std::int64_t sum = 0;
        for (std::int64_t copy = 0; copy < totals.copies; ++copy)
          sum += totals.of(k / total_words, copy)[k % total_words];
        totals.of(k / total_words)[k % total_words] = sum;
      });
  return totals;
}

template <class Exec>
std::int64_t label_regions(const Exec& exec, int* region, std::int64_t size) {
  const char* const label = "idem::NullSpace::label";
  std::int64_t roots = 0;
  Kokkos::parallel_reduce(
      label, IndexRange<Exec>(exec, 0, size),
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t& count) { count += region[i] == i ? 1 : 0; }, roots);
  if (roots == 0) return 0;
  // While the numbers spread, they are held below ground, where they cannot be taken for a parent.
  lay_out(
      label, exec, size, KOKKOS_LAMBDA(std::int64_t i) { return region[i] == i ? 1 : 0; },
      KOKKOS_LAMBDA(std::int64_t i, std::int64_t number) {
        if (region[i] == i) region[i] = static_cast<int>(-2 - number);
      });
  for_each_index(
      label, exec, size, KOKKOS_LAMBDA(std::int64_t i) {
        volatile int* const parent = region;
        int above = parent[i];
        while (above >= 0) above = parent[above];
        parent[i] = above;
      });
  sweep_elements(label, exec, size, KOKKOS_LAMBDA(std::int64_t i) { region[i] = -2 - region[i]; });
  return roots;
}

/// The regions of the nodes and their ghosts, numbered through all ranks.
template <class Exec>
GhostedArray<std::int64_t, Exec> share_regions(const Exec& exec, const Halo<Exec>& halo, const Array<int, Exec>& region,
                                               std::int64_t first) {
  GhostedArray<std::int64_t, Exec> regions;
  regions.make_room(exec, "idem::NullSpace::regions", halo.numbering());
  std::int64_t* const numbers = regions.data();
  for_each_index(
      "idem::NullSpace::share", exec, region.size(),
      KOKKOS_LAMBDA(std::int64_t i) { numbers[i] = region(i) == Forest::ground ? -1 : first + region(i); });
  halo.share(exec, numbers);
  return regions;
}

template <class Exec>
void renumber_regions(const Exec& exec, const Array<int, Exec>& region, const Array<int, Exec>& numbers) {
  for_each_index(
      "idem::NullSpace::renumber", exec, region.size(), KOKKOS_LAMBDA(std::int64_t i) {
        if (region(i) != Forest::ground) region(i) = numbers(region(i));
      });
  fence(exec, "idem::NullSpace::renumber");
}

template <class Scalar, class Exec>
NullSpace<Scalar, Exec>::NullSpace(const Exec& exec, std::int64_t size, Ranks ranks)
    : region_(allocate<Array<int, Exec>>(exec, "idem::NullSpace::region", size)),
      totals_(allocate<Array<std::int64_t, Exec>>(exec, "idem::NullSpace::totals",
                                                  max(least_totals, size / 256) * total_words)),
      ranks_(std::move(ranks)) {}

template <class Scalar, class Exec>
void NullSpace<Scalar, Exec>::number_regions(const Exec& exec) {
  regions_ = label_regions(exec, region_.data(), static_cast<std::int64_t>(region_.size()));
  reserve(exec, totals_, "idem::NullSpace::totals", regions_ * total_words);
  shared_regions_ = 0;
  is_empty_ = regions_ == 0;
}

template <class Scalar, class Exec>
void NullSpace<Scalar, Exec>::join_ranks(const Exec& exec, const Halo<Exec>& halo, const ListPairs& list_pairs) {
  const std::vector<std::int64_t> starts = starts_of(ranks_, regions_);
  if (starts.back() == 0) return;
  // Without a region here, the forest was left as it grew.
  if (regions_ == 0) fill("idem::NullSpace::label", exec, region_.data(), region_.size(), +Forest::ground);
  const Range own{starts[ranks_.rank()], starts[ranks_.rank() + 1]};
  const MergedRegions merged =
      merge_regions(ranks_, own, list_pairs(share_regions(exec, halo, region_, own.first).data()));
  renumber_regions(exec, region_, copy_of(exec, "idem::NullSpace::numbers", merged.numbers));
  regions_ = merged.count;
  shared_regions_ = merged.shared;
  reserve(exec, totals_, "idem::NullSpace::totals", regions_ * total_words);
  is_empty_ = !on_any(ranks_, regions_ > 0);
}

template <class Scalar, class Exec>
RegionTotals NullSpace<Scalar, Exec>::totals_of(const Exec& exec, const Scalar* v, double bound) const {
  const RegionTotals totals = add_up(exec, region_, regions_, totals_.data(), v, bound);
  if (shared_regions_ == 0) return totals;
  // Ranks differ in their number of copies, so only the first of each region travels.
  const std::int64_t stride = totals.copies * total_words;
  std::vector<std::int64_t> all(shared_regions_ * stride), shared(shared_regions_ * total_words);
  copy_to_host(exec, all.data(), totals.words, all.size());
  const auto first_copy = [&](std::size_t k) -> std::int64_t& {
    return all[k / total_words * stride + k % total_words];
  };
  for (std::size_t k = 0; k < shared.size(); ++k) shared[k] = first_copy(k);
  add_across(ranks_, shared);
  for (std::size_t k = 0; k < shared.size(); ++k) first_copy(k) = shared[k];
  copy_to_device(exec, totals.words, all.data(), all.size());
  return totals;
}

template <class Scalar, class Exec>
void NullSpace<Scalar, Exec>::remove_means(const Exec& exec, Scalar* v, double bound) const {
  const RegionTotals totals = totals_of(exec, v, bound);
  const int* const region = region_.data();
  sweep_elements(
      "idem::NullSpace::remove", exec, static_cast<std::int64_t>(region_.size()), KOKKOS_LAMBDA(std::int64_t i) {
        if (region[i] != Forest::ground) v[i] = static_cast<Scalar>(v[i] - totals.mean(region[i]));
      });
}

template <class Scalar, class Exec>
void NullSpace<Scalar, Exec>::means(const Exec& exec, const Scalar* v, double bound, Scalar* out) const {
  const RegionTotals totals = totals_of(exec, v, bound);
  const int* const region = region_.data();
  sweep_elements(
      "idem::NullSpace::means", exec, static_cast<std::int64_t>(region_.size()), KOKKOS_LAMBDA(std::int64_t i) {
        out[i] = region[i] == Forest::ground ? 0 : static_cast<Scalar>(totals.mean(region[i]));
      });
}

IDEM_INSTANTIATE(class NullSpace)

}  // namespace idem::detail
