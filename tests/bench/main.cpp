// idem-bench [--benchmark_filter=...] [--report=FOLDER]
#include "io/files.hpp"
#include "report.hpp"
#include "timing.hpp"

#include <iomanip>
#include <iostream>

namespace idem::bench {
namespace {

struct Recorder : benchmark::ConsoleReporter {
  std::vector<Measurement> measurements;

  Recorder() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.real_accumulated_time == 0) continue;
      std::string counters = run.report_label;
      for (const auto& [name, counter] : run.counters)
        counters += detail::concatenate(counters.empty() ? "" : ", ", name, ' ', std::setprecision(4), counter.value);
      measurements.push_back({run.run_name.function_name, run.run_name.args,
                              1e3 * run.real_accumulated_time / static_cast<double>(run.iterations), counters});
    }
  }
};

std::string machine() {
#ifdef KOKKOS_ENABLE_CUDA
  return Exec().cuda_device_prop().name;
#else
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static only before Kokkos 4
  return detail::concatenate(Exec::name(), " on ", Exec().concurrency(), " threads");
#endif
}

}  // namespace
}  // namespace idem::bench

int main(int argc, char** argv) try {
  using namespace idem::bench;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  constexpr std::string_view flag = "--report=";
  std::filesystem::path folder;
  if (argc == 2 && std::string_view(argv[1]).starts_with(flag)) folder = argv[--argc] + flag.size();
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (!folder.empty()) {
    std::filesystem::create_directories(folder);
    idem::io::check_writable(folder / "performance.md");
  }
  benchmark::AddCustomContext("backend", machine());
  Recorder recorder;
  benchmark::RunSpecifiedBenchmarks(&recorder);
  benchmark::Shutdown();
  if (!folder.empty()) write_report(folder, machine(), !idem::detail::runs_on_host<Exec>, recorder.measurements);
} catch (const std::exception& error) {
  std::cerr << "idem-bench: " << error.what() << '\n';
  return 2;
}
