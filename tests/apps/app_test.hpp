#pragma once

#include "support/support.hpp"

#include <sys/wait.h>
#include <nlohmann/json.hpp>

namespace idem::test {

struct AppTest : testing::Test {
  Path program;
  ScratchFolder folder;
  std::string out, err;

  explicit AppTest(const char* name) : program(program_folder() / name) {}

  /// Runs in the scratch folder, and returns the exit code.
  int run(const std::string& arguments, const std::string& before = "") {
    const std::string command =
        "cd '" + (folder / "").string() + "' && " + before + " '" + program.string() + "' " + arguments + " >out 2>err";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): as a user would
    out = folder.read("out");
    err = folder.read("err");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  nlohmann::json json() const { return nlohmann::json::parse(out); }
  Values values(const std::string& name) const { return io::read_array(folder / name).values; }
};

}  // namespace idem::test
