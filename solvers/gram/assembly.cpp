#include "gram/assembly.hpp"

#include <idem/fingerprint.hpp>

#include <algorithm>

namespace idem::detail {
namespace {

constexpr const char* who = "idem::GramAssembler: ";

gram::Plan plan_for(const gram::Shape& shape, const GramOptions& options) {
  require(options.most_rows >= 0, who, "most_rows is ", options.most_rows);
  if (options.block_pair) shape.check_pair(*options.block_pair);
  return {shape.channels, shape.blocks, options.block_pair};
}

void require_one_model(const Ranks& ranks, const gram::Shape& shape, const GramOptions& options) {
  if (ranks.size() == 1) return;
  Fingerprint model;
  model.add_integer(shape.channels).add_integer(shape.has_response ? 1 : 0);
  for (const gram::BlockShape& block : shape.blocks) model.add_integer(block.width).add_integer(block.channels);
  for (const int block : options.block_pair.value_or(std::array{-1, -1})) model.add_integer(block);
  require(is_same_everywhere(ranks, model), who,
          "the ranks' designs differ in their blocks or channels, or in the pair");
}

/// `matrix(block, channel)` gives each matrix that is present and takes part.
template <class Scalar, class MatrixOf>
std::vector<gram::Piece<Scalar>> list_pieces(const gram::Shape& shape, const gram::Plan& plan, const MatrixOf& matrix) {
  std::vector<gram::Piece<Scalar>> pieces;
  for (int c = 0; c < shape.channels; ++c) {
    for (std::size_t block = 0; block < shape.blocks.size(); ++block) {
      if (plan.first_column[block] >= 0 && shape.blocks[block].width > 0 &&
          (shape.blocks[block].channels >> c & 1) != 0)
        pieces.push_back({matrix(block, c), plan.first_column[block], c});
    }
  }
  return pieces;
}

}  // namespace

template <class Scalar, class Exec>
GramAssembly<Scalar, Exec>::GramAssembly(const Exec& exec, const Design<Scalar, Exec>& design,
                                         const GramOptions& options, const Ranks& ranks,
                                         const std::function<Traversal(const gram::Plan&)>& make_traversal)
    : exec_(exec),
      options_(options),
      shape_(gram::shape_of(design.blocks(), design.response())),
      plan_(plan_for(shape_, options)),
      traverse_(make_traversal(plan_)),
      given_(exec, plan_),
      held_(exec, plan_),
      mailbox_(ranks) {
  using Sums = Array<double, Exec>;
  require_one_model(ranks, shape_, options);
  const bool is_shared = ranks.size() > 1;
  const std::int64_t most_rows = total_of(ranks, min(options.most_rows, plan_.section_rows()));
  const int lanes = max(lanes_for(most_rows), is_shared ? 1 : 0);
  const int bundles = lanes > gram::bundle_lanes ? divide_up(lanes, gram::bundle_lanes) : 0;
  heads_ = allocate<Array<gram::Head, Exec>>(exec, "idem::GramAssembler::heads", lanes * lane_size());
  tails_ = allocate<Sums>(exec, "idem::GramAssembler::tails", lanes * lane_size());
  bundles_ = allocate<Sums>(exec, "idem::GramAssembler::bundles", bundles * lane_size());
  held_values_ =
      allocate<Array<Scalar, Exec>>(exec, "idem::GramAssembler::held_rows", held_.table().size() * plan_.panel_rows);
  cell_numbers_ = allocate<Array<int, Exec>>(exec, "idem::GramAssembler::cells", plan_.cell_numbers.size());
  copy_to_device(exec, cell_numbers_.data(), plan_.cell_numbers.data(), plan_.cell_numbers.size());
  if (is_shared || most_rows >= plan_.section_rows())
    totals_ = allocate<decltype(totals_)>(exec, "idem::GramAssembler::totals", lane_size());
  // One open section may arrive while another leaves.
  if (is_shared) mailbox_.make_room(exec, open_section_words());
  reset();
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::reset() {
  rows_ = taken_rows_ = 0;
  has_totals_ = is_in_pieces_ = false;
  asked_ = gram::Wanted{{options_.weighted, options_.structural}};
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::assemble(const Design<Scalar, Exec>& design, const Matrix& weights,
                                          const GramOutputs<Scalar, Exec>& outputs) {
  if (ranks().size() > 1) {
    const std::int64_t rows = made_together(ranks(), [&] {
      require_idle();
      return accept(design, weights);
    });
    return assemble_in_pieces(rows, [&](std::int64_t first, std::int64_t last) { add_accepted(first, last); }, outputs);
  }
  require_idle();
  check(outputs);
  const std::int64_t rows = accept(design, weights);
  ask(outputs.weighted.is_given || outputs.moments.is_given, outputs.structural.is_given);
  if (rows < plan_.section_rows()) {
    add_panels(given_, 0, rows, false);
    return write(outputs, bundled_lanes(nullptr));
  }
  add_accepted(0, rows);
  finish(outputs);
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::assemble_in_pieces(std::int64_t rows, const AddRows& add_rows,
                                                    const GramOutputs<Scalar, Exec>& outputs) {
  ranks().together([&] {
    require(rows >= 0, who, "there are ", rows, " rows");
    require_idle();
    check(outputs);
  });
  try {
    ranks().together([&] {
      const bool weighted = on_any(ranks(), outputs.weighted.is_given || outputs.moments.is_given);
      ask(weighted, on_any(ranks(), outputs.structural.is_given));
      is_in_pieces_ = true;
      add_own_rows(rows, add_rows);
      if (ranks().size() > 1) join_ranks();
    });
  } catch (...) {
    reset();
    throw;
  }
  finish(outputs);
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::require_idle() const {
  require(taken_rows_ == 0, who, "assemble would lose the ", taken_rows_,
          " rows added so far; call finish or reset first");
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::add(const Design<Scalar, Exec>& design, const Matrix& weights) {
  require(is_in_pieces_ || ranks().size() == 1, who, "on several ranks, call add from assemble_in_pieces");
  add_accepted(0, accept(design, weights));
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::add_accepted(std::int64_t begin, std::int64_t last) {
  if (begin == last) return;
  ask(asked_.kind[gram::weighted], asked_.kind[gram::structural]);
  if (taken_rows_ == 0) point_to_held_rows();
  taken_rows_ += last - begin;
  const std::int64_t first = held_rows() == 0 ? begin : min(last, begin + plan_.panel_rows - held_rows());
  hold(begin, first);
  if (first > begin && held_rows() == 0) {
    rows_ -= plan_.panel_rows;
    add_panels(held_, 0, plan_.panel_rows, true);
  }
  const std::int64_t end = last - (last - first) % plan_.panel_rows;
  add_panels(given_, first, end, true);
  hold(end, last);
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::add_held_rows() {
  const std::int64_t held = held_rows();
  rows_ -= held;
  add_panels(held_, 0, held, true);
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::finish(const GramOutputs<Scalar, Exec>& outputs) {
  require(is_in_pieces_ || ranks().size() == 1, who, "on several ranks, call assemble_in_pieces in place of finish");
  check(outputs);
  add_held_rows();
  if (!has_totals_) return write(outputs, bundled_lanes(heads_.data()));
  close_section();
  write(outputs, rounded_totals());
}

template <class Scalar, class Exec>
std::int64_t GramAssembly<Scalar, Exec>::accept(const Design<Scalar, Exec>& design, const Matrix& weights) {
  const gram::Shape shape = gram::shape_of(design.blocks(), design.response());
  shape.check_same(shape_);
  const int entries = gram::packed_size(shape.channels);
  require(!weights.is_given || (weights.rows == shape.rows && weights.columns == entries), who, "the weights are ",
          weights.rows, " by ", weights.columns, ", but ", shape.rows, " rows in ", shape.channels, " channels need ",
          shape.rows, " by ", entries);
  require(taken_rows_ == 0 || weights.is_given == has_weights_, who, "earlier rows came ",
          has_weights_ ? "with" : "without", " weights, and so must these");
  require(shape.rows <= options_.most_rows - taken_rows_, who, taken_rows_ + shape.rows,
          " rows exceed most_rows, which is ", options_.most_rows);
  if (shape.rows == 0) return 0;
  const auto checked = [&](const Matrix& matrix) {
    require(shape.rows == 1 || matrix.row_stride <= gram::most_stride_bytes / std::int64_t{sizeof(Scalar)}, who,
            "rows must be less than 4 GiB apart, but a View has a stride of ", matrix.row_stride);
    return matrix;
  };
  has_weights_ = weights.is_given;
  const auto matrix = [&](std::size_t block, int c) {
    return checked((block < design.blocks().size() ? design.blocks()[block] : design.response())[c]);
  };
  given_.point_to(exec_, plan_, shape.channels, list_pieces<Scalar>(shape_, plan_, matrix), checked(weights));
  return shape.rows;
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::check(const GramOutputs<Scalar, Exec>& outputs) const {
  const auto& pair = options_.block_pair;
  const std::int64_t rows = pair ? shape_.blocks[(*pair)[0]].width : shape_.columns();
  const std::int64_t columns = pair ? shape_.blocks[(*pair)[1]].width : shape_.columns();
  const auto check_one = [&](const char* name, const StridedMatrix<Scalar>& output, std::int64_t width, bool is_on) {
    if (!output.is_given) return;
    require(is_on, who, "the output '", name, "' is turned off in the options");
    require(output.rows == rows && output.columns == width, who, "the output '", name, "' is ", output.rows, " by ",
            output.columns, ", but must be ", rows, " by ", width);
  };
  require(!outputs.moments.is_given || (shape_.has_response && !pair), who,
          "moments need a design with a response, and all its blocks");
  check_one("weighted", outputs.weighted, columns, options_.weighted);
  check_one("structural", outputs.structural, columns, options_.structural);
  check_one("moments", outputs.moments, shape_.responses(), options_.weighted);
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::ask(bool weighted, bool structural) {
  asked_ = gram::Wanted{{weighted, structural}};
  wanted_ = gram::Wanted{{weighted && has_weights_, structural || (weighted && !has_weights_)}};
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::add_panels(const gram::Source<Scalar, Exec>& source, std::int64_t first,
                                            std::int64_t end, bool may_continue) {
  Pass pass{};
  std::copy_n(wanted_.kind, gram::kinds, pass.wants);
  pass.may_continue = may_continue;
  pass.panel_rows = plan_.panel_rows;
  pass.groups = plan_.groups;
  pass.cells = plan_.cells;
  pass.lanes = plan_.lanes;
  pass.heads = heads_.data();
  pass.tails = tails_.data();
  for (pass.first_row = first; pass.first_row < end; pass.first_row += pass.rows) {
    pass.rows = static_cast<int>(min(end - pass.first_row, plan_.section_rows() - rows_));
    pass.first_lane = static_cast<int>(rows_ / plan_.panel_rows % plan_.lanes);
    pass.unopened_lanes = plan_.lanes - lanes_for(rows_);
    source.describe(pass);
    if (plan_.cells > 0 && pass.wanted() != 0) traverse_(plan_, pass);
    rows_ += pass.rows;
    if (rows_ == plan_.section_rows()) close_section();
  }
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::hold(std::int64_t first, std::int64_t end) {
  if (first == end) return;
  for_each_index("idem::GramAssembler::hold_rows", exec_, held_.table().size() * (end - first),
                 gram::CopyRows<Scalar>{given_.table().data(), held_.table().data(), first, held_rows(), end - first});
  rows_ += end - first;
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::point_to_held_rows() {
  const auto columns_from = [&](std::int64_t first, std::int64_t count) {
    return Matrix{held_values_.data() + first * plan_.panel_rows, plan_.panel_rows, count, 1, plan_.panel_rows, true};
  };
  const auto matrix = [&](std::size_t block, int c) {
    return columns_from(c * plan_.columns() + plan_.first_column[block], shape_.blocks[block].width);
  };
  held_.point_to(exec_, plan_, shape_.channels, list_pieces<Scalar>(shape_, plan_, matrix),
                 columns_from(plan_.channels * plan_.columns(), gram::packed_size(shape_.channels)));
}

template <class Scalar, class Exec>
gram::Lanes GramAssembly<Scalar, Exec>::bundled_lanes(const gram::Head* heads) {
  gram::Lanes lanes{heads, tails_.data(), lane_size(), lanes_for(std::exchange(rows_, 0))};
  if (lanes.count > gram::bundle_lanes) {
    constexpr int width = runs_on_host<Exec> ? 64 : 1;
    const int bundles = divide_up(lanes.count, gram::bundle_lanes);
    for_each_index("idem::GramAssembler::add_lanes", exec_, bundles * lane_size() / width,
                   gram::AddBundles<width>{lanes, bundles_.data(), wanted_});
    lanes = gram::Lanes{nullptr, bundles_.data(), lane_size(), bundles};
  }
  return lanes;
}

template <class Scalar, class Exec>
void GramAssembly<Scalar, Exec>::write(const GramOutputs<Scalar, Exec>& outputs, const gram::Lanes& lanes) {
  reset();
  const auto& pair = options_.block_pair;
  const int row = pair ? plan_.first_column[(*pair)[0]] : 0, column = pair ? plan_.first_column[(*pair)[1]] : 0;
  const gram::Kind with_weights = has_weights_ ? gram::weighted : gram::structural;
  const gram::WriteOutputs<Scalar> kernel{{outputs.weighted, with_weights, row, column},
                                          {outputs.structural, gram::structural, row, column},
                                          {outputs.moments, with_weights, 0, plan_.first_column.back()},
                                          lanes,
                                          cell_numbers_.data(),
                                          plan_.groups};
  for_each_index("idem::GramAssembler::write", exec_, kernel.size(), kernel);
}

IDEM_INSTANTIATE(class GramAssembly)

}  // namespace idem::detail
