// Starts Kokkos and runs an app's work on the back end that the user chose.
#pragma once

#include <idem/detail/compat.hpp>
#include <idem/detail/error.hpp>

#include "common/command_line.hpp"
#include "core/spaces.hpp"
#include "io/files.hpp"

#include <cstdlib>
#include <optional>

namespace idem::app {

/// A position in the list of enabled spaces.
enum class Backend {};

inline void bind(params::Schema& schema, Backend& backend) {
  std::vector<std::string> names;
#define IDEM_ADD_NAME(Exec, ...) names.push_back(io::lowercase(Exec::name()));
  IDEM_FOR_EACH_SPACE(IDEM_ADD_NAME, )
#undef IDEM_ADD_NAME
  schema.add("Backend", backend, names, "Where to run");
}

/// `run_app` with the parameters of `Settings` and the back end. It calls `run(settings, invocation, backend)`.
template <class Settings, class Run>
int run_app_with(const About& about, int argc, char** argv, const Run& run) {
  Settings settings;
  Backend backend{};
  params::Schema schema;
  bind(schema, settings);
  bind(schema, backend);
  return run_app(about, schema, argc, argv,
                 [&](const Invocation& invocation) { return run(settings, invocation, backend); });
}

/// Returns `work(exec)`.
template <class Work>
auto on_backend(const Invocation& invocation, Backend backend, const Work& work) {
  // Kokkos warns unless this is set. Not binding is OpenMP's default, and safe beside other processes.
  ::setenv("OMP_PROC_BIND", "false", 0);
  std::vector<std::string> arguments = invocation.kokkos_arguments;
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (auto& argument : arguments) argv.push_back(detail::spell_for_kokkos(argument).data());
  auto argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  const Kokkos::ScopeGuard kokkos(argc, argv.data());

  int position = 0;
#define IDEM_RUN_IF_CHOSEN(Exec, ...) \
  if (position++ == static_cast<int>(backend)) return work(Exec{});
  IDEM_FOR_EACH_SPACE(IDEM_RUN_IF_CHOSEN, )
#undef IDEM_RUN_IF_CHOSEN
  throw std::logic_error("no such back end");
}

}  // namespace idem::app
