#include "kronecker/class_order.hpp"

#include <idem/detail/error.hpp>

#include <algorithm>
#include <numeric>

namespace idem::detail::kronecker {
namespace {

constexpr double roundoff = 0x1p-53;

Extended<> inverse_centraliser(Beads rho) {
  Extended<> z{1, 0}, rest{1, 0};
  for (const int factor : centraliser_factors(rho)) z = product(z, {static_cast<double>(factor), 0});
  const double estimate = 1 / z.high;
  rest.add_product(-estimate, z);
  return Extended<>{estimate, (rest.high + rest.low) * estimate}.balanced();
}

}  // namespace

// No term of class ρ exceeds T = largest³/z. Its operands take six roundings, counted as eight to cover second-order
// terms and this computation's own; the chain then rounds a partial sum that is at most the T so far.
ClassOrder::ClassOrder(const std::vector<Beads>& shapes, const std::vector<double>& largest, double budget) {
  std::vector<Extended<>> inverses(shapes.size());
  std::ranges::transform(shapes, inverses.begin(), inverse_centraliser);
  const auto bound = [&](int rho) { return largest[rho] * largest[rho] * largest[rho] * inverses[rho].high; };
  std::vector<int> ascending(shapes.size()), parts[4];
  std::iota(ascending.begin(), ascending.end(), 0);
  std::ranges::stable_sort(ascending, [&](int a, int b) { return bound(a) < bound(b); });
  const int n = largest_part(shapes.front());
  double sums[2] = {}, errors[2] = {};
  for (const int rho : ascending) {
    const int parity = (n - std::popcount(shapes[rho])) % 2;
    sums[parity] += bound(rho);
    errors[parity] += 1.001 * roundoff * (8 * bound(rho) + sums[parity]);
    parts[parity + (errors[parity] > budget ? 2 : 0)].push_back(rho);
  }
  const double steps = static_cast<double>(parts[2].size() + parts[3].size()) + 4 * n;
  if (4 * steps * steps * roundoff * roundoff * (sums[0] + sums[1]) > 0.01)
    throw std::invalid_argument("idem::KroneckerCensus: rounding_budget leaves too many classes to extended precision");

  for (int part = 0; part < 4; ++part) {
    if (part < 2 && parts[part].size() % 2 == 1) parts[part].push_back(-1);
    for (const int rho : parts[part]) {
      classes.push_back(rho);
      weights.push_back(rho < 0 ? Extended<>{} : inverses[rho]);
    }
    starts[part + 1] = static_cast<int>(classes.size());
  }
}

}  // namespace idem::detail::kronecker
