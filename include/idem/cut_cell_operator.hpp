// The seven-point operator of a pressure equation with embedded boundaries. See docs/cut-cells.md.
#pragma once

#include <idem/detail/compat.hpp>
#include <idem/detail/field.hpp>
#include <idem/linear_operator.hpp>

#include <array>
#include <optional>

namespace idem {

enum class Wall { closed, dirichlet, periodic };

/// Cell (i, j, k) has index i + nx · (j + ny · k).
struct Grid {
  std::int64_t nx = 1, ny = 1, nz = 1;
  /// Low and high x, low and high y, low and high z.
  std::array<Wall, 6> walls = {};

  std::int64_t cells() const { return nx * ny * nz; }
  /// Ranks divide the grid across its last axis that has more than one cell, into runs of these planes.
  std::int64_t planes() const { return nz > 1 ? nz : ny > 1 ? ny : nx; }
};

/// This rank's planes, which follow those of the rank before. Its arrays and indices are those of a grid of these
/// planes alone, but the columns of `links` and the vertical neighbours number the cells of the whole grid.
struct Slab {
  Ranks ranks = {};
  /// By default as many as in `ranks.share_of(grid.planes())`. It may be zero.
  std::optional<std::int64_t> planes = std::nullopt;
};

/// Each member is a View of rank 1, or of rank 3 indexed (i, j, k). The operator copies them.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct CutCellCoefficients {
  using Reals = detail::RealField<Exec>;
  using Integers = detail::IntegerField<Exec>;

  /// Either the weights of the faces, with one more face than cells along each one's own axis, and optionally a term
  /// to add to the diagonal. A face at a Dirichlet wall adds twice its weight.
  Reals x_faces = {}, y_faces = {}, z_faces = {};
  Reals diagonal = {};
  /// Or the whole diagonal, and each cell's coefficient towards +x, −x, +y, −y, +z and −z.
  Reals east = {}, west = {}, north = {}, south = {}, top = {}, bottom = {};

  /// At most one of these: nonzero for each active cell, or a list of the active cells.
  Integers mask = {}, active_cells = {};
  /// Each cell's neighbour above and below, negative for none, in place of the regular ones.
  Integers top_neighbour = {}, bottom_neighbour = {};
  /// A symmetric `CrsMatrix` of weights between any two cells.
  detail::LinkField<Exec> links = {};
};

enum class Coefficient { x_faces, y_faces, z_faces, diagonal, east, west, north, south, top, bottom, links };

/// (Ax)[g] = diagonal[g] · x[g] − Σ weight · x[neighbour], over the active cells. Changes take effect at the next
/// solve, product or `refresh()`.
template <class Exec = Kokkos::DefaultExecutionSpace>
class CutCellOperator : public LinearOperator<double, Exec> {
 public:
  using Coefficients = CutCellCoefficients<Exec>;

  CutCellOperator(const Exec& exec, const Grid& grid, const Coefficients& coefficients, const Slab& slab = {});

  /// Replaces everything but the grid, in the memory it has.
  void assign(const Coefficients& coefficients) const;
  /// Replaces the links, pattern and all.
  void assign_links(const detail::LinkField<Exec>& links) const;

  /// Sets entries of one coefficient array, or of the links' values. Of a repeated index the last value counts.
  void scatter(Coefficient target, const typename Coefficients::Integers& indices,
               const typename Coefficients::Reals& values) const;
  void scatter_mask(const typename Coefficients::Integers& cells, const typename Coefficients::Integers& active) const;

  /// The same operator as a `KokkosSparse::CrsMatrix`, with a unit row for each inactive cell. It has this rank's rows.
  template <class Matrix>
  Matrix to_crs() const {
    const auto csr = exported();
    const Exec& exec = this->execution_space();
    const char* const label = "idem::CutCellOperator::to_crs";
    const auto offsets =
        detail::allocate<typename Matrix::row_map_type::non_const_type>(exec, label, csr.offsets.size());
    const auto columns = detail::allocate<typename Matrix::index_type::non_const_type>(exec, label, csr.columns.size());
    detail::require(sizeof(typename Matrix::size_type) > 4 || csr.values.size() <= INT32_MAX,
                    "idem::CutCellOperator: ", csr.values.size(), " entries need 64-bit offsets");
    Kokkos::deep_copy(exec, offsets, csr.offsets);
    Kokkos::deep_copy(exec, columns, csr.columns);
    detail::fence(exec, label);
    const auto rows = static_cast<typename Matrix::ordinal_type>(this->size());
    const auto cells = static_cast<typename Matrix::ordinal_type>(csr.whole_cells);
    return Matrix("idem::CutCellOperator", rows, cells, csr.values.size(), csr.values, offsets, columns);
  }

 private:
  struct Exported {
    Kokkos::View<std::int64_t*, typename Exec::memory_space> offsets;
    Kokkos::View<int*, typename Exec::memory_space> columns;
    Kokkos::View<double*, typename Exec::memory_space> values;
    std::int64_t whole_cells = 0;
  };

  Exported exported() const;
};

template <class Exec>
CutCellOperator(const Exec&, const Grid&, const std::type_identity_t<CutCellCoefficients<Exec>>&, const Slab& = {})
    -> CutCellOperator<Exec>;

}  // namespace idem
