#include "params/schema.hpp"

#include "io/text.hpp"

#include <Teuchos_ParameterList.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace idem::params {
namespace {

using detail::concatenate;
using detail::require;
using std::filesystem::path;

/// "Right-Hand Side" and "right_hand_side" are both "--right-hand-side".
std::string option_for(std::string_view name) {
  std::string option = io::lowercase(io::trimmed(name));
  std::ranges::replace_if(option, [](char c) { return c == ' ' || c == '_'; }, '-');
  return option.starts_with("--") ? option : "--" + option;
}

/// Edit distance between options, except that skipping letters of `known` is cheap: people shorten names.
std::size_t distance(std::string_view typed, std::string_view known) {
  constexpr std::size_t edit = 5;
  std::vector<std::size_t> row(known.size() + 1);
  for (const char letter : typed.substr(2, 100)) {
    std::size_t diagonal = std::exchange(row[0], row[0] + edit);
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best =
          std::min({row[j] + edit, row[j - 1] + 1, diagonal + (letter == known[j - 1] ? 0 : edit)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

std::string as_text(const Teuchos::ParameterEntry& entry) {
  if (entry.isType<double>()) return io::to_text(Teuchos::getValue<double>(entry));
  if (entry.isType<bool>()) return Teuchos::getValue<bool>(entry) ? "true" : "false";
  return concatenate(entry.getAny());
}

}  // namespace

void Schema::add(std::string name, double& field, std::string help) {
  const auto parse = [&field](const std::string& text, const path&) {
    field = io::to_real(io::trimmed(text)).value_or(-1);
    return field >= 0 && std::isfinite(field);
  };
  parameters_.push_back(
      {std::move(name), std::move(help), field, "a number that is not negative, such as 0.5 or 1e-8", parse});
}

void Schema::add(std::string name, std::optional<double>& field, std::string help) {
  const auto parse = [&field](const std::string& text, const path&) {
    field = io::to_real(io::trimmed(text));
    return field && std::isfinite(*field);
  };
  parameters_.push_back(
      {std::move(name), std::move(help), std::string(), "a number, such as -0.5 or 1e3", parse, "NUMBER"});
}

void Schema::add(std::string name, std::int64_t& field, std::string help, std::int64_t least, std::int64_t most) {
  const auto parse = [&field, least, most](const std::string& text, const path&) {
    field = io::to_integer(io::trimmed(text)).value_or(least - 1);
    return least <= field && field <= most;
  };
  const std::string expected = most == INT64_MAX ? concatenate("an integer of at least ", least)
                                                 : concatenate("an integer from ", least, " to ", most);
  parameters_.push_back({std::move(name), std::move(help), static_cast<long long>(field), expected, parse});
}

void Schema::add(std::string name, path& field, std::string help) {
  const auto parse = [&field](const std::string& text, const path& folder) {
    field = text.empty() ? path() : folder / text;
    return true;
  };
  parameters_.push_back({std::move(name), std::move(help), field.string(), "a file name", parse});
}

void Schema::add(std::string name, std::vector<path>& field, std::string help) {
  const auto parse = [&field](const std::string& text, const path& folder) {
    field.clear();
    std::istringstream names(text);
    for (std::string file; std::getline(names, file, ',');) {
      if (!io::trimmed(file).empty()) field.push_back(folder / io::trimmed(file));
    }
    return true;
  };
  parameters_.push_back({std::move(name), std::move(help), std::string(), "file names", parse, "FILE,FILE,..."});
}

void Schema::add(std::string name, std::vector<std::int64_t>& field, std::string help) {
  const auto parse = [&field](std::string text, const path&) {
    std::ranges::replace_if(text, [](char c) { return std::string_view(",()[]{}").find(c) != std::string::npos; }, ' ');
    field.clear();
    for (std::string_view rest = text; !io::trimmed(rest).empty();)
      field.push_back(io::to_integer(io::take_word(rest)).value_or(0));
    return std::ranges::all_of(field, [](std::int64_t value) { return value > 0; });
  };
  parameters_.push_back(
      {std::move(name), std::move(help), std::string(), "positive integers, such as 5,3,1", parse, "N,N,..."});
}

void Schema::add_choice(std::string name, std::size_t current, std::function<void(std::size_t)> choose,
                        std::vector<std::string> choices, std::string help) {
  std::string all;
  for (const auto& choice : choices) all += (all.empty() ? "" : ", ") + choice;
  std::string default_choice = choices.at(current);
  auto parse = [choose = std::move(choose), choices = std::move(choices)](const std::string& text, const path&) {
    const auto found = std::ranges::find(choices, io::lowercase(io::trimmed(text)));
    if (found != choices.end()) choose(found - choices.begin());
    return found != choices.end();
  };
  parameters_.push_back(
      {std::move(name), std::move(help) + ": " + all, std::move(default_choice), "one of " + all, std::move(parse)});
}

const Schema::Parameter& Schema::find(const std::string& name, const std::string& origin) const {
  const std::string option = option_for(name);
  for (const auto& parameter : parameters_) {
    if (option_for(parameter.name) == option) return parameter;
  }
  const auto& nearest = *std::ranges::min_element(parameters_, [&](const auto& a, const auto& b) {
    return distance(option, option_for(a.name)) < distance(option, option_for(b.name));
  });
  throw std::invalid_argument(concatenate(origin, "unknown parameter ", io::quoted(name), "; did you mean '",
                                          name.starts_with("--") ? option_for(nearest.name) : nearest.name, "'?"));
}

void Schema::fill(const Teuchos::ParameterList& list, const path& folder) const {
  std::set<const Parameter*> seen;
  for (auto item = list.begin(); item != list.end(); ++item) {
    const Teuchos::ParameterEntry& entry = list.entry(item);
    const std::string origin = (entry.docString().empty() ? list.name() : entry.docString()) + ": ";
    const Parameter& parameter = find(list.name(item), origin);
    require(seen.insert(&parameter).second, origin, "'", parameter.name, "' is given twice");
    require(!entry.isList(), origin, "'", parameter.name, "' must be ", parameter.expected, ", not a list");
    const std::string text = as_text(entry);
    require(parameter.parse(text, folder), origin, "'", parameter.name, "' must be ", parameter.expected, ", not ",
            io::quoted(text));
  }
}

void Schema::set_option(const std::string& option, const std::string& value) const {
  const Parameter& parameter = find(option, "");
  require(parameter.parse(value, {}), option, " must be ", parameter.expected, ", not ", io::quoted(value));
}

Teuchos::ParameterList Schema::defaults() const {
  Teuchos::ParameterList list;
  for (const auto& parameter : parameters_) {
    std::visit([&](const auto& value) { list.set(parameter.name, value, parameter.help); }, parameter.default_value);
  }
  return list;
}

std::string Schema::help() const {
  std::string text;
  for (const auto& parameter : parameters_) {
    const std::string value = std::visit([](const auto& v) { return concatenate(v); }, parameter.default_value);
    text += concatenate("  ", option_for(parameter.name), "=", value.empty() ? parameter.placeholder : value, "  (",
                        parameter.name, ")\n      ", parameter.help, "\n");
  }
  return text;
}

}  // namespace idem::params
