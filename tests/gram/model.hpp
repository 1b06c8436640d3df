// A model on the host, and its Gram matrices straight from the definition.
#pragma once

#include "support/support.hpp"

namespace idem::test {

struct Block {
  int width;
  /// A bit for each channel that is present.
  unsigned channels = 0xFF;
};

struct Model {
  /// Uniform in [-1, 1), so the weights are indefinite. Every number is also a float.
  Model(std::uint64_t seed, int channel_count, int row_count, std::vector<Block> block_list);

  int channels, rows, columns = 0;
  std::vector<Block> blocks;
  /// By channel, row and column, with zeros where absent; and by row and packed entry.
  Values design, weights;

  int packed() const { return channels * (channels + 1) / 2; }
  double x(int c, int row, int column) const { return design[(std::size_t{1} * c * rows + row) * columns + column]; }

  /// The largest error in `actual`, a part of a Gram matrix stored by rows, in units of Σ|terms|.
  double error(bool weighted, const Values& actual, int first_row, int first_column, int width) const;
};

}  // namespace idem::test
