// A symmetric eigensolver to call inside your own kernels. It is all in headers, and keeps its bits under any flags
// short of fast math.
#pragma once

#include <idem/detail/implicit_ql.hpp>

namespace idem {
namespace detail {

/// All threads and vector lanes of a Kokkos team.
template <class Member>
struct KokkosCrew {
  const Member& member;
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }
};

template <class Member, class Function>
KOKKOS_FORCEINLINE_FUNCTION void share_out(const KokkosCrew<Member>& crew, int count, const Function& function) {
  Kokkos::parallel_for(Kokkos::TeamVectorRange(crew.member, count), function);
}

struct NoVectors {};

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void write_entry(NoVectors /*vectors*/, int /*i*/, int /*j*/, Scalar /*entry*/) {}
template <class Vectors, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void write_entry(const Vectors& vectors, int i, int j, Scalar entry) {
  vectors(i, j) = entry;
}

}  // namespace detail

inline constexpr int team_eigh_largest_order = 32;

/// The length of the workspace that a matrix of order `n` needs.
KOKKOS_INLINE_FUNCTION constexpr int team_eigh_workspace(int n) {
  return detail::eigen::SmallSymmetric<double>::elements(n);
}

/// The whole team calls this with the same arguments, and all get the status. It reads the lower triangle of `matrix`,
/// which may be `vectors`. `workspace` is a contiguous View that the team shares, best in scratch memory. It begins and
/// ends with a barrier. Misuse aborts, since a kernel cannot throw.
template <class Member, class Matrix, class Workspace, class Values, class Vectors = detail::NoVectors>
KOKKOS_INLINE_FUNCTION EigenStatus team_eigh(const Member& team, const Matrix& matrix, const Workspace& workspace,
                                             const Values& values, const Vectors& vectors = {}) {
  using Scalar = typename Workspace::value_type;
  static_assert(std::is_same_v<Scalar, typename Matrix::non_const_value_type>,
                "The workspace needs the matrix's scalar type");
  constexpr bool has_vectors = !std::is_same_v<Vectors, detail::NoVectors>;
  const std::size_t n = matrix.extent(0);
  if (n > team_eigh_largest_order) Kokkos::abort("idem::team_eigh: the order exceeds 32");
  bool is_square = matrix.extent(1) == n && values.extent(0) == n;
  if constexpr (has_vectors) is_square = is_square && vectors.extent(0) == n && vectors.extent(1) == n;
  if (!is_square) Kokkos::abort("idem::team_eigh: the extents of matrix, values and vectors differ");
  if (static_cast<int>(workspace.size()) < team_eigh_workspace(n) || !workspace.span_is_contiguous())
    Kokkos::abort("idem::team_eigh: the workspace is shorter than team_eigh_workspace(n), or not contiguous");
  team.team_barrier();
  const auto write = [&](int i, int j, Scalar entry) { detail::write_entry(vectors, i, j, entry); };
  return detail::eigen::ImplicitQl<Scalar>(workspace.data(), static_cast<int>(n))
      .solve(
          detail::KokkosCrew<Member>{team}, matrix, has_vectors, [&](int j, Scalar value) { values(j) = value; },
          write);
}

}  // namespace idem
