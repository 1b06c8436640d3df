// The state of a GramAssembler: the totals of past sections, the lanes' sums in the open one, and the rows of a panel
// that is not yet full.
#pragma once

#include "gram/shape.hpp"
#include "gram/source.hpp"
#include "gram/totals.hpp"
#include "ranks/route.hpp"

#include <functional>

namespace idem::detail {

template <class Scalar, class Exec>
class GramAssembly {
  using Matrix = StridedMatrix<const Scalar>;
  using Pass = gram::Pass<Scalar>;

 public:
  /// Runs a pass on the instance.
  using Traversal = std::function<void(const gram::Plan&, const Pass&)>;
  using AddRows = typename GramAssembler<Scalar, Exec>::AddRows;

  GramAssembly(const Exec& exec, const Design<Scalar, Exec>& design, const GramOptions& options, const Ranks& ranks,
               const std::function<Traversal(const gram::Plan&)>& make_traversal);

  void assemble(const Design<Scalar, Exec>& design, const Matrix& weights, const GramOutputs<Scalar, Exec>& outputs);
  void assemble_in_pieces(std::int64_t rows, const AddRows& add_rows, const GramOutputs<Scalar, Exec>& outputs);
  void add(const Design<Scalar, Exec>& design, const Matrix& weights);
  void finish(const GramOutputs<Scalar, Exec>& outputs);
  void reset();

 private:
  /// Checks the next rows, points the source to them, and returns their number.
  std::int64_t accept(const Design<Scalar, Exec>& design, const Matrix& weights);
  void check(const GramOutputs<Scalar, Exec>& outputs) const;
  void require_idle() const;
  void ask(bool weighted, bool structural);
  void add_panels(const gram::Source<Scalar, Exec>& source, std::int64_t first, std::int64_t end, bool may_continue);
  void hold(std::int64_t first, std::int64_t end);
  void point_to_held_rows();
  void add_accepted(std::int64_t begin, std::int64_t last);
  void add_held_rows();
  /// The open section's lanes, in few enough to add up. It leaves no section open.
  gram::Lanes bundled_lanes(const gram::Head* heads);
  void write(const GramOutputs<Scalar, Exec>& outputs, const gram::Lanes& lanes);

  void open_totals();
  void close_section();
  gram::Lanes rounded_totals();
  std::array<std::span<std::uint32_t>, 3> open_section() const;
  std::int64_t open_section_words() const;
  void swap_open_section(bool sends, bool receives);
  void add_own_rows(std::int64_t rows, const AddRows& add_rows);
  void join_ranks();

  const Ranks& ranks() const { return mailbox_.ranks(); }
  std::int64_t held_rows() const { return rows_ % plan_.panel_rows; }
  std::int64_t lane_size() const { return std::int64_t{plan_.cells} * gram::cell_sums; }
  int lanes_for(std::int64_t rows) const {
    return static_cast<int>(divide_up(min<std::int64_t>(rows, plan_.lanes * plan_.panel_rows), plan_.panel_rows));
  }

  Exec exec_;
  GramOptions options_;
  gram::Shape shape_;
  gram::Plan plan_;
  Traversal traverse_;
  gram::Source<Scalar, Exec> given_, held_;
  Array<gram::Head, Exec> heads_;
  Array<double, Exec> tails_, bundles_;
  Array<Scalar, Exec> held_values_;
  Array<int, Exec> cell_numbers_;
  Array<OrderFreeAccumulator<double>, Exec> totals_;
  Mailbox<Exec> mailbox_;

  /// In the open section, and by this rank in all.
  std::int64_t rows_ = 0, taken_rows_ = 0;
  /// Without weights both Grams are the structural one.
  bool has_weights_ = false, has_totals_ = false, is_in_pieces_ = false;
  /// Which Grams the caller asks for, and which sums that takes.
  gram::Wanted asked_{}, wanted_{};
};

}  // namespace idem::detail
