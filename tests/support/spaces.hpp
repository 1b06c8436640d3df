// Runs a typed suite on every enabled execution space.
#pragma once

#include <idem/fingerprint.hpp>

#include "common/transfer.hpp"
#include "support/support.hpp"

namespace idem::test {

using app::download;
using app::upload;
using testing::HasSubstr;

template <class Unused, class... Spaces>
using TypesAfterFirst = testing::Types<Spaces...>;

#define IDEM_COMMA_SPACE(Exec, ...) , Exec
using Spaces = TypesAfterFirst<void IDEM_FOR_EACH_SPACE(IDEM_COMMA_SPACE, )>;
#undef IDEM_COMMA_SPACE

struct SpaceNames {
  template <class Exec>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming): GoogleTest's name
    return Exec::name();
  }
};

#define IDEM_TEST_ON_EACH_SPACE(Suite) \
  template <class Exec>                \
  struct Suite : testing::Test {};     \
  TYPED_TEST_SUITE(Suite, Spaces, SpaceNames)

template <class Exec, class View>
Values doubles(const Exec& exec, const View& array) {
  const auto values = app::download(exec, array);
  return {values.begin(), values.end()};
}

template <class Scalar>
Values rounded_to(const Values& values) {
  const std::vector<Scalar> rounded(values.begin(), values.end());
  return {rounded.begin(), rounded.end()};
}

/// Column `j` of `array` seen as rows of `columns` entries: a strided View.
template <class View>
auto column_of(const View& array, std::size_t columns, std::size_t j) {
  using Rows = Kokkos::View<typename View::value_type**, Kokkos::LayoutRight, typename View::memory_space>;
  return Kokkos::subview(Rows(array.data(), array.size() / columns, columns), Kokkos::ALL, j);
}

inline Values interleaved(const Values& first, const Values& second) {
  Values both;
  for (std::size_t i = 0; i < first.size(); ++i) both.insert(both.end(), {first[i], second[i]});
  return both;
}

}  // namespace idem::test
