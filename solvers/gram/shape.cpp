#include "gram/shape.hpp"

namespace idem::detail::gram {
namespace {

constexpr const char* who = "idem::GramAssembler: ";

std::string name_of(const Shape& shape, std::size_t block) {
  return shape.has_response && block + 1 == shape.blocks.size() ? "the response" : concatenate("block ", block);
}

template <class Scalar>
void measure_block(Shape& shape, std::size_t index, const DesignBlock<Scalar>& block) {
  const auto check = [&](bool condition, const auto&... cause) {
    if (!condition) require(false, who, name_of(shape, index), cause...);
  };
  check(std::ssize(block) == shape.channels, " has ", block.size(), " channels, but block 0 has ", shape.channels);
  BlockShape& measured = shape.blocks[index];
  for (int c = 0; c < shape.channels; ++c) {
    if (!block[c].is_given) continue;
    if (measured.channels == 0) measured.width = block[c].columns;
    if (shape.rows < 0) shape.rows = block[c].rows;
    check(block[c].columns == measured.width, " has ", block[c].columns, " columns in channel ", c, ", but ",
          measured.width, " in an earlier one");
    check(block[c].rows == shape.rows, " has ", block[c].rows, " rows in channel ", c, ", but the first matrix has ",
          shape.rows);
    measured.channels |= 1U << c;
  }
  check(measured.channels != 0, " is absent in every channel, so its width is unknown");
}

}  // namespace

std::int64_t Shape::columns() const {
  std::int64_t total = 0;
  for (int block = 0; block < design_blocks(); ++block) total += blocks[block].width;
  return total;
}

void Shape::check_same(const Shape& expected) const {
  const char* const but = ", but the assembler was built for ";
  require(channels == expected.channels, who, "the design has ", channels, " channels", but, expected.channels);
  require(design_blocks() == expected.design_blocks(), who, "the design has ", design_blocks(), " blocks", but,
          expected.design_blocks());
  require(has_response == expected.has_response, who, "the design has ", has_response ? "a" : "no", " response", but,
          has_response ? "none" : "one");
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    if (blocks[block] == expected.blocks[block]) continue;
    require(blocks[block].width == expected.blocks[block].width, who, name_of(*this, block), " has ",
            blocks[block].width, " columns", but, expected.blocks[block].width);
    require(false, who, name_of(*this, block), " is absent in other channels than when the assembler was built");
  }
}

void Shape::check_pair(const std::array<int, 2>& pair) const {
  for (const int block : pair) {
    require(0 <= block && block < design_blocks(), who, "the pair names block ", block,
            ", but the design has blocks 0 to ", design_blocks() - 1);
  }
}

template <class Scalar>
Shape shape_of(const std::vector<DesignBlock<Scalar>>& blocks, const DesignBlock<Scalar>& response) {
  require(!blocks.empty(), who, "the design has no blocks");
  const std::size_t channels = blocks.front().size();
  require(1 <= channels && channels <= most_channels, who, "a design has 1 to ", most_channels,
          " channels, but this has ", channels);
  Shape shape{static_cast<int>(channels), {}, !response.empty(), -1};
  shape.blocks.resize(blocks.size() + (shape.has_response ? 1 : 0));
  for (std::size_t block = 0; block < shape.blocks.size(); ++block)
    measure_block(shape, block, block < blocks.size() ? blocks[block] : response);
  require(shape.columns() + shape.responses() <= most_columns, who, "a design has at most ", most_columns,
          " columns, its response included, but this has ", shape.columns() + shape.responses());
  return shape;
}

template Shape shape_of(const std::vector<DesignBlock<float>>&, const DesignBlock<float>&);
template Shape shape_of(const std::vector<DesignBlock<double>>&, const DesignBlock<double>&);

}  // namespace idem::detail::gram
