// Fits a cubic B-spline with a penalty on second differences to noisy data, chooses the penalty's strength by
// generalised cross-validation, and plots the fit.
//
//     idem-example-spline [spline.svg]
#include <idem/least_squares.hpp>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>

using Matrix = Kokkos::View<double**>;
using Vector = Kokkos::View<double*>;

constexpr int n = 400, p = 40;

double truth(double x) { return std::sin(12 * x * x) * (1 - x / 2); }
double position(int row) { return row / (n - 1.0); }

double basis(int j, double x) {
  const double t = std::abs(x * (p - 3) + 1 - j);
  return (std::pow(std::max(2 - t, 0.0), 3) - 4 * std::pow(std::max(1 - t, 0.0), 3)) / 6;
}

template <class Entry>
Matrix matrix_of(const std::string& label, int rows, int columns, const Entry& entry) {
  Matrix matrix(label, rows, columns);
  const auto host = Kokkos::create_mirror_view(matrix);
  for (int k = 0; k < rows * columns; ++k) host(k / columns, k % columns) = entry(k / columns, k % columns);
  Kokkos::deep_copy(matrix, host);
  return matrix;
}

Matrix roughness(double strength) {
  const auto difference = [](int k, int j) { return j == k + 1 ? -2 : static_cast<int>(j == k || j == k + 2); };
  return matrix_of("penalty", p, p, [&](int i, int j) {
    int sum = 0;
    for (int k = 0; k < p - 2; ++k) sum += difference(k, i) * difference(k, j);
    return strength * sum;
  });
}

bool plot(const char* path, const std::vector<double>& data, const std::vector<double>& fitted) {
  std::ofstream svg(path);
  const auto across = [](int row) { return 20 + 760 * position(row); };
  const auto down = [](double y) { return 220 - 120 * y; };
  const auto curve = [&](const char* style, const auto& height) {
    svg << "<polyline fill='none' " << style << " points='";
    for (int row = 0; row < n; ++row) svg << across(row) << ',' << down(height(row)) << ' ';
    svg << "'/>\n";
  };
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 420'>\n<rect width='800' height='420' "
         "fill='white'/>\n"
      << "<text x='20' y='24' font-family='sans-serif'>The data, the fit (red) and the true curve (dashed)</text>\n";
  for (int row = 0; row < n; ++row)
    svg << "<circle r='2' fill='silver' cx='" << across(row) << "' cy='" << down(data[row]) << "'/>\n";
  curve("stroke='black' stroke-dasharray='4'", [](int row) { return truth(position(row)); });
  curve("stroke='crimson' stroke-width='2'", [&](int row) { return fitted[row]; });
  return static_cast<bool>(svg << "</svg>\n" << std::flush);
}

int run(const char* path) {
  std::mt19937 engine(1);
  std::normal_distribution<double> noise(0, 0.2);
  std::vector<double> data(n), fitted(n);
  for (int row = 0; row < n; ++row) data[row] = truth(position(row)) + noise(engine);
  const Matrix x = matrix_of("x", n, p, [](int row, int j) { return basis(j, position(row)); });
  const Matrix y = matrix_of("y", n, 1, [&](int row, int) { return data[row]; });

  idem::LeastSquares solver(Kokkos::DefaultExecutionSpace(), n, p);
  double best_score = INFINITY, best_strength = 0;
  for (int exponent = -10; exponent <= 10; ++exponent) {
    const double strength = std::ldexp(1, exponent);
    const idem::FitResult fit = solver.solve(x, y, {}, {.penalty = roughness(strength)});
    const double score = fit.residual_sums_of_squares[0] / std::pow(fit.residual_degrees_of_freedom, 2);
    if (score < best_score) best_score = score, best_strength = strength;
  }
  const Vector beta("beta", p);
  const idem::FitResult fit = solver.solve(x, y, {.coefficients = beta}, {.penalty = roughness(best_strength)});

  const auto coefficients = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), beta);
  double error = 0;
  for (int row = 0; row < n; ++row) {
    for (int j = 0; j < p; ++j) fitted[row] += coefficients(j) * basis(j, position(row));
    error += std::pow(fitted[row] - truth(position(row)), 2) / n;
  }
  const bool is_written = plot(path, data, fitted);
  std::printf("Strength %g, %.1f degrees of freedom, %.3f from the true curve. %s %s\n", best_strength,
              n - fit.residual_degrees_of_freedom, std::sqrt(error), is_written ? "Wrote" : "Could not write", path);
  return is_written && std::sqrt(error) < 0.08 ? 0 : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run(argc > 1 ? argv[1] : "spline.svg");
}
