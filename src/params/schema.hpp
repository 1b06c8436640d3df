// Binds parameter names to the fields of an options struct. A field's value at binding is the parameter's default.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace Teuchos {
class ParameterList;
}

namespace idem::params {

class Schema {
 public:
  /// A finite number that is not negative.
  void add(std::string name, double& field, std::string help);
  /// A finite number of either sign, with no default.
  void add(std::string name, std::optional<double>& field, std::string help);
  void add(std::string name, std::int64_t& field, std::string help, std::int64_t least = 0,
           std::int64_t most = INT64_MAX);
  void add(std::string name, std::filesystem::path& field, std::string help);
  /// File names, parted by commas.
  void add(std::string name, std::vector<std::filesystem::path>& field, std::string help);
  /// Positive integers, such as 5,3,1.
  void add(std::string name, std::vector<std::int64_t>& field, std::string help);
  /// One of `choices`, whose position is the enumerator.
  template <class Enum>
  void add(const std::string& name, Enum& field, const std::vector<std::string>& choices, const std::string& help) {
    add_choice(
        name, static_cast<std::size_t>(field), [&field](std::size_t k) { field = static_cast<Enum>(k); }, choices,
        help);
  }

  /// Sets the fields that `list` names. Relative paths start from `folder`.
  void fill(const Teuchos::ParameterList& list, const std::filesystem::path& folder = {}) const;
  /// Sets the field for an option such as "--right-hand-side".
  void set_option(const std::string& option, const std::string& value) const;
  /// Throws if there is no such option.
  void check_option(const std::string& option) const { find(option, ""); }

  Teuchos::ParameterList defaults() const;
  /// A table of the command-line options.
  std::string help() const;

 private:
  struct Parameter {
    std::string name;
    std::string help;
    std::variant<double, long long, std::string> default_value;
    /// What a value must be, for messages.
    std::string expected;
    std::function<bool(const std::string& value, const std::filesystem::path& folder)> parse;
    /// Stands in the help for an empty default.
    std::string placeholder = "FILE";
  };

  void add_choice(std::string name, std::size_t current, std::function<void(std::size_t)> choose,
                  std::vector<std::string> choices, std::string help);
  const Parameter& find(const std::string& name, const std::string& origin) const;

  std::vector<Parameter> parameters_;
};

}  // namespace idem::params
