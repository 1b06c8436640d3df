// Joins the assembly to the traversal that suits the execution space.
#include "gram/assembly.hpp"
#include "gram/device_pass.hpp"
#include "gram/host_pass.hpp"

namespace idem {
namespace {

namespace gram = detail::gram;

constexpr const char* label = "idem::GramAssembler::add_panels";

template <class Scalar, class Exec>
typename detail::GramAssembly<Scalar, Exec>::Traversal make_traversal(const Exec& exec, const gram::Plan& shape) {
  if constexpr (detail::runs_on_host<Exec>) {
    const detail::Workers<Exec> workers(exec, "idem::GramAssembler::scratch", gram::host_scratch_bytes(shape));
    return [exec, workers](const gram::Plan& plan, const gram::Pass<Scalar>& pass) {
      const std::vector<gram::Patch> patches = gram::cut_into_patches(plan, pass.starts(), workers.count());
      const std::int64_t count = std::ssize(patches);
      workers.for_each_task(label, exec, pass.starts() * count, [&](const detail::Worker& worker) {
        gram::run_host_task(plan, pass, patches[worker.index % count], static_cast<int>(worker.index / count),
                            worker.scratch);
      });
    };
  } else {
    const auto tiles =
        detail::allocate<detail::Array<gram::Tile, Exec>>(exec, "idem::GramAssembler::tiles", shape.tiles.size());
    detail::copy_to_device(exec, tiles.data(), shape.tiles.data(), tiles.size());
    return [exec, tiles](const gram::Plan& plan, const gram::Pass<Scalar>& pass) {
      const auto launch = [&](const detail::League& league, const auto& kernel) {
        detail::for_each_warp_team(label, exec, league, kernel);
      };
      gram::with_channels(plan.channels, [&](auto channels) {
        gram::run_device_pass<decltype(channels)::value>(plan, tiles.data(), pass, detail::scratch_limit(exec), launch);
      });
    };
  }
}

}  // namespace

template <class Scalar, class Exec>
GramAssembler<Scalar, Exec>::GramAssembler(const Exec& exec, const Design<Scalar, Exec>& design,
                                           const GramOptions& options, const Ranks& ranks) {
  ranks.together([&] {
    assembly_ = std::make_unique<detail::GramAssembly<Scalar, Exec>>(
        exec, design, options, ranks, [&](const gram::Plan& plan) { return make_traversal<Scalar>(exec, plan); });
  });
}

template <class Scalar, class Exec>
void GramAssembler<Scalar, Exec>::assemble_in_pieces(std::int64_t rows, const AddRows& add_rows,
                                                     const Outputs& outputs) {
  assembly_->assemble_in_pieces(rows, add_rows, outputs);
}

template <class Scalar, class Exec>
void GramAssembler<Scalar, Exec>::assemble(const Design<Scalar, Exec>& design, const Weights& weights,
                                           const Outputs& outputs) {
  assembly_->assemble(design, weights, outputs);
}

template <class Scalar, class Exec>
void GramAssembler<Scalar, Exec>::add(const Design<Scalar, Exec>& design, const Weights& weights) {
  assembly_->add(design, weights);
}

template <class Scalar, class Exec>
void GramAssembler<Scalar, Exec>::finish(const Outputs& outputs) {
  assembly_->finish(outputs);
}

template <class Scalar, class Exec>
void GramAssembler<Scalar, Exec>::reset() {
  (*assembly_).reset();
}

template <class Scalar, class Exec>
GramAssembler<Scalar, Exec>::GramAssembler(GramAssembler&&) noexcept = default;
template <class Scalar, class Exec>
GramAssembler<Scalar, Exec>& GramAssembler<Scalar, Exec>::operator=(GramAssembler&&) noexcept = default;
template <class Scalar, class Exec>
GramAssembler<Scalar, Exec>::~GramAssembler() = default;

IDEM_INSTANTIATE(class GramAssembler)

}  // namespace idem
