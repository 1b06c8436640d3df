#pragma once

#include <idem/design.hpp>
#include <idem/ranks.hpp>

#include <array>
#include <functional>
#include <memory>
#include <optional>

namespace idem {

struct GramOptions {
  /// Only the rectangle with the first block's columns as its rows, and the second's as its columns.
  std::optional<std::array<int, 2>> block_pair = std::nullopt;
  /// `add` cannot know which outputs `finish` will be asked for. Turning one off here saves its arithmetic.
  bool weighted = true, structural = true;
  /// A promise that a sum has no more rows than this on this rank, which lets a small problem allocate less. It changes
  /// no bit.
  std::int64_t most_rows = INT64_MAX;
};

/// Each may be left out.
template <class Scalar, class Exec>
struct GramOutputs {
  detail::MatrixArgument<Scalar, Exec> weighted = {}, structural = {};
  /// The weighted product of the design and its response: XᵀWy.
  detail::MatrixArgument<Scalar, Exec> moments = {};
};

namespace detail {
template <class Scalar, class Exec>
class GramAssembly;
}

/// Both Gram matrices of a design in one pass over its rows:
///
///     weighted(i, j)   = Σ_r Σ_c Σ_d X_c(r, i) · H(r, c, d) · X_d(r, j)
///     structural(i, j) = Σ_r Σ_c     X_c(r, i) · X_c(r, j)
///
/// Row r of the weights is the upper triangle of H(r), by rows. Without weights H is the identity. Work is queued on
/// the instance: keep the Views alive, and fence it before reading the outputs on the host.
///
/// On several ranks each has a run of the rows, in order, and all get the whole sums.
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class GramAssembler {
 public:
  using Weights = detail::MatrixArgument<const Scalar, Exec>;
  using Outputs = GramOutputs<Scalar, Exec>;
  using AddRows = std::function<void(std::int64_t first, std::int64_t last)>;

  /// Takes from `design` its shape alone: the channels, the widths, and what is absent.
  GramAssembler(const Exec& exec, const Design<Scalar, Exec>& design, const GramOptions& options = {},
                const Ranks& ranks = {});

  void assemble(const Design<Scalar, Exec>& design, const Weights& weights, const Outputs& outputs);

  /// Adds the next rows. However they are cut into pieces, `finish` gives the bits of `assemble`.
  void add(const Design<Scalar, Exec>& design, const Weights& weights = {});
  /// Writes the sums of the rows added, and starts afresh.
  void finish(const Outputs& outputs);
  /// The way to use `add` on several ranks. It asks `add_rows` for runs of this rank's `rows`, not always in order.
  void assemble_in_pieces(std::int64_t rows, const AddRows& add_rows, const Outputs& outputs);
  /// Forgets the rows added.
  void reset();

  GramAssembler(GramAssembler&&) noexcept;
  GramAssembler& operator=(GramAssembler&&) noexcept;
  ~GramAssembler();

 private:
  std::unique_ptr<detail::GramAssembly<Scalar, Exec>> assembly_;
};

template <class Exec, class X>
GramAssembler(const Exec&, const X&, const GramOptions& = {}, const Ranks& = {})
    -> GramAssembler<std::remove_const_t<typename X::value_type>, Exec>;

/// One call in place of a GramAssembler. It allocates, and has fenced the instance when it returns.
template <class Exec, class X, class Scalar = std::remove_const_t<typename X::value_type>>
void assemble_gram(const Exec& exec, const X& x, const typename GramAssembler<Scalar, Exec>::Weights& weights,
                   const typename GramAssembler<Scalar, Exec>::Outputs& outputs, GramOptions options = {},
                   const Ranks& ranks = {}) {
  const Design<Scalar, Exec> design(x);
  options.most_rows = 0;
  for (const auto& block : design.blocks()) {
    for (const auto& matrix : block) options.most_rows = std::max(options.most_rows, matrix.rows);
  }
  GramAssembler<Scalar, Exec>(exec, design, options, ranks).assemble(design, weights, outputs);
}

}  // namespace idem
