#include <idem/gram_assembler.hpp>

#include "blas.hpp"
#include "core/team.hpp"

namespace idem::bench {

constexpr int channels = 4, packed = 10;

/// The arguments are n, p, and whether the matrices are stored by columns.
struct GramInput {
  using Matrix = Kokkos::View<double**, Kokkos::LayoutStride, Exec>;

  explicit GramInput(const benchmark::State& state)
      : n(state.range(0)),
        p(state.range(1)),
        by_columns(state.range(2) != 0),
        x(random_vector(channels * n * p, 0)),
        h(random_vector(packed * n, 1)),
        weighted("weighted", p, p),
        structural("structural", p, p) {}

  /// The channels are stacked.
  Matrix part(int c, std::int64_t first_column, std::int64_t columns) const {
    const std::int64_t row_stride = by_columns ? 1 : p, column_stride = by_columns ? channels * n : 1;
    return Matrix(x.data() + c * n * row_stride + first_column * column_stride,
                  Kokkos::LayoutStride(n, row_stride, columns, column_stride));
  }
  Matrix weights() const {
    return Matrix(h.data(), Kokkos::LayoutStride(n, by_columns ? 1 : packed, packed, by_columns ? n : 1));
  }

  std::int64_t n, p;
  bool by_columns;
  Vector x, h;
  Kokkos::View<double**, Exec> weighted, structural;
};

/// H·X for one row and column.
KOKKOS_FORCEINLINE_FUNCTION void weigh_entry(const double* __restrict x, double* __restrict y,
                                             std::int64_t channel_stride, const double* __restrict h,
                                             std::int64_t entry_stride) {
  const double a = x[0], b = x[channel_stride], c = x[2 * channel_stride], d = x[3 * channel_stride];
  const auto row = [&](int i, int j, int k, int l) {
    return fma(h[i * entry_stride], a,
               fma(h[j * entry_stride], b, fma(h[k * entry_stride], c, h[l * entry_stride] * d)));
  };
  y[0] = row(0, 1, 2, 3);
  y[channel_stride] = row(1, 4, 5, 6);
  y[2 * channel_stride] = row(2, 5, 7, 8);
  y[3 * channel_stride] = row(3, 6, 8, 9);
}

/// A CPU takes a row at a time, so that it vectorises.
void weigh_rows(const GramInput& input, double* y) {
  const auto p = static_cast<unsigned>(input.p);
  const unsigned run = detail::runs_on_host<Exec> ? p : 1;
  const std::int64_t size = input.n * p;
  const double *x = input.x.data(), *h = input.h.data();
  detail::for_each_index(
      "weigh", Exec(), size / run, KOKKOS_LAMBDA(std::int64_t index) {
        const std::int64_t first = index * run, row = static_cast<unsigned>(first) / p;
        IDEM_SIMD_LOOP
        for (std::int64_t k = first; k < first + run; ++k) weigh_entry(x + k, y + k, size, h + packed * row, 1);
      });
}

namespace {

void time_assembly(benchmark::State& state, const GramInput& input, const Design<double>& design,
                   const GramAssembler<double>::Weights& weights, bool both = true) {
  GramAssembler gram(Exec(), design);
  GramOutputs<double, Exec> outputs{input.weighted, input.structural};
  if (!both) outputs.structural = {};
  time_runs(state, [&] { gram.assemble(design, weights, outputs); });
}

void gram_idem(benchmark::State& state) {
  const GramInput input(state);
  const auto all = [&](int c) { return input.part(c, 0, input.p); };
  time_assembly(state, input, Design<double>().add_block(all(0), all(1), all(2), all(3)), input.weights());
}

/// Four blocks, each in one channel.
void gram_absent(benchmark::State& state) {
  const GramInput input(state);
  Design<double> design;
  for (int c = 0; c < channels; ++c) {
    std::vector<Design<double>::Channel> block(channels, absent);
    const std::int64_t first = c * input.p / channels;
    block[c] = input.part(c, first, (c + 1) * input.p / channels - first);
    design.add_block(block);
  }
  time_assembly(state, input, design, input.weights());
}

/// XᵀWX or XᵀX alone, of the 4n stacked rows.
void time_stacked(benchmark::State& state, bool has_weights) {
  const GramInput input(state);
  const GramInput::Matrix first = input.part(0, 0, input.p);
  const GramInput::Matrix x(first.data(),
                            Kokkos::LayoutStride(channels * input.n, first.stride(0), input.p, first.stride(1)));
  const GramInput::Matrix weights(input.h.data(), Kokkos::LayoutStride(channels * input.n, 1, 1, 1));
  time_assembly(state, input, x,
                has_weights ? GramAssembler<double>::Weights(weights) : GramAssembler<double>::Weights(), false);
}

void gram_one_channel(benchmark::State& state) { time_stacked(state, true); }
void gram_plain(benchmark::State& state) { time_stacked(state, false); }

/// Forms H·X if `both` Grams are wanted, and then each with the faster of GEMM and SYRK.
void time_blas(benchmark::State& state, bool both) {
  const GramInput input(state);
  const Vector y("y", input.x.size());
  const Blas blas;
  const auto multiply = [&](bool triangle, const Vector& right, double* result) {
    const auto p = static_cast<int>(input.p), depth = static_cast<int>(channels * input.n);
    triangle ? blas.syrk(false, p, depth, input.x.data(), right.data(), result)
             : blas.gemm(false, p, depth, input.x.data(), right.data(), result);
  };
  const auto triangle_is_faster = [&](const Vector& right) {
    const auto seconds = [&](bool triangle) {
      multiply(triangle, right, input.weighted.data());
      return seconds_for([&] { multiply(triangle, right, input.weighted.data()); });
    };
    return seconds(true) < seconds(false);
  };
  weigh_rows(input, y.data());
  const bool for_weighted = both && triangle_is_faster(y), for_structural = triangle_is_faster(input.x);
  time_runs(state, [&] {
    multiply(for_structural, input.x, input.structural.data());
    if (!both) return;
    weigh_rows(input, y.data());
    multiply(for_weighted, y, input.weighted.data());
  });
  name_peer(state);
}

void gram_blas(benchmark::State& state) { time_blas(state, true); }
void gram_plain_blas(benchmark::State& state) { time_blas(state, false); }

/// A CPU gets a tenth of the rows of the large cases.
template <int Layouts>
void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond);
  const std::vector<std::pair<int, int>> shapes{{20'000, 48},    {4'000'000, 14}, {4'000'000, 16}, {2'000'000, 32},
                                                {2'000'000, 33}, {1'000'000, 64}, {1'000'000, 65}, {500'000, 128},
                                                {500'000, 129},  {400'000, 164},  {400'000, 200},  {200'000, 512},
                                                {50'000, 2048}};
  for (const auto& [n, p] : shapes) {
    for (int layout = 0; layout < Layouts; ++layout)
      benchmark->Args({detail::runs_on_host<Exec> && n > 20'000 ? n / 10 : n, p, layout});
  }
}

void few_sizes(benchmark::internal::Benchmark* benchmark) {
  const int scale = detail::runs_on_host<Exec> ? 10 : 1;
  benchmark->UseManualTime()->Unit(benchmark::kMillisecond);
  for (const auto& [n, p] : {std::pair{2'000'000, 33}, {1'000'000, 64}, {200'000, 512}, {12'510, 3001}})
    benchmark->Args({n / scale, p, 0});
}

BENCHMARK(gram_idem)->Apply(sizes<2>);
BENCHMARK(gram_blas)->Apply(sizes<1>);
BENCHMARK(gram_absent)->Apply(few_sizes);
BENCHMARK(gram_one_channel)->Apply(few_sizes);
BENCHMARK(gram_plain)->Apply(few_sizes);
BENCHMARK(gram_plain_blas)->Apply(few_sizes);

}  // namespace
}  // namespace idem::bench
