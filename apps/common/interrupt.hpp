// SIGINT and SIGTERM only set a flag, so that long work can stop at a good moment.
#pragma once

#include <atomic>
#include <csignal>
#include <exception>

namespace idem::app {

struct Interrupted : std::exception {};

inline std::atomic<bool>& was_interrupted() {
  static std::atomic<bool> flag = false;
  return flag;
}

inline void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { was_interrupted() = true; });
}

}  // namespace idem::app
