// Preconditioned conjugate gradients for symmetric positive definite systems.
#pragma once

#include <idem/cg_options.hpp>
#include <idem/csr_operator.hpp>
#include <idem/jacobi.hpp>

namespace idem {

struct NoPreconditioner {};

/// `A` is a `KokkosSparse::CrsMatrix` or a `LinearOperator`. `M` approximates its inverse, and is one of those, a
/// callable `(exec, r, z)` or `NoPreconditioner{}`; it may vary from call to call. The solver shares both.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class ConjugateGradient {
 public:
  using Options = CgOptions<Scalar>;
  using Operator = LinearOperator<Scalar, Exec>;

  template <class A, class M>
    requires(!std::is_same_v<M, Options>)
  ConjugateGradient(const Exec& exec, const A& a, const M& m, Options options = {}) {
    const Operator op = as_operator(exec, a);
    if constexpr (std::is_same_v<M, NoPreconditioner>) {
      set_up(exec, op.kernels(), nullptr, std::move(options));
    } else if constexpr (std::is_convertible_v<M, typename Operator::Callback>) {
      set_up(exec, op.kernels(), Operator(exec, op.size(), m, op.ranks()).kernels(), std::move(options));
    } else {
      set_up(exec, op.kernels(), as_operator(exec, m).kernels(), std::move(options));
    }
  }

  /// With the operator's default preconditioner: Jacobi for a matrix, none for a callable.
  template <class A>
  ConjugateGradient(const Exec& exec, const A& a, Options options = {}) {
    const Operator op = as_operator(exec, a);
    set_up(exec, op.kernels(), default_preconditioner(exec, op), std::move(options));
  }

  /// Solves Ax = b, starting from x. Views of rank 2 hold one system in each column, and give a result for each.
  template <class B, class X>
  auto solve(const B& b, const X& x) {
    static_assert(int{B::rank} == int{X::rank}, "b and x must have the same rank");
    if constexpr (B::rank == 2) {
      detail::require(b.extent(1) == x.extent(1), "idem::ConjugateGradient: b has ", b.extent(1), " columns but x has ",
                      x.extent(1));
      std::vector<System> systems;
      for (std::size_t j = 0; j < b.extent(1); ++j) {
        systems.push_back({detail::column<const Scalar, Exec>(b, j), detail::column<Scalar, Exec>(x, j)});
      }
      std::vector<CgResult> results(systems.size());
      solve_systems(systems.data(), results.data(), systems.size());
      return results;
    } else {
      const System system{detail::strided<const Scalar, Exec>(b), detail::strided<Scalar, Exec>(x)};
      CgResult result;
      solve_systems(&system, &result, 1);
      return result;
    }
  }

  /// These may be changed between solves.
  Options& options();

 private:
  class Implementation;
  struct Deleter {
    void operator()(Implementation* implementation) const;
  };
  struct System {
    detail::Strided<const Scalar> b;
    detail::Strided<Scalar> x;
  };
  using Kernels = std::shared_ptr<typename Operator::Kernels>;

  template <class T>
  static Operator as_operator(const Exec& exec, const T& source) {
    if constexpr (detail::CrsMatrixLike<T>) {
      return CsrOperator<Scalar, Exec>(exec, source);
    } else {
      static_assert(std::is_base_of_v<Operator, T>,
                    "Expected a CrsMatrix or a LinearOperator of the solver's scalar type and execution space; "
                    "idem::matrix_free makes one from a callable");
      return source;
    }
  }

  static Kernels default_preconditioner(const Exec& exec, const Operator& a);
  void set_up(const Exec& exec, Kernels a, Kernels m, Options options);
  void solve_systems(const System* systems, CgResult* results, std::size_t count);

  std::unique_ptr<Implementation, Deleter> implementation_;
};

template <class Exec, class A, class M>
ConjugateGradient(const Exec&, const A&, const M&, CgOptions<std::remove_const_t<typename A::value_type>> = {})
    -> ConjugateGradient<std::remove_const_t<typename A::value_type>, Exec>;

template <class Exec, class A>
ConjugateGradient(const Exec&, const A&, CgOptions<std::remove_const_t<typename A::value_type>> = {})
    -> ConjugateGradient<std::remove_const_t<typename A::value_type>, Exec>;

}  // namespace idem
