#include "multigrid/cut_cell_kernels.hpp"

namespace idem {
namespace detail {

enum class StencilOutput { product, product_and_dot, residual };

/// A cell moves 41 bytes: x, three weights, its flags and y.
template <StencilOutput Output>
struct StencilStep {
  static constexpr int sums = Output == StencilOutput::product_and_dot ? 1 : 0;
  StencilView a;
  int stride[3];
  int reach, cells;
  const double* b;
  const double* x;
  double* y;
  ProductSink sink;

  StencilStep(const StencilView& view, const double* rhs, const double* in, double* out, const ProductSink& to)
      : a(view),
        stride{a.box.stride(0), a.box.stride(1), a.box.stride(2)},
        reach(a.box.widest_stride()),
        cells(a.box.cells()),
        b(rhs),
        x(in),
        y(out),
        sink(to) {}

  KOKKOS_FORCEINLINE_FUNCTION bool load() const { return sink.gate.is_open(); }

  /// Away from the ends of the vector it loads first and selects afterwards: loads that wait for flags are slow, and
  /// what lies behind a closed face may be NaN.
  template <bool NearEnd>
  KOKKOS_FORCEINLINE_FUNCTION double row(std::int64_t g) const {
    const unsigned flags = a.flags[g];
    const double centre = x[g];
    double sum = 0;
    IDEM_UNROLL
    for (int side = 0; side < 6; ++side) {
      const bool open = (flags >> side & 1) != 0;
      const std::int64_t step = NearEnd && !open ? 0 : stride[side / 2];
      const double weight = a.faces[side / 2][side % 2 == 1 ? g : g - step];
      const double with_face = fma(weight, centre - x[side % 2 == 1 ? g + step : g - step], sum);
      sum = open ? with_face : sum;
    }
    if ((flags & has_excess_flag) != 0) sum = fma(a.excess[g], centre, sum);
    return sum;
  }

  template <class Strip, class LaneSums = int>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Strip& strip, [[maybe_unused]] LaneSums&& sum = 0) const {
    PerLane<Strip, double> product{};
    if (strip.first < reach || strip.first + strip_lanes + reach > cells) {
      strip.each([&](int lane) { product[lane] = row<true>(strip.first + lane); });
    } else {
      strip.each([&](int lane) { product[lane] = row<false>(strip.first + lane); });
    }
    if (a.links.touch_strip(strip.first)) {
      strip.each([&](int lane) {
        const std::int64_t g = strip.first + lane;
        a.links.for_each(
            g, [&](int other, double weight) { product[lane] = fma(weight, x[g] - x[other], product[lane]); });
      });
    }
    strip.each([&](int lane) {
      const std::int64_t g = strip.first + lane;
      if constexpr (sums > 0) sum[0][lane] = fma(x[g], product[lane], sum[0][lane]);
      y[g] = Output == StencilOutput::residual ? b[g] - product[lane] : product[lane];
    });
  }

  KOKKOS_INLINE_FUNCTION void finish(const Sums<1>& totals) const { *sink.products = totals[0]; }
};

template <class Exec>
CutCellKernels<Exec>::CutCellKernels(const Exec& exec, CutCellInputs<Exec> inputs)
    : Base(inputs.view().box.cells()),
      exec_(exec),
      inputs_(std::move(inputs)),
      stencil_(exec, inputs_.view()),
      null_space_(exec, this->size()) {}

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
  stencil_.derive(exec, inputs_.view());
  null_space_.find(exec, stencil_.view());
  stale_ = false;
  ++version_;
}

template <class Exec>
void CutCellKernels<Exec>::apply(const Exec& exec, const double* x, double* y, Gate gate) const {
  sweep("idem::CutCellOperator::apply", exec, this->domain(),
        StencilStep<StencilOutput::product>(stencil_.view(), nullptr, x, y, {gate, {}, nullptr}));
}

template <class Exec>
void CutCellKernels<Exec>::apply_and_dot(const Exec& exec, const double* x, double* y, const ProductSink& sink) const {
  sweep("idem::CutCellOperator::apply", exec, this->domain(),
        StencilStep<StencilOutput::product_and_dot>(stencil_.view(), nullptr, x, y, sink), sink.partials);
}

template <class Exec>
void CutCellKernels<Exec>::residual(const Exec& exec, const double* b, const double* x, double* r) const {
  sweep("idem::CutCellOperator::residual", exec, this->domain(),
        StencilStep<StencilOutput::residual>(stencil_.view(), b, x, r, {}));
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
  return MultigridFactory<Exec>::make(exec, self, false);
}

/// Rows are sorted by column. A link that doubles a face stays a second entry.
template <class Exec>
void export_rows(const Exec& exec, const StencilView& a, Array<std::int64_t, Exec>& offsets, Array<int, Exec>& columns,
                 Array<double, Exec>& values) {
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
        const auto insert = [&](int other, double weight) {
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
CutCellOperator<Exec>::CutCellOperator(const Exec& exec, const Grid& grid, const Coefficients& coefficients)
    : LinearOperator<double, Exec>(
          exec, std::make_shared<detail::CutCellKernels<Exec>>(exec, detail::CutCellInputs<Exec>(exec, grid))) {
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
  detail::export_rows(kernels.exec(), kernels.stencil().view(), csr.offsets, csr.columns, csr.values);
  return csr;
}

IDEM_INSTANTIATE_ON_SPACES(class CutCellOperator)

}  // namespace idem
