#include <idem/gram_assembler.hpp>

#include "c/context.hpp"
#include "ranks/collectives.hpp"

namespace idem::c {
namespace {

template <class Scalar>
int gram(idem_context* context, std::int64_t rows, std::int64_t columns, int channels, const Scalar* x,
         const Scalar* weights, Scalar* weighted, Scalar* structural) {
  return run_in(context, [&]<class Exec>(Context& state, const Exec& exec) {
    using Assembler = GramAssembler<Scalar, Exec>;
    state.ranks.together([&] {
      require(rows >= 0 && columns >= 0 && channels >= 1 && channels <= 8, "idem_gram: the design is ", rows, " by ",
              columns, " in ", channels, " channels, of which there are 1 to 8");
      given("x", x, std::min(rows, columns));
      std::vector<typename Design<Scalar, Exec>::Channel> block;
      block.reserve(channels);
      for (int c = 0; c < channels; ++c)
        block.emplace_back(Matrix<const Scalar, Exec>(x + c * rows * columns, rows, columns));
      Design<Scalar, Exec> design;
      design.add_block(block);

      // All ranks build a new assembler, or none does.
      const Context::Shape shape{rows, columns, channels};
      if (detail::on_any(state.ranks, !state.has<Assembler>(shape))) state.forget();
      GramOptions options;
      options.most_rows = rows;
      auto& assembler = state.keep<Assembler>(shape, [&] { return Assembler(exec, design, options, state.ranks); });
      typename Assembler::Weights packed;
      typename Assembler::Outputs outputs;
      if (weights != nullptr) packed = Matrix<const Scalar, Exec>(weights, rows, channels * (channels + 1) / 2);
      if (weighted != nullptr) outputs.weighted = Matrix<Scalar, Exec>(weighted, columns, columns);
      if (structural != nullptr) outputs.structural = Matrix<Scalar, Exec>(structural, columns, columns);
      assembler.assemble(design, packed, outputs);
    });
    detail::fence(exec, "idem::c::gram");
    return IDEM_SUCCESS;
  });
}

}  // namespace
}  // namespace idem::c

int idem_gram(idem_context* context, int64_t rows, int64_t columns, int channels, const double* x,
              const double* weights, double* weighted, double* structural) {
  return idem::c::gram(context, rows, columns, channels, x, weights, weighted, structural);
}

int idem_gram_f32(idem_context* context, int64_t rows, int64_t columns, int channels, const float* x,
                  const float* weights, float* weighted, float* structural) {
  return idem::c::gram(context, rows, columns, channels, x, weights, weighted, structural);
}
