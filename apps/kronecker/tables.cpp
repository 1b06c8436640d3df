#include "kronecker/tables.hpp"

#include "common/interrupt.hpp"
#include "common/report.hpp"
#include "io/files.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iostream>

namespace idem::app {
namespace {

std::vector<std::string> labels_of(int n) {
  std::vector<std::string> labels;
  for (const Partition& partition : partitions_of(n)) {
    std::string& label = labels.emplace_back(to_string(partition));
    std::ranges::replace(label, ',', ' ');
  }
  return labels;
}

void append(std::string& text, Int128 value) {
  char digits[24];
  if (value != static_cast<std::int64_t>(value)) {
    text += to_string(value);
  } else {
    text.append(digits, std::to_chars(digits, std::end(digits), static_cast<std::int64_t>(value)).ptr);
  }
}

void append_little_endian(std::string& bytes, std::uint64_t value, int width) {
  char all[8];
  for (int k = 0; k < 8; ++k) all[k] = static_cast<char>(value >> 8 * k);
  bytes.append(all, width);
}

/// xtensor cannot describe records.
std::string npy_header(std::int64_t records, int width) {
  std::string text = detail::concatenate("{'descr': [('lambda', '<u2'), ('mu', '<u2'), ('nu', '<u2'), ('g', '<u", width,
                                         "')], 'fortran_order': False, 'shape': (", records, ",), }");
  text.resize(181, ' ');
  std::string header = "\x93NUMPY";
  append_little_endian(header, 1, 2);
  append_little_endian(header, text.size() + 1, 2);
  return header + text + '\n';
}

void announce(const io::Path& path, const std::string& contents, double bytes) {
  io::require_disk(path, contents, bytes);
  std::cerr << path.string() << ": writing " << contents << ", about " << std::ceil(bytes / 1e5) / 10 << " MB\n";
}

double mean_length(const std::vector<std::string>& labels) {
  double total = 0;
  for (const std::string& label : labels) total += static_cast<double>(label.size());
  return total / static_cast<double>(labels.size());
}

/// Stops at once on a signal or a full disk.
void flush(std::string& text, std::ostream& out, const io::Path& path) {
  if (was_interrupted()) throw Interrupted();
  if (!out.write(text.data(), std::ssize(text))) io::fail(path, "cannot write: ", std::strerror(errno));
  text.clear();
}

}  // namespace

void check_room_for_coefficients(const io::Path& path, int n) {
  // Where the size matters more than half are nonzero, and each takes ten bytes or more.
  const auto shapes = static_cast<double>(partitions_of(n).size());
  io::require_disk(path, "half of the coefficients alone", 10 * shapes * shapes * shapes / 12);
}

void write_coefficients(const io::Path& path, const Census& census,
                        const std::function<void(const TakeCoefficients&)>& list) {
  const std::vector<std::string> labels = labels_of(census.n);
  const bool is_binary = io::lowercase(path.extension().string()) == ".npy";
  if (is_binary && census.max > UINT64_MAX)
    io::fail(path, "the coefficients exceed 64 bits, so the table must be .csv");
  const int width = census.max > UINT32_MAX ? 8 : 4;
  const double line =
      is_binary ? 6 + width : 3 * mean_length(labels) + 4 + static_cast<double>(to_string(census.max).size()) / 2;
  announce(path, std::to_string(census.nonzero) + " coefficients", line * static_cast<double>(census.nonzero));
  io::write_atomically(path, [&](std::ostream& out) {
    ProgressBar bar;
    std::int64_t written = 0;
    std::string text = is_binary ? npy_header(census.nonzero, width) : "lambda,mu,nu,g\n";
    list([&](int i, int j, std::span<const Int128> g) {
      const std::string start = is_binary ? "" : labels[i] + ',' + labels[j] + ',';
      for (std::uint64_t k = j; k < labels.size(); ++k) {
        if (g[k - j] == 0) continue;
        ++written;
        if (is_binary) {
          append_little_endian(text, k << 32 | std::uint64_t{1} * j << 16 | i, 6);
          append_little_endian(text, static_cast<std::uint64_t>(g[k - j]), width);
        } else {
          append(text.append(start).append(labels[k]) += ',', g[k - j]);
          text += '\n';
        }
      }
      flush(text, out, path);
      bar.update(static_cast<double>(written) / static_cast<double>(census.nonzero));
    });
    if (written != census.nonzero)
      io::fail(path, "the table has ", written, " coefficients, but the census counted ", census.nonzero);
  });
}

void write_decomposition(const io::Path& path, int n, const std::vector<Int128>& g) {
  const std::vector<std::string> labels = labels_of(n);
  io::write_atomically(path, [&](std::ostream& out) {
    out << "nu,g\n";
    for (std::size_t k = 0; k < g.size(); ++k) {
      if (g[k] != 0) out << labels[k] << ',' << to_string(g[k]) << '\n';
    }
  });
}

void write_characters(const io::Path& path, int n, const std::function<std::vector<Int128>(int)>& characters_at) {
  const std::vector<std::string> labels = labels_of(n);
  const auto count = static_cast<double>(labels.size());
  announce(path, std::to_string(labels.size() * labels.size()) + " characters", 3 * count * count);
  io::write_atomically(path, [&](std::ostream& out) {
    ProgressBar bar;
    std::string text = "class";
    for (const std::string& label : labels) text += ',' + label;
    for (int rho = 0; rho < std::ssize(labels); ++rho) {
      text += '\n' + labels[rho];
      for (const Int128 value : characters_at(rho)) append(text += ',', value);
      flush(text, out, path);
      bar.update(rho / count);
    }
    out << '\n';
  });
}

void write_partitions(const io::Path& path, int n) {
  io::write_atomically(path, [&](std::ostream& out) {
    out << "number,partition\n";
    int number = 0;
    for (const std::string& label : labels_of(n)) out << number++ << ',' << label << '\n';
  });
}

}  // namespace idem::app
