// A model in an execution space's memory.
#pragma once

#include <idem/gram_assembler.hpp>

#include "gram/model.hpp"
#include "support/spaces.hpp"

namespace idem::test {

/// The last has gaps full of NaN between its rows and its columns.
enum class Layout { by_rows, by_columns, scattered };

template <class Scalar, class Exec>
class PlacedModel {
 public:
  using View = Kokkos::View<Scalar**, Kokkos::LayoutStride, typename Exec::memory_space>;

  PlacedModel(const Model& model, Layout layout) : model_(model), layout_(layout) {
    for (int c = 0; c < model.channels; ++c)
      channels_.push_back(place(model.design.data() + std::size_t{1} * c * model.rows * model.columns, model.columns));
    weights_ = place(model.weights.data(), model.packed());
  }

  /// With `ends_in_response`, the last block is the response.
  Design<Scalar, Exec> design(int first, int end, bool ends_in_response = false) const {
    Design<Scalar, Exec> design;
    int column = 0;
    for (const Block& block : model_.blocks) {
      std::vector<typename Design<Scalar, Exec>::Channel> parts(model_.channels, absent);
      for (int c = 0; c < model_.channels; ++c) {
        if ((block.channels >> c & 1) != 0) parts[c] = part(channels_[c], first, end, column, block.width);
      }
      ends_in_response && &block == &model_.blocks.back() ? design.set_response(parts) : design.add_block(parts);
      column += block.width;
    }
    return design;
  }
  Design<Scalar, Exec> design() const { return design(0, model_.rows); }

  View weights(int first, int end) const { return part(weights_, first, end, 0, model_.packed()); }
  View weights() const { return weights_; }

 private:
  static View part(const View& view, int first, int end, int column, int width) {
    return View(view.data() + first * view.stride(0) + column * view.stride(1),
                Kokkos::LayoutStride(end - first, view.stride(0), width, view.stride(1)));
  }

  View place(const double* values, int columns) {
    const int rows = model_.rows;
    const int row_stride = layout_ == Layout::by_rows ? columns : layout_ == Layout::by_columns ? 1 : 2 * columns + 3;
    const int column_stride = layout_ == Layout::by_rows ? 1 : layout_ == Layout::by_columns ? rows : 2;
    Values spread(std::size_t{1} * rows * std::max(row_stride, columns), NAN);
    for (int entry = 0; entry < rows * columns; ++entry)
      spread[entry / columns * row_stride + entry % columns * column_stride] = values[entry];
    return View(memory_.emplace_back(upload<Scalar>(Exec(), spread)).data(),
                Kokkos::LayoutStride(rows, row_stride, columns, column_stride));
  }

  const Model& model_;
  Layout layout_;
  std::vector<detail::Array<Scalar, Exec>> memory_;
  std::vector<View> channels_;
  View weights_;
};

/// An output matrix that starts as NaN.
template <class Scalar, class Exec>
struct Result {
  Result(int rows, int columns)
      : memory(upload<Scalar>(Exec(), Values(std::size_t{1} * rows * columns, NAN))),
        view(memory.data(), rows, columns) {}
  Values values() const { return doubles(Exec(), memory); }

  detail::Array<Scalar, Exec> memory;
  Kokkos::View<Scalar**, Kokkos::LayoutRight, typename Exec::memory_space> view;
};

using BothGrams = std::pair<Values, Values>;

/// Through `assemble`, or with `cuts` through `add` on the pieces between them.
template <class Scalar, class Exec, class Assembler>
BothGrams grams_from(Assembler& gram, const Model& model, const PlacedModel<Scalar, Exec>& placed,
                     const std::vector<int>& cuts = {}) {
  const Result<Scalar, Exec> weighted(model.columns, model.columns), structural(model.columns, model.columns);
  using Weights = typename GramAssembler<Scalar, Exec>::Weights;
  if (cuts.empty()) gram.assemble(placed.design(), Weights(placed.weights()), {weighted.view, structural.view});
  for (std::size_t k = 1; k < cuts.size(); ++k)
    gram.add(placed.design(cuts[k - 1], cuts[k]), Weights(placed.weights(cuts[k - 1], cuts[k])));
  if (!cuts.empty()) gram.finish({weighted.view, structural.view});
  return {weighted.values(), structural.values()};
}

template <class Scalar, class Exec>
BothGrams grams_of(const Model& model, Layout layout = Layout::by_rows, const std::vector<int>& cuts = {}) {
  const PlacedModel<Scalar, Exec> placed(model, layout);
  GramAssembler gram(Exec(), placed.design(), {.most_rows = model.rows});
  return grams_from(gram, model, placed, cuts);
}

}  // namespace idem::test
