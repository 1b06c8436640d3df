#include "report.hpp"

#include "io/files.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace idem::bench {
namespace {

/// Benchmarks that do the same work. The peer's arguments are the first few of Idem's.
struct Contest {
  const char *title, *idem, *peer, *on_cpu, *on_gpu;
  int shared_arguments;
  /// How Idem's arguments must end. An eigenproblem's last is its kind.
  const char* ending = "";
};

constexpr Contest contests[] = {
    {"Jacobi-CG, box", "jacobi_cg/box_idem", "jacobi_cg/box_kokkos_kernels", "Kokkos Kernels", "Kokkos Kernels", 1},
    {"Jacobi-CG, spheres", "jacobi_cg/spheres_idem", "jacobi_cg/spheres_kokkos_kernels", "Kokkos Kernels",
     "Kokkos Kernels", 1},
    {"Multigrid, box", "pressure/box_solve", "pressure/box_hypre_solve", "hypre", "hypre", 1},
    {"Multigrid, drops", "pressure/drops_solve", "pressure/drops_hypre_solve", "hypre", "hypre", 1},
    {"Multigrid, spheres", "pressure/spheres_solve", "pressure/spheres_hypre_solve", "hypre", "hypre", 1},
    {"AMG solve, box", "amg/box", "amg/box_hypre", "hypre", "hypre", 1},
    {"AMG solve, drops", "amg/drops", "amg/drops_hypre", "hypre", "hypre", 1},
    {"AMG solve, spheres", "amg/spheres", "amg/spheres_hypre", "hypre", "hypre", 1},
    {"Both Grams, four channels", "gram_idem", "gram_blas", "OpenBLAS", "cuBLAS", 2},
    {"Plain XᵀX", "gram_plain", "gram_plain_blas", "OpenBLAS", "cuBLAS", 2},
    {"Dense eigenproblems, double", "eigen_f64/idem", "eigen_f64/vendor", "LAPACK", "cuSOLVER", 3, "/2"},
    {"Dense eigenproblems, float", "eigen_f32/idem", "eigen_f32/vendor", "LAPACK", "cuSOLVER", 3, "/2"},
    {"Least squares, by rows", "fit_idem<Kokkos::LayoutRight>", "fit_qr", "LAPACK", "cuSOLVER", 2},
    {"Least squares, by columns", "fit_idem<Kokkos::LayoutLeft>", "fit_qr", "LAPACK", "cuSOLVER", 2},
    {"Spectra", "spectrum_f32/idem", "spectrum_peer", "FFTW", "cuFFT", 2}};

struct Heat {
  std::string arguments;
  double idem, peer;
};

struct Result {
  std::string title, peer;
  std::vector<Heat> heats;
};

std::string first_arguments(const std::string& arguments, int count) {
  const auto end = std::ranges::find_if(arguments, [&](char c) { return c == '/' && --count == 0; });
  return {arguments.begin(), end};
}

Result result_of(const Contest& contest, bool on_gpu, const std::vector<Measurement>& all) {
  Result result{contest.title, on_gpu ? contest.on_gpu : contest.on_cpu, {}};
  for (const Measurement& own : all) {
    if (own.name != contest.idem || !own.arguments.ends_with(contest.ending)) continue;
    const auto peer = std::ranges::find_if(all, [&](const Measurement& other) {
      return other.name == contest.peer && first_arguments(other.arguments, contest.shared_arguments) ==
                                               first_arguments(own.arguments, contest.shared_arguments);
    });
    if (peer != all.end()) result.heats.push_back({own.arguments, own.milliseconds, peer->milliseconds});
  }
  return result;
}

void write_tables(std::ostream& out, const std::string& machine, const std::vector<Result>& results,
                  const std::vector<Measurement>& all) {
  out << std::setprecision(4) << "# Performance\n\n"
      << machine << ". Times are in ms.\n\n![Speed-ups](performance.svg)\n";
  for (const Result& result : results) {
    out << "\n## " << result.title << "\n\n| arguments | Idem | " << result.peer
        << " | speed-up |\n|---|---|---|---|\n";
    for (const Heat& heat : result.heats)
      out << "| " << heat.arguments << " | " << heat.idem << " | " << heat.peer << " | "
          << std::round(100 * heat.peer / heat.idem) / 100 << " |\n";
  }
  out << "\n## Every run\n\n| benchmark | arguments | time | counters |\n|---|---|---|---|\n";
  for (const Measurement& each : all)
    out << "| `" << each.name << "` | " << each.arguments << " | " << each.milliseconds << " | " << each.counters
        << " |\n";
}

/// A row for each contest, with a dot for each size, on a logarithmic axis.
void write_chart(std::ostream& out, const std::string& machine, const std::vector<Result>& results) {
  constexpr int top = 64, row = 30, left = 330, octave = 84, width = left + 5 * octave + 30;
  const auto bottom = top + row * std::ssize(results);
  const auto x_of = [](double speed_up) {
    return std::lround(left + octave * std::clamp(std::log2(speed_up) + 1, 0.0, 5.0));
  };
  const auto text = [&](std::int64_t x, std::int64_t y, const char* style, const auto&... parts) {
    out << "<text x='" << x << "' y='" << y << "' " << style << '>' << detail::concatenate(parts...) << "</text>\n";
  };
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << bottom + 36
      << "' font-family='sans-serif' font-size='13' fill='#222'>\n<rect width='100%' height='100%' fill='white'/>\n";
  text(16, 26, "font-size='16' font-weight='bold'", "Speed-up over the peer in the same run");
  text(16, 46, "fill='#666'", machine, "; a dot for each size and layout");
  for (const double tick : {0.5, 1.0, 2.0, 4.0, 8.0, 16.0}) {
    out << "<path d='M" << x_of(tick) << ' ' << top << 'V' << bottom << "' stroke='" << (tick == 1 ? "#222" : "#ddd")
        << "'/>\n";
    text(x_of(tick), bottom + 20, "text-anchor='middle'", tick, "×");
  }
  std::int64_t y = top + row / 2;
  for (const Result& result : results) {
    text(16, y + 4, "", result.title);
    text(left - 14, y + 4, "text-anchor='end' fill='#666'", result.peer);
    for (const Heat& heat : result.heats)
      out << "<circle cx='" << x_of(heat.peer / heat.idem) << "' cy='" << y
          << "' r='5' fill='#1f6fb5' fill-opacity='0.6'/>\n";
    y += row;
  }
  out << "</svg>\n";
}

}  // namespace

void write_report(const std::filesystem::path& folder, const std::string& machine, bool on_gpu,
                  const std::vector<Measurement>& measurements) {
  std::vector<Result> results;
  for (const Contest& contest : contests) {
    if (Result result = result_of(contest, on_gpu, measurements); !result.heats.empty())
      results.push_back(std::move(result));
  }
  io::write_atomically(folder / "performance.md",
                       [&](std::ostream& out) { write_tables(out, machine, results, measurements); });
  io::write_atomically(folder / "performance.svg", [&](std::ostream& out) { write_chart(out, machine, results); });
}

}  // namespace idem::bench
