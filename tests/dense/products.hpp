// Random products, and the scalar chains that every form must match.
#pragma once

#include "dense/product.hpp"
#include "support/spaces.hpp"

namespace idem::test {

/// Scales each k by a power of two, which is exact.
struct ScaleByDepth {
  template <class Scalar>
  KOKKOS_INLINE_FUNCTION Scalar operator()(std::int64_t index, std::int64_t k, Scalar value) const {
    return value * static_cast<Scalar>(1 << (index + k) % 3);
  }
};

template <class Scalar, class Exec>
struct RandomProducts {
  using Product = detail::Product<Scalar, detail::StoreTo<Scalar>, detail::Unchanged, ScaleByDepth>;

  /// Item number i loses i rows and i values of k.
  struct Describe {
    Product first;
    KOKKOS_INLINE_FUNCTION Product operator()(std::int64_t item) const {
      Product product = first;
      product.rows = detail::max(0, first.rows - static_cast<int>(item));
      product.depth = detail::max(0, first.depth - static_cast<int>(item));
      product.consume.data += item * first.rows * first.columns;
      return product;
    }
  };

  /// The two lowest bits of `layout` transpose the operands, and the next one misaligns them.
  RandomProducts(int rows, int columns, int depth, int layout, int item_count = 1)
      : items(item_count),
        values(random_values((rows + columns) * depth + 1)),
        inputs(upload<Scalar>(Exec(), values)),
        outputs(upload<Scalar>(Exec(), Values(std::size_t{1} * items * rows * columns, -7))) {
    const Scalar* const left = inputs.data() + layout / 4;
    const bool left_by_rows = (layout & 1) != 0, right_by_rows = (layout & 2) != 0;
    describe.first = Product{rows,
                             columns,
                             depth,
                             {left, left_by_rows ? depth : 1, left_by_rows ? 1 : rows},
                             {left + rows * depth, right_by_rows ? depth : 1, right_by_rows ? 1 : columns},
                             {outputs.data(), 1, rows}};
  }

  void expect_chains() const {
    std::vector<Scalar> expected(outputs.size(), -7);
    const auto at = [&](const auto& operand, int index, int k) {
      return operand.hooked(index, k, static_cast<Scalar>(values[operand.address(index, k) - inputs.data()]));
    };
    for (int item = 0; item < items; ++item) {
      const Product product = describe(item);
      for (int entry = 0; entry < product.rows * product.columns; ++entry) {
        const int i = entry % product.rows, j = entry / product.rows;
        Scalar sum = 0;
        for (int k = 0; k < product.depth; ++k) sum = std::fma(at(product.left, i, k), at(product.right, j, k), sum);
        expected[product.consume.data - outputs.data() + j * describe.first.rows + i] = sum;
      }
    }
    EXPECT_TRUE(download(Exec(), outputs) == expected)
        << describe.first.rows << " by " << describe.first.columns << " by " << describe.first.depth;
  }

  static Values random_values(int count) { return Random(count).uniforms(count); }

  int items;
  Values values;
  detail::Array<Scalar, Exec> inputs, outputs;
  Describe describe{};
};

/// Each team multiplies one whole item.
template <class Shape, bool Plain, class Describe>
struct MultiplyInTeam {
  static constexpr int most_warps = Shape::warps, resident_teams = 1;
  Describe describe;
  int buffers;

  template <class Team>
  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    detail::multiply_in<Shape, Plain>(team, buffers, describe(team.index));
  }
};

/// `launch(league, kernel)` runs teams of warps.
template <class Scalar, class Exec, class Shape, bool Plain, class Launch>
void expect_chains_in_teams(const Launch& launch) {
  for (int layout = 0; layout < 8; ++layout) {
    const RandomProducts<Scalar, Exec> products(Shape::rows + 2, 22, 3 * Shape::depth + 6, layout, 2);
    const int buffers = 2 + layout % 2;
    launch(detail::League{2, Shape::warps, buffers * detail::DeviceProduct<Scalar, Shape>::buffer_bytes},
           MultiplyInTeam<Shape, Plain, decltype(products.describe)>{products.describe, buffers});
    products.expect_chains();
  }
}

}  // namespace idem::test
