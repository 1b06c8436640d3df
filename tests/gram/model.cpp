#include "gram/model.hpp"

#include <cmath>

namespace idem::test {

Model::Model(std::uint64_t seed, int channel_count, int row_count, std::vector<Block> block_list)
    : channels(channel_count), rows(row_count), blocks(std::move(block_list)) {
  Random random(seed);
  const auto draw = [&] { return double{static_cast<float>(random.uniform())}; };
  for (const Block& block : blocks) columns += block.width;
  for (int line = 0; line < channels * rows; ++line) {
    for (const Block& block : blocks) {
      for (int j = 0; j < block.width; ++j) design.push_back((block.channels >> line / rows & 1) != 0 ? draw() : 0);
    }
  }
  for (int entry = 0; entry < rows * packed(); ++entry) weights.push_back(draw());
}

double Model::error(bool weighted, const Values& actual, int first_row, int first_column, int width) const {
  double worst = 0;
  // Large matrices are sampled; the stride is prime, so it visits every row and column.
  const int stride = actual.size() > 2000 ? 13 : 1;
  for (int entry = 0; entry < std::ssize(actual); entry += stride) {
    const int i = first_row + entry / width, j = first_column + entry % width;
    long double sum = 0, magnitude = 0;
    const auto add = [&](long double weight, int row, int c, int d) {
      const long double term = weight * x(c, row, i) * x(d, row, j);
      sum += term;
      magnitude += std::abs(term);
    };
    for (int row = 0, place = 0; row < rows; ++row) {
      for (int c = 0; c < channels; ++c) {
        add(weighted ? weights[place] : 1, row, c, c);
        for (int d = c + 1; weighted && d < channels; ++d) {
          add(weights[place + d - c], row, c, d);
          add(weights[place + d - c], row, d, c);
        }
        place += channels - c;
      }
    }
    if (!std::isfinite(actual[entry])) return HUGE_VAL;
    if (actual[entry] != sum) worst = std::max(worst, static_cast<double>(std::abs(actual[entry] - sum) / magnitude));
  }
  return worst;
}

}  // namespace idem::test
