// What a Design looks like apart from its numbers, and the checks on it.
#pragma once

#include <idem/gram_assembler.hpp>

#include "gram/plan.hpp"

namespace idem::detail::gram {

inline constexpr std::int64_t most_columns = 65535;

struct Shape {
  int channels = 0;
  /// The response, if there is one, comes last.
  std::vector<BlockShape> blocks;
  bool has_response = false;
  std::int64_t rows = 0;

  int design_blocks() const { return static_cast<int>(blocks.size()) - (has_response ? 1 : 0); }
  std::int64_t responses() const { return has_response ? blocks.back().width : 0; }
  /// Without the response.
  std::int64_t columns() const;

  /// Throws unless only the rows differ.
  void check_same(const Shape& expected) const;
  void check_pair(const std::array<int, 2>& pair) const;
};

/// Throws if the blocks do not fit together.
template <class Scalar>
Shape shape_of(const std::vector<DesignBlock<Scalar>>& blocks, const DesignBlock<Scalar>& response);

}  // namespace idem::detail::gram
