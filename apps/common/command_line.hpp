// idem-NAME [list.yaml | list.xml] [--parameter-name=value ...] [--json]
#pragma once

#include <idem/ranks.hpp>

#include "params/schema.hpp"

namespace idem::app {

enum ExitCode { success = 0, fell_short = 1, bad_input = 2 };

struct Invocation {
  bool json = false;
  /// The program's name and the --kokkos-* flags.
  std::vector<std::string> kokkos_arguments;
  Ranks ranks = {};

  /// Whether this rank writes files and prints.
  bool leads() const { return ranks.rank() == 0; }
};

struct About {
  const char* name;
  const char* purpose;
};

/// Fills `schema` from the list and then the options, and calls `run`. Any exception on any rank becomes one message
/// and exit 2.
int run_app(const About& about, const params::Schema& schema, int argc, char** argv,
            const std::function<ExitCode(const Invocation&)>& run);

}  // namespace idem::app
