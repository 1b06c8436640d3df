// The pattern with sorted rows and no repeats, on the host for planning and in compact form for kernels.
#pragma once

#include <idem/detail/csr.hpp>

#include "core/algorithms.hpp"

#include <vector>

namespace idem::detail::spectrum {

struct HostPattern {
  std::int64_t rows, columns;
  std::vector<std::int64_t> offsets;
  std::vector<std::uint32_t> indices;

  std::int64_t length(std::int64_t row) const { return offsets[row + 1] - offsets[row]; }
};

void check_shape(std::int64_t rows, std::int64_t columns);

/// Validates a graph in host memory, and removes its disorder and repeats.
HostPattern canonical(std::int64_t rows, std::int64_t columns, std::int64_t entries, IndexArray offsets,
                      IndexArray indices);

/// `count` indices as the host can read them.
template <class Exec>
struct IndicesOnHost {
  std::vector<std::int64_t> copy;
  IndexArray array;

  IndicesOnHost(const Exec& exec, IndexArray indices, std::int64_t count) : array(indices) {
    fence(exec, "idem::PatternSpectrum::read");
    if (runs_on_host<Exec>) return;
    copy.resize(indices.wide ? count : divide_up(count, 2));
    copy_to_host(exec, reinterpret_cast<char*>(copy.data()), static_cast<const char*>(indices.data),
                 count * (indices.wide ? 8 : 4));
    array.data = copy.data();
  }
};

struct Pattern {
  std::int64_t rows, columns, entries;
  const std::int64_t* offsets;
  /// One of these two is used.
  const std::uint16_t* narrow;
  const std::uint32_t* wide;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t column(std::int64_t k) const {
    return wide == nullptr ? narrow[k] : wide[k];
  }
};

template <class Exec>
class StoredPattern {
 public:
  StoredPattern(const Exec& exec, const HostPattern& host) : offsets_(copy_of(exec, label, host.offsets)) {
    if (host.columns <= 1 << 16) {
      narrow_ = copy_of(exec, label, std::vector<std::uint16_t>(host.indices.begin(), host.indices.end()));
    } else {
      wide_ = copy_of(exec, label, host.indices);
    }
    pattern_ = Pattern{host.rows, host.columns, host.offsets.back(), offsets_.data(), narrow_.data(), wide_.data()};
  }

  const Pattern& operator*() const { return pattern_; }
  const Pattern* operator->() const { return &pattern_; }

 private:
  static constexpr const char* label = "idem::PatternSpectrum::pattern";

  Array<std::int64_t, Exec> offsets_;
  Array<std::uint16_t, Exec> narrow_;
  Array<std::uint32_t, Exec> wide_;
  Pattern pattern_{};
};

}  // namespace idem::detail::spectrum
