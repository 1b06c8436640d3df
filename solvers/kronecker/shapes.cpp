#include "kronecker/shapes.hpp"

#include <idem/detail/error.hpp>

#include <algorithm>

namespace idem::detail::kronecker {
namespace {

/// `path` is the rim so far, from its top: a one for each row, and a zero for each column that it has passed.
void extend(std::vector<Beads>& shapes, Beads path, int previous, int left) {
  if (left == 0) shapes.push_back(path << previous);
  for (int part = std::min(previous, left); part > 0; --part)
    extend(shapes, path << (previous - part + 1) | 1, part, left - part);
}

}  // namespace

Beads beads_of(const Partition& partition) {
  Beads beads = 0;
  for (std::size_t i = 0; i < partition.size(); ++i) beads |= Beads{1} << (partition[i] + partition.size() - 1 - i);
  return beads;
}

Partition partition_of(Beads beads) {
  Partition partition;
  for (; beads != 0; beads = without_largest_part(beads)) partition.push_back(largest_part(beads));
  return partition;
}

Beads conjugate(Beads beads) {
  Beads mirrored = 0;
  for (; beads != 0; beads >>= 1) mirrored = mirrored << 1 | (~beads & 1);
  return mirrored;
}

std::vector<Beads> shapes_of(int n) {
  std::vector<Beads> shapes;
  extend(shapes, 0, n, n);
  return shapes;
}

std::vector<int> centraliser_factors(Beads rho) {
  std::vector<int> factors;
  int previous = 0, repeats = 0;
  for (const int part : partition_of(rho)) {
    repeats = part == previous ? repeats + 1 : 1;
    previous = part;
    factors.push_back(part * repeats);
  }
  return factors;
}

double count_partitions(int n, int largest) {
  std::vector<double> counts(n + 1);
  counts[0] = 1;
  for (int part = 1; part <= largest; ++part) {
    for (int size = part; size <= n; ++size) counts[size] += counts[size - part];
  }
  return counts[n];
}

void check_order(const char* what, std::int64_t n, int limit) {
  require(1 <= n && n <= limit, what, ": n is ", n, ", but must be from 1 to ", limit);
}

Shapes::Shapes(int n) {
  numbers_.reserve(static_cast<std::size_t>(8 * count_partitions(n, n)));
  for (int size = 0; size <= n; ++size) {
    int number = 0;
    for (const Beads shape : by_size_.emplace_back(shapes_of(size))) numbers_.emplace(shape, number++);
  }
}

}  // namespace idem::detail::kronecker
