#include <idem/algebraic_multigrid.hpp>

#include "amg/hierarchy.hpp"
#include "core/hash.hpp"
#include "sparse/csr_passes.hpp"
#include "sparse/own_result.hpp"

#include <iomanip>

namespace idem {
namespace detail::amg {

template <class Exec>
std::uint64_t digest_of(const Exec& exec, const Csr<double>& a) {
  std::uint64_t digest = 0;
  Kokkos::parallel_reduce(
      "idem::AlgebraicMultigrid::digest", light_weight(IndexRange<Exec>(exec, 0, divide_up(a.entries, 4))),
      KOKKOS_LAMBDA(std::int64_t group, std::uint64_t& sum) {
        for (std::int64_t k = 4 * group; k < 4 * group + 4; ++k) sum += digest_term(a.values, min(k, a.entries - 1));
      },
      digest);
  return digest;
}

/// Validates the arguments, and copies the vectors by rows.
template <class Exec>
Array<double, Exec> checked_near_null(const Exec& exec, const SharedCsr<double>& a, const AmgOptions& options,
                                      const StridedMatrix<const double>& given) {
  const char* const name = "idem::AlgebraicMultigrid";
  CsrPasses<double, Exec>::validate(exec, a);
  require(options.block_size >= 1 && options.block_size <= AmgOptions::widest_block, name, ": block_size is ",
          options.block_size, "; it must be from 1 to ", AmgOptions::widest_block);
  require(a.rows % options.block_size == 0, name, ": the matrix's ", a.rows, " rows are no multiple of the block size ",
          options.block_size);
  if (!given.is_given) return {};
  require(given.rows == a.rows, name, ": the matrix has ", a.rows, " rows, but the near-null vectors have ",
          given.rows);
  require(given.columns >= 1 && given.columns <= AmgOptions::widest_block, name, ": there are ", given.columns,
          " near-null vectors; there must be from 1 to ", AmgOptions::widest_block);
  const std::int64_t count = given.rows * given.columns;
  auto copy = allocate<Array<double, Exec>>(exec, name, count);
  double* const values = copy.data();
  const std::int64_t bad = find_first(
      name, exec, count,
      KOKKOS_LAMBDA(std::int64_t i) { return !is_finite(values[i] = given(i / given.columns, i % given.columns)); });
  require(bad == count, name, ": near-null vector ", bad % given.columns, " is not finite in row ",
          bad / given.columns);
  return copy;
}

template <class Exec>
class AmgKernels final : public OperatorKernels<double, Exec> {
 public:
  AmgKernels(const Exec& exec, const SharedCsr<double>& a, const AmgOptions& options,
             const StridedMatrix<const double>& near_null)
      : OperatorKernels<double, Exec>(a.rows),
        a_(a),
        near_null_(checked_near_null(exec, a, options, near_null)),
        product_(allocate<Array<double, Exec>>(exec, "idem::AlgebraicMultigrid::product", 1)),
        hierarchy_(exec, a, options, near_null_.data(), static_cast<int>(near_null.columns)) {
    rebuild(exec);
  }

  void rebuild(const Exec& exec) {
    digest_.reset();
    hierarchy_.build();
    digest_ = digest_of(exec, a_);
  }

  /// After a failure part of the way, such as a lack of memory.
  bool is_stale() const override { return !digest_; }

  void refresh(const Exec& exec) override {
    if (is_stale()) return rebuild(exec);
    const std::uint64_t digest = digest_of(exec, a_);
    if (digest == digest_) return;
    digest_.reset();
    hierarchy_.refresh();
    digest_ = digest;
  }

  void precondition(const Exec& exec, Domain /*domain*/, const double* r, const double* /*q*/, double* /*z*/,
                    const ProductSink& sink) const override {
    std::visit([&](const auto& cycle) { cycle.run(exec, r, 1, sink); }, hierarchy_.cycle());
  }

  OwnResult own_result() const override {
    if (const auto* const in_float = std::get_if<0>(&hierarchy_.cycle())) return {in_float->result(), nullptr};
    return {nullptr, std::get<1>(hierarchy_.cycle()).result()};
  }

  void apply(const Exec& exec, const double* x, double* y, Gate gate) const override {
    const double scale = cycle_input_scale(exec, this->domain(), x);
    std::visit(
        [&](const auto& cycle) {
          cycle.run(exec, x, scale, {gate, hierarchy_.partial_sums(), product_.data()});
          const double root = cycle.root_of_result_factor();
          unscale_result("idem::AlgebraicMultigrid::apply", exec, this->domain(), cycle.result(), 1 / root / root,
                         scale, y);
        },
        hierarchy_.cycle());
  }

  AmgHierarchy summary() const { return hierarchy_.summary(); }

 private:
  SharedCsr<double> a_;
  Array<double, Exec> near_null_, product_;
  Hierarchy<Exec> hierarchy_;
  /// Of the values that the hierarchy is for.
  std::optional<std::uint64_t> digest_;
};

}  // namespace detail::amg

template <class Exec>
AlgebraicMultigrid<Exec>::AlgebraicMultigrid(const Exec& exec, const detail::SharedCsr<double>& a,
                                             const AmgOptions& options, const NearNullSpace& near_null_space)
    : LinearOperator<double, Exec>(
          exec, std::make_shared<detail::amg::AmgKernels<Exec>>(exec, a, options, near_null_space)) {}

template <class Exec>
void AlgebraicMultigrid<Exec>::rebuild() const {
  static_cast<detail::amg::AmgKernels<Exec>&>(*this->kernels()).rebuild(this->execution_space());
}

template <class Exec>
AmgHierarchy AlgebraicMultigrid<Exec>::hierarchy() const {
  return static_cast<const detail::amg::AmgKernels<Exec>&>(*this->kernels()).summary();
}

IDEM_INSTANTIATE_ON_SPACES(class AlgebraicMultigrid)

double AmgHierarchy::complexity() const {
  std::int64_t entries = 0;
  for (const AmgLevel& level : levels) entries += level.entries;
  return levels.empty() || levels[0].entries == 0
             ? 1
             : static_cast<double>(entries) / static_cast<double>(levels[0].entries);
}

std::ostream& operator<<(std::ostream& out, const AmgHierarchy& hierarchy) {
  std::ostringstream text;
  text << "level         rows      entries     transfer  eigenvalue\n" << std::fixed << std::setprecision(2);
  int number = 0;
  for (const AmgLevel& level : hierarchy.levels) {
    text << std::setw(5) << number++;
    for (const std::int64_t count : {level.rows, level.entries, level.transfer_entries}) text << std::setw(13) << count;
    text << std::setw(12);
    (level.largest_eigenvalue > 0 ? text << level.largest_eigenvalue : text << "exact") << '\n';
  }
  text << "complexity " << hierarchy.complexity() << ", in " << (hierarchy.runs_in_double ? "double" : "float") << '\n';
  return out << text.str();
}

}  // namespace idem
