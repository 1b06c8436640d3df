// A sphere swings across a channel flow. Each step advects the face velocities and projects them, after Chorin.
// Usage: idem-example-flow [cells across the channel] [steps]. Writes flow.png and flow.vtk.
#include <idem/conjugate_gradient.hpp>
#include <idem/multigrid.hpp>
#include <idem/projected_guess.hpp>
#include <idem/reductions.hpp>

#include "pictures.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>

using Exec = Kokkos::DefaultExecutionSpace;
using Vector = Kokkos::View<double*>;

constexpr double radius = 0.15, courant = 0.15;

/// The faces across one axis. Lengths are in cells.
struct Faces {
  int axis, count[3];
  Vector velocity, advected, opening;

  KOKKOS_FUNCTION int index(int i, int j, int k) const {
    const auto inside = [](int at, int bound) { return at < 0 ? 0 : (at < bound ? at : bound - 1); };
    return inside(i, count[0]) + count[0] * (inside(j, count[1]) + count[1] * inside(k, count[2]));
  }
  KOKKOS_FUNCTION Kokkos::Array<int, 3> place(int f) const {
    return {{f % count[0], f / count[0] % count[1], f / count[0] / count[1]}};
  }
};

struct Flow {
  int n;
  Faces faces[3];
  double centre[3], sphere_velocity[3];

  KOKKOS_FUNCTION int cell(int i, int j, int k) const { return i + 2 * n * (j + n * k); }

  /// Through the open part of a face the fluid moves; through the rest, the sphere.
  KOKKOS_FUNCTION double flux(int axis, int f) const {
    return faces[axis].opening(f) * faces[axis].velocity(f) + (1 - faces[axis].opening(f)) * sphere_velocity[axis];
  }
};

/// Moves the sphere, and tells the operator about the faces near it.
void move_sphere(Flow& flow, double time, const idem::CutCellOperator<Exec>& a, const Kokkos::View<int*>& near,
                 const Vector& weights) {
  const double swing = 0.2 * flow.n, frequency = 2.5 / flow.n;
  flow.centre[0] = flow.centre[2] = 0.5 * flow.n;
  flow.centre[1] = 0.5 * flow.n + swing * std::sin(frequency * time);
  flow.sphere_velocity[1] = swing * frequency * std::cos(frequency * time);
  const Flow now = flow;
  const int side = static_cast<int>(std::lround(std::cbrt(near.size())));
  for (const Faces& faces : flow.faces) {
    Kokkos::parallel_for(
        "open_faces", near.size(), KOKKOS_LAMBDA(int m) {
          const int offset[3] = {m % side, m / side % side, m / side / side};
          const int f = faces.index(static_cast<int>(now.centre[0]) + offset[0] - side / 2,
                                    static_cast<int>(now.centre[1]) + offset[1] - side / 2,
                                    static_cast<int>(now.centre[2]) + offset[2] - side / 2);
          double squared = 0;
          for (int d = 0; d < 3; ++d) {
            const double distance = faces.place(f)[d] + (d == faces.axis ? 0 : 0.5) - now.centre[d];
            squared += distance * distance;
          }
          near(m) = f;
          weights(m) = faces.opening(f) = fmin(fmax(0.5 + sqrt(squared) - radius * now.n, 0.0), 1.0);
        });
    a.scatter(static_cast<idem::Coefficient>(faces.axis), near, weights);
  }
}

/// First-order upwind. The inflow and the side walls keep their normal velocity.
void advect(Flow& flow) {
  const Flow now = flow;
  for (const Faces& faces : flow.faces) {
    Kokkos::parallel_for(
        "advect", faces.velocity.size(), KOKKOS_LAMBDA(int f) {
          const auto at = faces.place(f);
          const bool fixed = at[faces.axis] == 0 || (faces.axis > 0 && at[faces.axis] == now.n);
          double value = now.flux(faces.axis, f);
          for (int d = 0; d < 3 && !fixed; ++d) {
            const double wind = now.flux(d, now.faces[d].index(at[0], at[1], at[2]));
            auto from = at;
            from[d] += wind > 0 ? -1 : 1;
            value -= courant * fabs(wind) *
                     (now.flux(faces.axis, f) - now.flux(faces.axis, faces.index(from[0], from[1], from[2])));
          }
          faces.advected(f) = value;
        });
  }
  for (Faces& faces : flow.faces) std::swap(faces.velocity, faces.advected);
}

void net_inflow(const Flow& flow, const Vector& out) {
  Kokkos::parallel_for(
      "net_inflow", out.size(), KOKKOS_LAMBDA(int g) {
        const int i = g % (2 * flow.n), j = g / (2 * flow.n) % flow.n, k = g / (2 * flow.n) / flow.n;
        out(g) = 0;
        for (int d = 0; d < 3; ++d) {
          const int far_face = flow.faces[d].index(d == 0 ? i + 1 : i, d == 1 ? j + 1 : j, d == 2 ? k + 1 : k);
          out(g) += flow.flux(d, flow.faces[d].index(i, j, k)) - flow.flux(d, far_face);
        }
      });
}

void subtract_gradient(const Flow& flow, const Vector& pressure) {
  for (const Faces& faces : flow.faces) {
    Kokkos::parallel_for(
        "subtract_gradient", faces.velocity.size(), KOKKOS_LAMBDA(int f) {
          const auto at = faces.place(f);
          auto low = at;
          const bool outflow = at[0] == 2 * flow.n;
          if (--low[faces.axis] < 0 || faces.opening(f) == 0 || (faces.axis > 0 && at[faces.axis] == flow.n)) return;
          const double before = pressure(flow.cell(low[0], low[1], low[2]));
          faces.velocity(f) -= (outflow ? -before : pressure(flow.cell(at[0], at[1], at[2]))) - before;
        });
  }
}

std::vector<CellState> cell_states(const Flow& flow, const Vector& pressure) {
  const auto on_host = [](const Vector& v) { return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, v); };
  const auto p = on_host(pressure);
  std::vector<CellState> cells(p.size(), {{}, 0, 0, true});
  for (const Faces& faces : flow.faces) {
    const auto velocity = on_host(faces.velocity), opening = on_host(faces.opening);
    for (int g = 0; g < std::ssize(cells); ++g) {
      const int f = faces.index(g % (2 * flow.n), g / (2 * flow.n) % flow.n, g / (2 * flow.n) / flow.n);
      cells[g].velocity[faces.axis] = velocity(f);
      cells[g].speed = std::hypot(cells[g].speed, velocity(f));
      cells[g].pressure = p(g) / courant;
      cells[g].solid = cells[g].solid && opening(f) < 0.5;
    }
  }
  return cells;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const int n = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 32,
            steps = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 300;
  if (n < 16 || n > 512 || steps < 1) {
    std::fputs("usage: idem-example-flow [cells across the channel, 16 to 512] [steps]\n", stderr);
    return 2;
  }
  const Exec exec;
  idem::Grid grid{2L * n, n, n};
  grid.walls[1] = idem::Wall::dirichlet;
  Flow flow{n, {}, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    Faces& faces = flow.faces[axis] = {axis, {2 * n, n, n}, {}, {}, {}};
    ++faces.count[axis];
    for (Vector* v : {&faces.velocity, &faces.advected, &faces.opening})
      *v = Vector("faces", faces.count[0] * faces.count[1] * faces.count[2]);
    Kokkos::deep_copy(faces.opening, 1);
  }
  Kokkos::deep_copy(flow.faces[0].velocity, 1);

  const idem::CutCellOperator a(
      exec, grid,
      {.x_faces = flow.faces[0].opening, .y_faces = flow.faces[1].opening, .z_faces = flow.faces[2].opening});
  idem::ConjugateGradient cg(exec, a);
  idem::ProjectedGuess guess(exec, a);

  const int side = static_cast<int>(2 * radius * n) + 8;
  const Kokkos::View<int*> near("near", side * side * side);
  const Vector weights("weights", near.size()), inflow("inflow", grid.cells()), pressure("pressure", grid.cells());
  for (int step = 1; step <= steps; ++step) {
    advect(flow);
    move_sphere(flow, courant * step, a, near, weights);
    net_inflow(flow, inflow);
    guess.predict(inflow, pressure);
    const idem::CgResult result = cg.solve(inflow, pressure);
    guess.remember(pressure);
    subtract_gradient(flow, pressure);

    net_inflow(flow, inflow);
    const double divergence = idem::norm_max(exec, inflow);
    const bool failed = !result.converged() || !(divergence < 1e-6);
    if (step % 20 == 1 || step == steps || failed) {
      std::printf("step %4d: %s in %2d iterations, largest divergence %.1e\n", step,
                  std::string(to_string(result.status)).c_str(), static_cast<int>(result.iterations), divergence);
    }
    if (failed) return 1;
  }
  const auto cells = cell_states(flow, pressure);
  write_png("flow.png", grid, cells);
  write_vtk("flow.vtk", grid, cells);
  std::puts("wrote flow.png and flow.vtk");
}
