// The flow's output files. Fields are given for each cell, x fastest.
#pragma once

#include <idem/cut_cell_operator.hpp>

#include <png.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

struct CellState {
  std::array<double, 3> velocity;
  double pressure, speed;
  bool solid;
};

/// The speed in the middle z plane, from dark blue at rest to yellow at twice the inflow.
inline void write_png(const char* path, const idem::Grid& grid, const std::vector<CellState>& cells) {
  constexpr int zoom = 8;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.format = PNG_FORMAT_RGB;
  image.width = zoom * grid.nx;
  image.height = zoom * grid.ny;
  std::vector<png_byte> pixels;
  for (auto row = image.height; row-- > 0;) {
    for (png_uint_32 column = 0; column < image.width; ++column) {
      const CellState& cell = cells[column / zoom + grid.nx * (row / zoom + grid.ny * (grid.nz / 2))];
      const double s = std::min(cell.speed / 2, 1.0);
      for (const double colour : {20 + 235 * s * s, 20 + 215 * s, 110 + 160 * s - 230 * s * s}) {
        pixels.push_back(static_cast<png_byte>(cell.solid ? 200 : colour));
      }
    }
  }
  if (png_image_write_to_file(&image, path, 0, pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(std::string(path) + ": " + image.message);
}

inline void write_vtk(const char* path, const idem::Grid& grid, const std::vector<CellState>& cells) {
  std::ofstream out(path);
  const double h = 1.0 / static_cast<double>(grid.ny);
  out << "# vtk DataFile Version 3.0\nFlow past a moving sphere\nASCII\nDATASET STRUCTURED_POINTS\n"
      << "DIMENSIONS " << grid.nx + 1 << ' ' << grid.ny + 1 << ' ' << grid.nz + 1 << "\nORIGIN 0 0 0\n"
      << "SPACING " << h << ' ' << h << ' ' << h << "\nCELL_DATA " << cells.size()
      << "\nSCALARS pressure float\nLOOKUP_TABLE default\n";
  for (const CellState& cell : cells) out << (cell.solid ? 0 : static_cast<float>(cell.pressure)) << '\n';
  out << "VECTORS velocity float\n";
  for (const CellState& cell : cells) {
    for (const double component : cell.velocity) out << static_cast<float>(component) << ' ';
    out << '\n';
  }
  if (!out.flush()) throw std::runtime_error(std::string(path) + ": cannot write");
}
