#pragma once

#include <idem/detail/error.hpp>
#include <idem/detail/matrix.hpp>

#include <vector>

namespace idem {

namespace detail {

/// A block's matrix in each channel.
template <class Scalar>
using DesignBlock = std::vector<StridedMatrix<const Scalar>>;

}  // namespace detail

/// Stands for a block's matrix in a channel where it is zero.
struct Absent {};
inline constexpr Absent absent;

/// The columns of a model, in blocks, for some rows. It points to the Views' memory, and does not keep it alive.
///
///     Design<double> design;
///     design.add_block(mean, absent).add_block(absent, scale);
template <class Scalar, class Exec = Kokkos::DefaultExecutionSpace>
class Design {
 public:
  using value_type = Scalar;

  Design() = default;
  /// One block.
  template <class View>
    requires Kokkos::is_view<View>::value
  Design(const View& view) {
    add_block(view);
  }

  /// Takes one View of channels × rows × columns. Or, for each channel, a View of rows × columns or `absent`.
  template <class... Channels>
  Design& add_block(const Channels&... channels) {
    blocks_.push_back(block_of(channels...));
    return *this;
  }

  /// Takes y in the same forms. Its product with the design is `GramOutputs::moments`.
  template <class... Channels>
  Design& set_response(const Channels&... channels) {
    response_ = block_of(channels...);
    return *this;
  }

  /// Both also take a `std::vector<Channel>`, for a number of channels that is known only at run time.
  struct Channel : detail::MatrixArgument<const Scalar, Exec> {
    using detail::MatrixArgument<const Scalar, Exec>::MatrixArgument;
    Channel(Absent /*absent*/) {}
  };

  const std::vector<detail::DesignBlock<Scalar>>& blocks() const { return blocks_; }
  const detail::DesignBlock<Scalar>& response() const { return response_; }

 private:
  using Block = detail::DesignBlock<Scalar>;

  template <class... Channels>
  static Block block_of(const Channels&... channels) {
    return {Channel(channels)...};
  }

  static Block block_of(const std::vector<Channel>& channels) { return {channels.begin(), channels.end()}; }

  template <class View>
    requires(View::rank == 3)
  static Block block_of(const View& view) {
    Block block(view.extent(0));
    for (std::size_t c = 0; c < block.size(); ++c) block[c] = detail::layer<const Scalar, Exec>(view, c);
    return block;
  }

  std::vector<Block> blocks_;
  Block response_;
};

}  // namespace idem
