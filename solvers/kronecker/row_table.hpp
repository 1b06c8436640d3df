// Makes the RowTable. The smaller tables are freed once it stands.
#pragma once

#include "kronecker/characters.hpp"
#include "kronecker/class_order.hpp"
#include "kronecker/slab.hpp"

namespace idem::detail::kronecker {

struct FindLargest {
  Characters characters;
  RowTable table;
  double* largest;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t rho) const {
    double found = 0;
    for (int row = 0; row < table.rows; ++row)
      found = max(found, abs(extended_from(characters(rho, table.numbers[2 * row])).high));
    largest[rho] = found;
  }
};

struct FillRows {
  Characters characters;
  RowTable table;
  const int* classes;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int64_t row = index / table.classes, k = index % table.classes;
    const Extended<> value =
        classes[k] < 0 ? Extended<>{} : extended_from(characters(classes[k], table.numbers[2 * row]));
    if (k < table.heavy_even) {
      table.light_row(row)[k] = value.high;
    } else {
      table.heavy[(k - table.heavy_even) * table.rows + row] = value;
    }
  }
};

template <class Exec>
class OwnedRowTable {
 public:
  RowTable table = {};
  /// For each partition, twice its row, plus one if it is the conjugate of that row's.
  std::vector<int> places;

  OwnedRowTable(const Exec& exec, int n, double rounding_budget) {
    const char* const label = "idem::KroneckerCensus::table";
    const std::vector<Beads> shapes = shapes_of(n);
    numbers_ = copy_of(exec, label, number_rows(shapes));
    table.rows = static_cast<int>(numbers_.size() / 2);
    table.numbers = numbers_.data();
    // First, so that a table too large fails at once.
    light_ = allocate<Array<double, Exec>>(exec, label, table.rows * (shapes.size() + 2));

    const SmallerTables<Exec> smaller(exec, n);
    std::vector<double> largest(shapes.size());
    for_each_index(label, exec, std::ssize(shapes), FindLargest{smaller.characters(), table, light_.data()});
    copy_to_host(exec, largest.data(), light_.data(), largest.size());
    const ClassOrder order(shapes, largest, rounding_budget);

    weights_ = copy_of(exec, label, order.weights);
    heavy_ =
        allocate<Array<Extended<>, Exec>>(exec, label, std::int64_t{order.starts[4] - order.starts[2]} * table.rows);
    table = RowTable{table.rows,    order.starts[1], order.starts[2], order.starts[3], order.starts[4],
                     light_.data(), heavy_.data(),   weights_.data(), numbers_.data()};
    const Array<int, Exec> classes = copy_of(exec, label, order.classes);
    for_each_index(label, exec, std::int64_t{table.rows} * table.classes,
                   FillRows{smaller.characters(), table, classes.data()});
    fence(exec, label);
  }

 private:
  std::vector<int> number_rows(const std::vector<Beads>& shapes) {
    std::unordered_map<Beads, int> place_of;
    std::vector<int> numbers;
    for (const Beads shape : shapes) {
      const int number = static_cast<int>(places.size());
      if (const auto partner = place_of.find(conjugate(shape)); partner != place_of.end()) {
        numbers[places.emplace_back(partner->second + 1)] = number;
      } else {
        place_of[shape] = places.emplace_back(static_cast<int>(numbers.size()));
        numbers.insert(numbers.end(), 2, number);
      }
    }
    return numbers;
  }

  Array<int, Exec> numbers_;
  Array<double, Exec> light_;
  Array<Extended<>, Exec> heavy_, weights_;
};

}  // namespace idem::detail::kronecker
