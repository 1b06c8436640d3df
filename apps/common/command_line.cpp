#include "common/command_line.hpp"

#include <idem/params.hpp>

#include "common/world.hpp"
#include "io/text.hpp"
#include "ranks/failure.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

namespace idem::app {
namespace {

using detail::require;

void print_help(const About& about, const params::Schema& schema) {
  std::cout << about.purpose << "\n\nUsage: " << about.name
            << " [list.yaml | list.xml] [--parameter=value ...] [--json]\n\n"
            << "Parameters, with their defaults and their names in a list. Options override the list.\n"
            << schema.help() << "  --json\n      Print one JSON object in place of the summary\n"
            << "  --kokkos-*\n      Passed on to Kokkos\n\n"
            << "Arrays are .npy, .mtx or .csv. Exit 0: success. 1: the status says why it fell short. 2: bad input.\n";
}

Invocation parse(const std::vector<std::string>& arguments, const params::Schema& schema) {
  Invocation invocation{.kokkos_arguments = {arguments.front()}};
  std::filesystem::path list;
  std::vector<std::pair<std::string, std::string>> options;
  for (std::size_t k = 1; k < arguments.size(); ++k) {
    const std::string& argument = arguments[k];
    const std::size_t equals = argument.find('=');
    if (argument == "--json") {
      invocation.json = true;
    } else if (argument.starts_with("--kokkos-")) {
      invocation.kokkos_arguments.push_back(argument);
    } else if (!argument.starts_with("--")) {
      require(!argument.starts_with('-') && list.empty(), "unexpected argument ", io::quoted(argument), "; see --help");
      list = argument;
    } else if (equals != std::string::npos) {
      options.emplace_back(argument.substr(0, equals), argument.substr(equals + 1));
    } else {
      schema.check_option(argument);
      require(k + 1 < arguments.size() && !arguments[k + 1].starts_with("--"), argument, " needs a value");
      options.emplace_back(argument, arguments[++k]);
    }
  }
  if (!list.empty()) schema.fill(params::read_list(list), list.parent_path());
  for (const auto& [option, value] : options) schema.set_option(option, value);
  return invocation;
}

}  // namespace

int run_app(const About& about, const params::Schema& schema, int argc, char** argv,
            const std::function<ExitCode(const Invocation&)>& run) {
  // A file-size limit should fail the write, which cleans up, rather than kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  const std::vector<std::string> arguments(argv, argv + argc);
  const auto has = [&](const char* flag) { return std::ranges::find(arguments, flag) != arguments.end(); };
  const World world;
  const Ranks& ranks = world.ranks();
  const auto run_here = [&] {
    if (has("--help") || has("-h")) {
      if (ranks.rank() == 0) print_help(about, schema);
      return success;
    }
    Invocation invocation = parse(arguments, schema);
    invocation.ranks = ranks;
    const ExitCode code = run(invocation);
    require(!std::cout.flush().fail(), "cannot write to standard output");
    return code;
  };
  try {
    // A rank that fails on its own meets the others wherever they next wait, here at the latest.
    return ranks.gather([&] { return std::vector{run_here()}; }).front();
  } catch (const std::exception& error) {
    const bool lacks_memory = detail::cause_of(error) == SharedFailure::lack_of_memory;
    const char* const cause = lacks_memory ? "the problem does not fit in memory" : error.what();
    if (ranks.rank() == 0) std::cerr << about.name << ": " << cause << '\n';
  }
  return bad_input;
}

}  // namespace idem::app
