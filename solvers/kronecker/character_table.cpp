#include <idem/character_table.hpp>
#include <idem/detail/error.hpp>

#include "kronecker/characters.hpp"

namespace idem {
namespace detail::kronecker {

CharacterPlan::CharacterPlan(int n) : sizes{{1, 1, 0, 0}} {
  const Shapes shapes(n);
  for (int size = 1; size <= n; ++size) {
    const Size before = sizes.back();
    Size own{std::ssize(shapes[size]), 0, std::ssize(recipes), before.first_entry + before.shapes * before.classes};
    std::int64_t lists = 0;
    int listed = 0;
    for (const Beads rho : shapes[size]) {
      const int r = largest_part(rho);
      if (size < n && r > n - size) continue;
      if (r != std::exchange(listed, r)) lists = list_hooks(shapes, size, r);
      // The classes that are kept are the last of their size.
      const Size& smaller = sizes[size - r];
      const std::int64_t column = shapes.number(without_largest_part(rho)) - (smaller.shapes - smaller.classes);
      recipes.push_back({smaller.first_entry + column * smaller.shapes, lists});
      ++own.classes;
    }
    sizes.push_back(own);
  }
  starts.push_back(static_cast<int>(hooks.size()));
}

std::int64_t CharacterPlan::list_hooks(const Shapes& shapes, int size, int r) {
  const std::int64_t first = std::ssize(starts);
  for (const Beads lambda : shapes[size]) {
    starts.push_back(static_cast<int>(hooks.size()));
    each_hook_removed(lambda, r, [&](Beads rest, bool is_negative) {
      hooks.push_back(2 * shapes.number(rest) + (is_negative ? 1 : 0));
    });
  }
  return first;
}

double CharacterPlan::bytes_needed(int n) {
  check_order("idem::CharacterTable", n, largest_character_table);
  double bytes = 0;
  for (int size = 0; size < n; ++size)
    bytes += count_partitions(size, size) * (sizeof(Int128) * count_partitions(size, n - size) + 8 * size);
  return bytes;
}

}  // namespace detail::kronecker

namespace kronecker = detail::kronecker;

template <class Exec>
struct CharacterTable<Exec>::State {
  Exec exec;
  kronecker::SmallerTables<Exec> tables;
  detail::Array<Int128, Exec> column;
};

template <class Exec>
CharacterTable<Exec>::CharacterTable(const Exec& exec, int n) {
  kronecker::check_order("idem::CharacterTable", n, largest_character_table);
  const auto shapes = static_cast<std::size_t>(kronecker::count_partitions(n, n));
  state_ = std::make_unique<State>(State{
      exec, {exec, n}, detail::allocate<detail::Array<Int128, Exec>>(exec, "idem::CharacterTable::column", shapes)});
}

template <class Exec>
double CharacterTable<Exec>::bytes_needed(int n) {
  return kronecker::CharacterPlan::bytes_needed(n);
}

template <class Exec>
std::vector<Int128> CharacterTable<Exec>::characters_at(int rho) const {
  std::vector<Int128> values(state_->column.size());
  detail::require(0 <= rho && rho < std::ssize(values), "idem::CharacterTable: there is no class ", rho, " among ",
                  values.size());
  kronecker::Characters characters = state_->tables.characters();
  characters.recipes += rho;
  detail::for_each_index("idem::CharacterTable::column", state_->exec, std::ssize(values),
                         kronecker::FillColumns{characters, std::ssize(values), state_->column.data()});
  detail::copy_to_host(state_->exec, values.data(), state_->column.data(), values.size());
  return values;
}

template <class Exec>
CharacterTable<Exec>::CharacterTable(CharacterTable&&) noexcept = default;
template <class Exec>
CharacterTable<Exec>& CharacterTable<Exec>::operator=(CharacterTable&&) noexcept = default;
template <class Exec>
CharacterTable<Exec>::~CharacterTable() = default;

IDEM_INSTANTIATE_ON_SPACES(class CharacterTable)

}  // namespace idem
