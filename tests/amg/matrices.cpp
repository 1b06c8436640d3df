#include "amg/matrices.hpp"

#include <numeric>
#include <random>

namespace idem::test {
namespace {

using Offset = std::array<int, 3>;

/// `entry(node, offset, i, j)` couples component i of a node to component j of its neighbour. Zeros are not stored.
template <class Entry>
io::SparseMatrix stencil_matrix(int n, int block, const Entry& entry) {
  const std::int64_t rows = std::int64_t{block} * n * n * n;
  io::SparseMatrix a{rows, rows, {0}, {}, {}};
  for (int row = 0; row < rows; ++row) {
    const Offset node{row / block % n, row / block / n % n, row / block / n / n};
    for (int place = 0; place < 27; ++place) {
      const Offset offset{place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
      bool is_inside = true;
      for (int axis = 0; axis < 3; ++axis)
        is_inside = is_inside && node[axis] + offset[axis] >= 0 && node[axis] + offset[axis] < n;
      for (int j = 0; is_inside && j < block; ++j) {
        const double value = entry(node, offset, row % block, j);
        if (value == 0) continue;
        a.indices.push_back((row / block + offset[0] + n * (offset[1] + n * offset[2])) * block + j);
        a.values.push_back(value);
      }
    }
    a.offsets.push_back(std::ssize(a.values));
  }
  return a;
}

/// Along one axis, six times the integral of the hat functions at `node` and `node + offset`, or of their slopes.
double hat_integral(int n, int node, int offset, bool first_slope, bool second_slope) {
  const int left = node > 0 ? 1 : 0, right = node < n - 1 ? 1 : 0;
  if (first_slope && second_slope) return offset == 0 ? 6 * (left + right) : -6;
  if (!first_slope && !second_slope) return offset == 0 ? 2 * (left + right) : 1;
  return offset == 0 ? 3 * (left - right) : (second_slope ? 3 : -3) * offset;
}

}  // namespace

io::SparseMatrix anisotropic_matrix(int n, std::array<double, 3> weights) {
  return stencil_matrix(n, 1, [&](Offset, Offset offset, int, int) {
    const int distance = std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]);
    if (distance == 0) return 2 * (weights[0] + weights[1] + weights[2]);
    return distance == 1 ? -weights[std::abs(offset[1] + 2 * offset[2])] : 0;
  });
}

io::SparseMatrix twenty_seven_point_matrix(int n) {
  return stencil_matrix(n, 1, [](Offset, Offset offset, int, int) { return offset == Offset{} ? 26 : -1; });
}

ElasticBody elastic_cube(int n, bool floats) {
  ElasticBody body;
  body.stiffness = stencil_matrix(n, 3, [&](Offset node, Offset offset, int i, int j) {
    if (!floats && (node[0] == 0 || node[0] + offset[0] == 0)) return offset == Offset{} && i == j ? 1.0 : 0.0;
    const auto slopes = [&](int first_axis, int second_axis) {
      double product = 1;
      for (int axis = 0; axis < 3; ++axis)
        product *= hat_integral(n, node[axis], offset[axis], axis == first_axis, axis == second_axis);
      return product;
    };
    constexpr double lambda = 3, mu = 2;
    return lambda * slopes(i, j) + mu * slopes(j, i) + (i == j ? mu * (slopes(0, 0) + slopes(1, 1) + slopes(2, 2)) : 0);
  });
  for (int row = 0; row < body.stiffness.rows; ++row) {
    const Offset node{row / 3 % n, row / 3 / n % n, row / 3 / n / n};
    const int i = row % 3;
    std::array<double, 6> motions{};
    motions[i] = 1;
    motions[3 + (i + 1) % 3] = node[(i + 2) % 3];
    motions[3 + (i + 2) % 3] = -node[(i + 1) % 3];
    body.motions.insert(body.motions.end(), motions.begin(), motions.end());
  }
  return body;
}

std::vector<int> shuffled(std::int64_t count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::mt19937_64 engine;
  for (std::int64_t i = 1; i < count; ++i) std::swap(order[i], order[engine() % (i + 1)]);
  return order;
}

io::SparseMatrix renumbered(const io::SparseMatrix& a, const std::vector<int>& order) {
  std::vector<int> place(order.size());
  for (int i = 0; i < a.rows; ++i) place[order[i]] = i;
  io::SparseMatrix result{a.rows, a.rows, {0}, {}, {}};
  for (const int row : order) {
    for (std::int64_t k = a.offsets[row]; k < a.offsets[row + 1]; ++k) {
      result.indices.push_back(place[a.indices[k]]);
      result.values.push_back(a.values[k]);
    }
    result.offsets.push_back(std::ssize(result.values));
  }
  return result;
}

}  // namespace idem::test
