// The classes form a tree: a node is the parts above one, from the largest down, and ones fill it up. Removing rim
// hooks on the way down gives one character at every class; adding them on the way up sums a class function against all
// characters. Sums are taken modulo two primes whose product exceeds any coefficient, since g ≤ dim λ < √n! < 2¹²⁵.
#include <idem/detail/error.hpp>

#include "kronecker/shapes.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace idem::detail::kronecker {
namespace {

__extension__ using Unsigned = unsigned __int128;

struct Residues {
  static constexpr std::array<std::uint64_t, 2> primes{(1ULL << 63) - 25, (1ULL << 63) - 165};
  std::array<std::uint64_t, 2> of = {};

  template <class Operation>
  static Residues each(const Operation& operation) {
    return {{static_cast<std::uint64_t>(operation(0, primes[0])), static_cast<std::uint64_t>(operation(1, primes[1]))}};
  }
  static Residues from(Int128 value) {
    return each([&](int, std::uint64_t p) { return value < 0 ? p - 1 - (-value - 1) % p : value % p; });
  }
  Residues operator*(const Residues& b) const {
    return each([&](int k, std::uint64_t p) { return Unsigned{of[k]} * b.of[k] % p; });
  }
  void add(const Residues& b, bool negated = false) {
    *this = each([&](int k, std::uint64_t p) {
      const std::uint64_t sum = of[k] + (negated ? p - b.of[k] : b.of[k]);
      return sum >= p ? sum - p : sum;
    });
  }
  /// By Fermat's little theorem.
  Residues inverse() const {
    return each([&](int k, std::uint64_t p) {
      Unsigned power = 1;
      for (int bit = 62; bit >= 0; --bit) power = power * power % p * (((p - 2) >> bit & 1) != 0 ? of[k] : 1) % p;
      return power;
    });
  }
  Int128 value() const {
    static const Residues step = from(primes[0]).inverse();
    Residues gap = *this;
    gap.add(from(of[0]), true);
    return of[0] + Int128{primes[0]} * (gap * step).of[1];
  }
};

class ClassTree {
 public:
  explicit ClassTree(int n) : n_(n), shapes_(n), dimensions_{{1}} {
    for (int size = 1; size <= n; ++size) {
      auto& dimensions = dimensions_.emplace_back(shapes_[size].size());
      for (std::size_t i = 0; i < dimensions.size(); ++i)
        each_hook_removed(shapes_[size][i], 1,
                          [&](Beads shape, bool) { dimensions[i] += dimensions_[size - 1][shapes_.number(shape)]; });
    }
  }

  /// Π χ(ρ) / z_ρ for each class, in the tree's order.
  std::vector<Residues> weighted_product(const std::vector<Partition>& partitions) const {
    std::vector<Residues> inverses(n_ + 1), terms;
    for (int k = 1; k <= n_; ++k) inverses[k] = Residues::from(k).inverse();
    add_weights(terms, inverses, Residues::from(1), n_, n_, 0);
    for (const Partition& lambda : partitions) {
      std::vector<Unsigned> only(shapes_[n_].size());
      only[shapes_.number(beads_of(lambda))] = 1;
      Residues* next = terms.data();
      multiply_by_character(next, only, n_, n_);
    }
    return terms;
  }

  /// Σ term·χ^κ over this node's subtree, for each shape κ of the `size` that is left.
  std::vector<Residues> against_all(const Residues*& term, int size, int largest) const {
    std::vector<Residues> sums;
    sums.reserve(shapes_[size].size());
    for (const Unsigned dimension : dimensions_[size])
      sums.push_back(*term * Residues::from(static_cast<Int128>(dimension)));
    ++term;
    for (int r = std::min(size, largest); r > 1; --r) {
      const std::vector<Residues> below = against_all(term, size - r, r);
      for (std::size_t i = 0; i < below.size(); ++i)
        each_hook_added(shapes_[size - r][i], r,
                        [&](Beads shape, bool is_negative) { sums[shapes_.number(shape)].add(below[i], is_negative); });
    }
    return sums;
  }

 private:
  static void add_weights(std::vector<Residues>& terms, const std::vector<Residues>& inverses, Residues so_far,
                          int size, int largest, int repeats) {
    terms.push_back(std::accumulate(inverses.begin() + 1, inverses.begin() + 1 + size, so_far, std::multiplies{}));
    for (int r = std::min(size, largest); r > 1; --r) {
      const int count = r == largest ? repeats + 1 : 1;
      add_weights(terms, inverses, so_far * inverses[r * count], size - r, r, count);
    }
  }

  /// `ways` counts, with signs, how each shape is reached. It may wrap around, because the characters do not.
  void multiply_by_character(Residues*& term, const std::vector<Unsigned>& ways, int size, int largest) const {
    const Unsigned character = std::inner_product(ways.begin(), ways.end(), dimensions_[size].begin(), Unsigned{0});
    *term = *term * Residues::from(static_cast<Int128>(character));
    ++term;
    for (int r = std::min(size, largest); r > 1; --r) {
      std::vector<Unsigned> below(shapes_[size - r].size());
      for (std::size_t i = 0; i < ways.size(); ++i) {
        if (ways[i] == 0) continue;
        each_hook_removed(shapes_[size][i], r, [&](Beads shape, bool is_negative) {
          below[shapes_.number(shape)] += is_negative ? -ways[i] : ways[i];
        });
      }
      multiply_by_character(term, below, size - r, r);
    }
  }

  int n_;
  Shapes shapes_;
  std::vector<std::vector<Unsigned>> dimensions_;
};

int checked_size(const std::vector<Partition>& partitions) {
  const std::array names{"lambda", "mu", "nu"};
  const auto size = [&](std::size_t k) {
    return std::accumulate(partitions[k].begin(), partitions[k].end(), std::int64_t{0});
  };
  for (std::size_t k = 0; k < partitions.size(); ++k) {
    const Partition& parts = partitions[k];
    require(std::ranges::is_sorted(parts, std::greater()) && !parts.empty() && parts.back() > 0, names[k], " is (",
            to_string(parts), "), but a partition's parts are positive and do not rise");
    require(size(k) == size(0), "the parts of lambda add up to ", size(0), ", but those of ", names[k], " to ",
            size(k));
  }
  check_order("a Kronecker coefficient", size(0), largest_kronecker_query);
  return static_cast<int>(size(0));
}

}  // namespace
}  // namespace idem::detail::kronecker

namespace idem {

namespace kronecker = detail::kronecker;

std::string to_string(Int128 value) {
  std::string digits;
  for (Int128 rest = value; rest != 0 || digits.empty(); rest /= 10)
    digits += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
  if (value < 0) digits += '-';
  return {digits.rbegin(), digits.rend()};
}

std::string to_string(const Partition& partition) {
  std::string text;
  for (const int part : partition) text.append(text.empty() ? "" : ",").append(std::to_string(part));
  return text;
}

std::vector<Partition> partitions_of(int n) {
  kronecker::check_order("idem::partitions_of", n, largest_kronecker_query);
  const std::vector<kronecker::Beads> shapes = kronecker::shapes_of(n);
  std::vector<Partition> partitions(shapes.size());
  std::ranges::transform(shapes, partitions.begin(), kronecker::partition_of);
  return partitions;
}

Int128 kronecker_coefficient(const Partition& lambda, const Partition& mu, const Partition& nu) {
  kronecker::Residues sum;
  for (const auto& term :
       kronecker::ClassTree(kronecker::checked_size({lambda, mu, nu})).weighted_product({lambda, mu, nu}))
    sum.add(term);
  return sum.value();
}

std::vector<Int128> kronecker_decomposition(const Partition& lambda, const Partition& mu) {
  const int n = kronecker::checked_size({lambda, mu});
  const kronecker::ClassTree tree(n);
  const std::vector<kronecker::Residues> terms = tree.weighted_product({lambda, mu});
  const kronecker::Residues* next = terms.data();
  std::vector<Int128> coefficients;
  for (const auto& sum : tree.against_all(next, n, n)) coefficients.push_back(sum.value());
  return coefficients;
}

}  // namespace idem
