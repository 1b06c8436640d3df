// Helpers that need no Kokkos.
#pragma once

#include <idem/io.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <string>

namespace idem::test {

using Path = std::filesystem::path;
using Values = std::vector<double>;

/// The largest cases are left out where arithmetic is slow: under a sanitizer, or with fma as a library call.
#if defined(__SANITIZE_ADDRESS__) || !(defined(__FMA__) || defined(__aarch64__))
inline constexpr bool is_optimised = false;
#else
inline constexpr bool is_optimised = true;
#endif

/// The same numbers on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(bound));
  }
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-52 - 1; }
  Values uniforms(std::int64_t count);

 private:
  std::mt19937_64 engine_;
};

struct Entry {
  std::int64_t row, column;
  double value;
};

/// Keeps repeats, and the order of the entries within each row.
io::SparseMatrix from_entries(std::int64_t n, const std::vector<Entry>& entries);
io::SparseMatrix diagonal_matrix(const Values& diagonal);
/// Diagonally dominant, with unsorted rows, repeated columns, and `hubs` rows that touch half of all others.
io::SparseMatrix random_spd(Random& random, std::int64_t n, int links_per_row, int hubs = 0);

/// These work in long double, and share no code with the library.
Values product(const io::SparseMatrix& a, const Values& x);
double relative_residual(const io::SparseMatrix& a, const Values& b, const Values& x, int norm = 2);

/// Compares with the line of that name in fingerprints.txt.
void expect_fingerprint(const std::string& name, const std::string& actual);

Path program_folder();
/// A folder of the public test data, if IDEM_TEST_DATA is set.
std::optional<Path> test_data(const std::string& folder);

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  Path operator/(const std::string& name) const { return path_ / name; }
  Path write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;

 private:
  Path path_;
};

/// The message of what `action` throws, or nothing.
template <class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

}  // namespace idem::test
