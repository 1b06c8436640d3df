#pragma once

#include <idem/kronecker.hpp>

#include <Kokkos_Core.hpp>

#include <memory>

namespace idem {

inline constexpr int largest_character_table = 42;

/// The irreducible characters of S_n, exactly. It keeps the columns of smaller tables from which each class is one
/// step.
template <class Exec = Kokkos::DefaultExecutionSpace>
class CharacterTable {
 public:
  CharacterTable(const Exec& exec, int n);

  /// The device memory that the constructor takes, roughly.
  static double bytes_needed(int n);

  /// χ^λ(ρ) for every λ, where ρ is partition number `rho`.
  std::vector<Int128> characters_at(int rho) const;

  CharacterTable(CharacterTable&&) noexcept;
  CharacterTable& operator=(CharacterTable&&) noexcept;
  ~CharacterTable();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace idem
