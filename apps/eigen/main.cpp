#include <idem/fingerprint.hpp>
#include <idem/rank_one_merge.hpp>
#include <idem/reductions.hpp>
#include <idem/symmetric_eigensolver.hpp>
#include <idem/tridiagonal_eigensolver.hpp>

#include "common/backend.hpp"
#include "common/report.hpp"
#include "common/transfer.hpp"
#include "eigen/job.hpp"

#include <algorithm>

namespace idem::app {
namespace {

template <class Scalar, class Exec>
class Run {
  template <class Shape>
  using View = Kokkos::View<Shape, Kokkos::LayoutRight, typename Exec::memory_space>;
  using Array = detail::Array<Scalar, Exec>;

 public:
  Run(const Exec& exec, const EigenSettings& settings, const EigenJob& job, const Ranks& ranks)
      : exec_(exec),
        settings_(settings),
        job_(job),
        ranks_(ranks),
        options_{job.own_items.size(), !settings.eigenvectors.empty()} {}

  ExitCode solve_and_report(bool json) {
    const std::vector<EigenStatus> status = ranks_.gather(
        [&] { return options_.batch == 0 ? std::vector<EigenStatus>() : download(exec_, solve().status); });
    publish(values_, 1, settings_.eigenvalues);
    if (options_.vectors) publish(vectors_, 2, settings_.eigenvectors);
    if (ranks_.rank() > 0) return success;

    const auto has_failed = [](EigenStatus each) { return each != EigenStatus::success; };
    const auto failure = std::ranges::find_if(status, has_failed);
    const bool succeeded = failure == status.end();
    Report report;
    report.add("status", std::string(to_string(succeeded ? EigenStatus::success : *failure)));
    report.add("failed", std::ranges::count_if(status, has_failed));
    if (!succeeded) report.add("first_failed", failure - status.begin() + 1);
    report.add("matrices", job_.items);
    report.add("order", job_.n);
    report.add("precision", sizeof(Scalar) == 8 ? "double" : "float");
    report.add_run(Exec::name(), fingerprint_.hex(), setup_ms_, solve_ms_);
    report.print(json);
    return succeeded ? success : fell_short;
  }

 private:
  void require_room_for_vectors() const {
    const auto n = static_cast<double>(job_.n), items = static_cast<double>(options_.batch);
    // A dense input lies beside them, as it was read and as the solver sees it.
    const double bytes = job_.kind == EigenJob::dense ? (8 + 2 * sizeof(Scalar)) * items + 6 * sizeof(Scalar)
                                                      : (items + 2.5) * sizeof(Scalar);
    io::require_memory(detail::concatenate("the eigenvectors of ", options_.batch, " by ", job_.n, " by ", job_.n),
                       n * n * bytes);
  }

  EigenResult<Exec> solve() {
    const std::int64_t items = options_.batch, n = job_.n;
    if (options_.vectors) require_room_for_vectors();
    const Array diagonal = upload<Scalar>(exec_, job_.diagonal), other = upload<Scalar>(exec_, job_.other);
    const auto table = [&](const Array& array, std::int64_t length) {
      return View<Scalar**>(array.data(), items, length);
    };
    if (job_.kind == EigenJob::dense)
      return solve_with<SymmetricEigensolver<Scalar, Exec>>(View<Scalar***>(other.data(), items, n, n));
    if (job_.kind == EigenJob::tridiagonal)
      return solve_with<TridiagonalEigensolver<Scalar, Exec>>(table(diagonal, n), table(other, n - 1));
    return solve_with<RankOneMerge<Scalar, Exec>>(table(diagonal, n), table(other, n), static_cast<Scalar>(job_.rho));
  }

  template <class Solver, class... Inputs>
  EigenResult<Exec> solve_with(const Inputs&... inputs) {
    const Stopwatch setup;
    Solver solver(exec_, job_.n, options_);
    values_ = detail::allocate<Array>(exec_, "values", options_.batch * job_.n);
    typename Solver::Vectors vectors;
    if (options_.vectors) {
      vectors_ = detail::allocate<Array>(exec_, "vectors", options_.batch * job_.n * job_.n);
      vectors = View<Scalar***>(vectors_.data(), options_.batch, job_.n, job_.n);
    }
    setup_ms_ = setup.milliseconds();
    const Stopwatch solve;
    auto result = solver.solve(inputs..., View<Scalar**>(values_.data(), options_.batch, job_.n), vectors);
    solve_ms_ = solve.milliseconds();
    return result;
  }

  void publish(const Array& results, int axes, const io::Path& path) {
    fingerprint_.add_integer(digest(exec_, results, ranks_));
    if (!path.empty()) write_parts(exec_, ranks_, results, path, job_.shape(axes));
  }

  Exec exec_;
  const EigenSettings& settings_;
  const EigenJob& job_;
  Ranks ranks_;
  EigenOptions options_;
  Array values_, vectors_;
  Fingerprint fingerprint_;
  double setup_ms_ = 0, solve_ms_ = 0;
};

}  // namespace
}  // namespace idem::app

int main(int argc, char** argv) {
  using namespace idem::app;
  const About about{"idem-eigen", "Solves symmetric eigenproblems, with the same bits on every back end."};
  return run_app_with<EigenSettings>(
      about, argc, argv, [](const EigenSettings& settings, const Invocation& invocation, Backend backend) {
        const EigenJob job = load(settings, invocation.ranks);
        return on_backend(invocation, backend, [&]<class Exec>(const Exec& exec) {
          if (job.precision == idem::io::Precision::float32)
            return Run<float, Exec>(exec, settings, job, invocation.ranks).solve_and_report(invocation.json);
          return Run<double, Exec>(exec, settings, job, invocation.ranks).solve_and_report(invocation.json);
        });
      });
}
