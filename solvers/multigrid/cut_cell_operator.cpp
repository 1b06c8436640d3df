#include "multigrid/cut_cell_kernels.hpp"
#include "multigrid/stencil_product.hpp"

namespace idem {
namespace detail {

template <class Exec>
CutCellKernels<Exec>::CutCellKernels(const Exec& exec, CutCellInputs<Exec> inputs)
    : Base(inputs.view().box.cells(), inputs.ranks()),
      exec_(exec),
      inputs_(std::move(inputs)),
      stencil_(exec, inputs_.view()),
      null_space_(exec, this->size(), this->ranks()) {}

template <class Exec>
void CutCellKernels<Exec>::assign(const CutCellCoefficients<Exec>& coefficients) {
  whole_ = false;
  change([&](const Exec& exec, auto& inputs) { inputs.assign(exec, coefficients); });
  whole_ = true;
}

template <class Exec>
void CutCellKernels<Exec>::refresh(const Exec& exec) {
  if (!stale_) return;
  require(whole_, "idem::CutCellOperator: the last assign failed; assign valid coefficients first");
  stencil_.derive(exec, inputs_);
  if (Halo<Exec>* const ghosts = inputs_.halo())
    ghosts->find_inner(exec, LinksToAGhost<double>{stencil_.view().links, ghosts->numbering(), 0});
  null_space_.find(exec, stencil_.view(), halo());
  stale_ = false;
  ++version_;
}

template <class Exec>
void CutCellKernels<Exec>::apply(const Exec& exec, const double* x, double* y, Gate gate) const {
  this->with_ghosts(exec, x, [&](const double* whole, const Arrival& arrival) {
    sweep("idem::CutCellOperator::apply", exec, this->domain(),
          StencilStep<StencilOutput::product>(stencil_.view(), nullptr, whole, y, {gate, {}, nullptr}), {}, 0, arrival);
  });
}

template <class Exec>
void CutCellKernels<Exec>::apply_and_dot(const Exec& exec, double* x, double* y, const ProductSink& sink) const {
  sweep("idem::CutCellOperator::apply", exec, this->domain(),
        StencilStep<StencilOutput::product_and_dot>(stencil_.view(), nullptr, x, y, sink), sink.partials, 0,
        start_sharing(exec, halo(), x));
}

template <class Exec>
void CutCellKernels<Exec>::residual(const Exec& exec, const double* b, double* x, double* r) const {
  sweep("idem::CutCellOperator::residual", exec, this->domain(),
        StencilStep<StencilOutput::residual>(stencil_.view(), b, x, r, {}), {}, 0, start_sharing(exec, halo(), x));
}

template <class Exec>
void CutCellKernels<Exec>::diagonal(const Exec& exec, double* out) const {
  const StencilView a = stencil_.view();
  for_each_index(
      "idem::CutCellOperator::diagonal", exec, this->size(),
      KOKKOS_LAMBDA(std::int64_t g) { out[g] = a.diagonal(static_cast<int>(g)); });
}

template <class Exec>
auto CutCellKernels<Exec>::default_preconditioner(const Exec& exec, const std::shared_ptr<Base>& self) const
    -> std::shared_ptr<Base> {
  return MultigridFactory<Exec>::make(exec, self, {});
}

/// Rows are sorted by column. A link that doubles a face stays a second entry.
template <class Exec>
void export_rows(const Exec& exec, const StencilView& a, const Numbering& numbering, Array<std::int64_t, Exec>& offsets,
                 Array<int, Exec>& columns, Array<double, Exec>& values) {
  const char* const label = "idem::CutCellOperator::to_crs";
  const int cells = a.box.cells();
  const auto starts = offsets = allocate<Array<std::int64_t, Exec>>(exec, label, cells + 1);
  const std::int64_t entries = lay_out(
      label, exec, cells + 1,
      KOKKOS_LAMBDA(std::int64_t g) {
        int count = g < cells ? 1 : 0;
        if (g < cells) a.for_each_neighbour(static_cast<int>(g), [&](int) { ++count; });
        return count;
      },
      KOKKOS_LAMBDA(std::int64_t g, std::int64_t start) { starts(g) = start; });
  const auto column = columns = allocate<Array<int, Exec>>(exec, label, entries);
  const auto value = values = allocate<Array<double, Exec>>(exec, label, entries);
  for_each_index(
      label, exec, cells, KOKKOS_LAMBDA(std::int64_t row) {
        const auto g = static_cast<int>(row);
        std::int64_t end = starts(g);
        const auto insert = [&](int local, double weight) {
          const auto other = static_cast<int>(numbering.global_of(local));
          std::int64_t k = end++;
          for (; k > starts(g) && column(k - 1) > other; --k) {
            column(k) = column(k - 1);
            value(k) = value(k - 1);
          }
          column(k) = other;
          value(k) = -weight;
        };
        a.for_each_coupling(g, insert);
        insert(g, (a.flags[g] & active_flag) != 0 ? -a.diagonal(g) : -1);
      });
  fence(exec, label);
}

template <class Exec>
CutCellKernels<Exec>& kernels_of(const CutCellOperator<Exec>& a) {
  return static_cast<CutCellKernels<Exec>&>(*a.kernels());
}

IDEM_INSTANTIATE_ON_SPACES(class CutCellKernels)

}  // namespace detail

template <class Exec>
CutCellOperator<Exec>::CutCellOperator(const Exec& exec, const Grid& grid, const Coefficients& coefficients,
                                       const Slab& slab)
    : LinearOperator<double, Exec>(exec, detail::made_together(slab.ranks, [&] {
                                     return std::make_shared<detail::CutCellKernels<Exec>>(
                                         exec, detail::CutCellInputs<Exec>(exec, grid, slab));
                                   })) {
  assign(coefficients);
  this->refresh();
}

template <class Exec>
void CutCellOperator<Exec>::assign(const Coefficients& coefficients) const {
  detail::kernels_of(*this).assign(coefficients);
}

template <class Exec>
void CutCellOperator<Exec>::assign_links(const detail::LinkField<Exec>& links) const {
  detail::kernels_of(*this).change([&](const Exec& exec, auto& inputs) { inputs.assign_links(exec, links); });
}

template <class Exec>
void CutCellOperator<Exec>::scatter(Coefficient target, const typename Coefficients::Integers& indices,
                                    const typename Coefficients::Reals& values) const {
  detail::kernels_of(*this).change(
      [&](const Exec& exec, auto& inputs) { inputs.scatter(exec, target, indices, values); });
}

template <class Exec>
void CutCellOperator<Exec>::scatter_mask(const typename Coefficients::Integers& cells,
                                         const typename Coefficients::Integers& active) const {
  auto& kernels = detail::kernels_of(*this);
  // The excess is derived afresh after any change, so it can serve as scratch.
  kernels.change([&](const Exec& exec, auto& inputs) {
    inputs.scatter_mask(exec, cells, active, kernels.stencil().view().excess);
  });
}

template <class Exec>
auto CutCellOperator<Exec>::exported() const -> Exported {
  this->refresh();
  const auto& kernels = detail::kernels_of(*this);
  Exported csr;
  csr.whole_cells = kernels.inputs().slabs().whole_cells();
  detail::require(csr.whole_cells <= INT32_MAX, "idem::CutCellOperator: ", csr.whole_cells,
                  " cells are too many for to_crs");
  detail::export_rows(this->execution_space(), kernels.stencil().view(), kernels.inputs().view().numbering, csr.offsets,
                      csr.columns, csr.values);
  return csr;
}

IDEM_INSTANTIATE_ON_SPACES(class CutCellOperator)

}  // namespace idem
