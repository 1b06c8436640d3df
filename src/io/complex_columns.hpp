// Writes a complex matrix that arrives a few columns at a time.
#pragma once

#include "io/files.hpp"

#include <complex>
#include <span>

namespace idem::io {

template <class Scalar>
using TakeColumns = std::function<void(std::span<const std::complex<Scalar>>)>;

/// `produce` passes on all columns in order. A .npy or .mtx file is written as they come; a .csv file holds rows, and
/// so the matrix must fit in memory. The file is replaced atomically.
template <class Scalar>
void write_complex_columns(const Path& path, std::int64_t rows, std::int64_t columns,
                           const std::function<void(const TakeColumns<Scalar>&)>& produce);

}  // namespace idem::io
