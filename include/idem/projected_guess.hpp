#pragma once

#include <idem/linear_operator.hpp>

namespace idem {

/// An initial guess for a sequence of systems, after Fischer: the combination of the last few solutions that is closest
/// to the new solution in the energy norm. The projection uses the operator as it is now, so the guess is never worse
/// in that norm than the last solution or zero, whatever has changed.
///
///     guess.predict(b, x);
///     cg.solve(b, x);
///     guess.remember(x);
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class ProjectedGuess {
 public:
  /// Keeps `depth` solutions, from 1 to 8, in `depth` + 1 vectors.
  ProjectedGuess(const Exec& exec, const LinearOperator<Scalar, Exec>& a, int depth = 4);

  /// Overwrites the active entries of x, unless there is nothing to go on yet.
  template <class B, class X>
  void predict(const B& b, const X& x) {
    predict_strided(detail::strided<const Scalar, Exec>(b), detail::strided<Scalar, Exec>(x));
  }

  template <class X>
  void remember(const X& x) {
    remember_strided(detail::strided<const Scalar, Exec>(x));
  }

  void forget() { count_ = 0; }

  ProjectedGuess(ProjectedGuess&&) noexcept = default;
  ProjectedGuess& operator=(ProjectedGuess&&) noexcept = default;

 private:
  void predict_strided(detail::Strided<const Scalar> b, detail::Strided<Scalar> x);
  void remember_strided(detail::Strided<const Scalar> x);

  Exec exec_;
  LinearOperator<Scalar, Exec> a_;
  int depth_;
  int count_ = 0;
  /// The last solution and its backward differences, which span the same space as the solutions and are far less
  /// parallel; then one vector of scratch.
  Kokkos::View<Scalar*, typename Exec::memory_space> table_;
};

template <class Exec, class A>
ProjectedGuess(const Exec&, const A&, int = 4) -> ProjectedGuess<typename A::value_type, Exec>;

}  // namespace idem
