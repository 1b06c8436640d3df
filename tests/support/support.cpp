#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

namespace idem::test {
namespace {

long double row_product(const io::SparseMatrix& a, std::int64_t row, const Values& x) {
  long double sum = 0;
  for (auto k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
    sum += static_cast<long double>(a.values[k]) * x[a.indices[k]];
  return sum;
}

}  // namespace

Values Random::uniforms(std::int64_t count) {
  Values values(count);
  for (double& value : values) value = uniform();
  return values;
}

io::SparseMatrix from_entries(std::int64_t n, const std::vector<Entry>& entries) {
  std::vector<Entry> sorted = entries;
  std::ranges::stable_sort(sorted, [](const Entry& x, const Entry& y) { return x.row < y.row; });
  io::SparseMatrix a{n, n, std::vector<std::int64_t>(n + 1), {}, {}};
  for (const Entry& entry : sorted) {
    ++a.offsets[entry.row + 1];
    a.indices.push_back(static_cast<std::int32_t>(entry.column));
    a.values.push_back(entry.value);
  }
  std::partial_sum(a.offsets.begin(), a.offsets.end(), a.offsets.begin());
  return a;
}

io::SparseMatrix diagonal_matrix(const Values& diagonal) {
  std::vector<Entry> entries;
  entries.reserve(diagonal.size());
  for (std::int64_t i = 0; i < std::ssize(diagonal); ++i) entries.push_back({i, i, diagonal[i]});
  return from_entries(std::ssize(diagonal), entries);
}

io::SparseMatrix random_spd(Random& random, std::int64_t n, int links_per_row, int hubs) {
  std::vector<Entry> entries;
  Values diagonal(n, 0.125);
  const auto link = [&](std::int64_t i, std::int64_t j) {
    if (i == j) return;
    // Short fractions keep the matrix exact in float too.
    const double weight = static_cast<double>(random.below(129) - 96) / 64;
    entries.insert(entries.end(), {{i, j, weight}, {j, i, weight}});
    diagonal[i] += std::abs(weight);
    diagonal[j] += std::abs(weight);
  };
  for (std::int64_t k = 0; k < n * links_per_row; ++k) link(k % n, random.below(n));
  for (int hub = 0; hub < hubs; ++hub) {
    const std::int64_t row = random.below(n);
    for (std::int64_t j = 0; j < n; j += 2) link(row, j);
  }
  for (std::int64_t i = 0; i < n; ++i) entries.push_back({i, i, diagonal[i]});
  return from_entries(n, entries);
}

Values product(const io::SparseMatrix& a, const Values& x) {
  Values y(a.rows);
  for (std::int64_t i = 0; i < a.rows; ++i) y[i] = static_cast<double>(row_product(a, i, x));
  return y;
}

double relative_residual(const io::SparseMatrix& a, const Values& b, const Values& x, int norm) {
  long double r_sum = 0, b_sum = 0;
  for (std::int64_t i = 0; i < a.rows; ++i) {
    const long double r = b[i] - row_product(a, i, x), entry = b[i];
    r_sum += norm == 2 ? r * r : std::abs(r);
    b_sum += norm == 2 ? entry * entry : std::abs(entry);
  }
  return static_cast<double>(norm == 2 ? std::sqrt(r_sum / b_sum) : r_sum / b_sum);
}

void expect_fingerprint(const std::string& name, const std::string& actual) {
  std::ifstream file(program_folder() / "fingerprints.txt");
  std::string key, value, expected;
  while (file >> key >> value) {
    if (key == name) expected = value;
  }
  EXPECT_EQ(actual, expected) << "new fingerprint: " << name << ' ' << actual;
}

Path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

std::optional<Path> test_data(const std::string& folder) {
  const char* const root = std::getenv("IDEM_TEST_DATA");
  if (root == nullptr || *root == '\0') return std::nullopt;
  return std::filesystem::absolute(Path(root) / folder);
}

ScratchFolder::ScratchFolder()
    : path_(std::filesystem::temp_directory_path() / ("idem-test-" + std::to_string(std::random_device{}()))) {
  std::filesystem::create_directory(path_);
}

Path ScratchFolder::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::string ScratchFolder::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace idem::test
