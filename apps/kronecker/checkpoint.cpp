#include "kronecker/checkpoint.hpp"

#include "io/text.hpp"

#include <zlib.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace idem::app {
namespace {

using nlohmann::json;

constexpr const char* format = "idem-kronecker census";
constexpr int version = 1;

/// Of the compact form with sorted keys, so that a change of blanks or line ends does no harm.
std::uint64_t checksum_of(const json& census) {
  const std::string text = census.dump();
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

json words_of(Int128 value) { return {static_cast<std::uint64_t>(value), static_cast<std::uint64_t>(value >> 64)}; }
Int128 from_words(const json& words) {
  return Int128{words.at(1).get<std::uint64_t>()} << 64 | words.at(0).get<std::uint64_t>();
}

json ranges_of(const std::vector<bool>& done) {
  json ranges = json::array();
  for (auto first = done.begin(), end = first; (first = std::find(end, done.end(), true)) != done.end();) {
    end = std::find(first, done.end(), false);
    ranges.push_back({first - done.begin() + 1, end - done.begin()});
  }
  return ranges;
}

Census census_from(const json& stored, int n) {
  Census census(n);
  for (const json& range : stored.at("slabs")) {
    for (std::size_t slab = range.at(0); slab <= range.at(1); ++slab) census.done.at(slab - 1) = true;
  }
  stored.at("nonzero").get_to(census.nonzero);
  census.sum = from_words(stored.at("sum"));
  census.max = from_words(stored.at("max"));
  stored.at("max_at").get_to(census.max_at);
  stored.at("histogram").get_to(census.histogram);
  stored.at("squares").get_to(census.squares);
  return census;
}

}  // namespace

void save_checkpoint(const io::Path& path, const Census& census) {
  const json stored{{"n", census.n},
                    {"slabs", ranges_of(census.done)},
                    {"nonzero", census.nonzero},
                    {"sum", words_of(census.sum)},
                    {"max", words_of(census.max)},
                    {"max_at", census.max_at},
                    {"histogram", census.histogram},
                    {"squares", census.squares}};
  const json file{{"format", format}, {"version", version}, {"census", stored}, {"crc32", checksum_of(stored)}};
  io::write_atomically(path, [&](std::ostream& out) { out << file << '\n'; });
}

Census load_checkpoint(const io::Path& path, int n) {
  const std::string text = io::read_text(path);
  try {
    const auto shallow = [&](int depth, json::parse_event_t, const json&) {
      return depth < 8 ? true : throw std::out_of_range("nested too deeply");
    };
    const json file = json::parse(text, shallow);
    if (file.at("format") != format) io::fail(path, "this is not a checkpoint of idem-kronecker");
    if (const int found = file.at("version"); found != version)
      io::fail(path, "this checkpoint has version ", found, ", and this release reads version ", version);
    const json& stored = file.at("census");
    if (file.at("crc32") != checksum_of(stored))
      io::fail(path, "this checkpoint is damaged: its checksum does not match");
    if (const int found = stored.at("n"); found != n) io::fail(path, "this checkpoint is for n = ", found, ", not ", n);
    return census_from(stored, n);
  } catch (const io::Error&) {
    throw;
  } catch (const std::exception&) {
    io::fail(path, "this checkpoint is damaged, or it is another kind of file");
  }
}

}  // namespace idem::app
