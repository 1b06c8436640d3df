// The peers that Kokkos Kernels offers, with whatever vendor libraries it was built on.
#pragma once

#include "timing.hpp"

namespace idem::bench {

using Matrix = app::Matrix<double, Exec, int>;

double kernels_dot(const Vector& x, const Vector& y);

/// Times Jacobi-preconditioned CG from zero, until the recurrence's residual is 1e-8 of b or for `limit` iterations.
void time_kernels_cg(benchmark::State& state, const Matrix& a, const Vector& b, std::int64_t limit);

}  // namespace idem::bench
