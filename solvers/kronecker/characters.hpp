// Murnaghan and Nakayama's rule: a class's column is a signed sum of entries in the column of the class without its
// largest part. So of size m, only the classes with no part above n − m are ever needed.
#pragma once

#include "core/algorithms.hpp"
#include "kronecker/shapes.hpp"

namespace idem::detail::kronecker {

/// Where a class finds its smaller column, and the lists of the rim hooks as long as its largest part.
struct Recipe {
  std::int64_t column, lists;
};

struct Characters {
  const Int128* columns;
  const Recipe* recipes;
  const int* starts;
  /// Twice the number of the shape that remains, plus one for a negative sign.
  const int* hooks;

  KOKKOS_FORCEINLINE_FUNCTION Int128 operator()(std::int64_t rho, std::int64_t lambda) const {
    const Recipe recipe = recipes[rho];
    Int128 sum = 0;
    for (int k = starts[recipe.lists + lambda]; k < starts[recipe.lists + lambda + 1]; ++k) {
      const Int128 entry = columns[recipe.column + (hooks[k] >> 1)];
      sum += (hooks[k] & 1) != 0 ? -entry : entry;
    }
    return sum;
  }
};

struct CharacterPlan {
  struct Size {
    std::int64_t shapes, classes, first_recipe, first_entry;
  };

  std::vector<Size> sizes;
  std::vector<Recipe> recipes;
  std::vector<int> starts, hooks;

  explicit CharacterPlan(int n);
  static double bytes_needed(int n);

 private:
  std::int64_t list_hooks(const Shapes& shapes, int size, int r);
};

struct FillColumns {
  Characters characters;
  std::int64_t shapes;
  Int128* to;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t k) const { to[k] = characters(k / shapes, k % shapes); }
};

template <class Exec>
class SmallerTables {
 public:
  SmallerTables(const Exec& exec, int n) {
    const char* const label = "idem::CharacterTable::columns";
    const CharacterPlan plan(n);
    columns_ = allocate<Array<Int128, Exec>>(exec, label, plan.sizes[n].first_entry);
    recipes_ = copy_of(exec, label, plan.recipes);
    starts_ = copy_of(exec, label, plan.starts);
    hooks_ = copy_of(exec, label, plan.hooks);
    const Int128 one = 1;
    copy_to_device(exec, columns_.data(), &one, 1);
    for (int size = 1; size < n; ++size) {
      const CharacterPlan::Size& part = plan.sizes[size];
      for_each_index(label, exec, part.shapes * part.classes,
                     FillColumns{from(part.first_recipe), part.shapes, columns_.data() + part.first_entry});
    }
    first_recipe_ = plan.sizes[n].first_recipe;
    fence(exec, label);
  }

  /// Those of S_n, for a kernel.
  Characters characters() const { return from(first_recipe_); }

 private:
  Characters from(std::int64_t recipe) const {
    return {columns_.data(), recipes_.data() + recipe, starts_.data(), hooks_.data()};
  }

  Array<Int128, Exec> columns_;
  Array<Recipe, Exec> recipes_;
  Array<int, Exec> starts_, hooks_;
  std::int64_t first_recipe_;
};

}  // namespace idem::detail::kronecker
