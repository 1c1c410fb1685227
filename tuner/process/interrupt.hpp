// Ctrl-C as an exception, thrown only where it is safe to stop.
#pragma once

#include <stdexcept>
#include <string>

namespace redux::tuner {

struct Interrupted : std::runtime_error {
  explicit Interrupted(
      const std::string& advice = "the same command goes on from here, unless it has --retime")
      : std::runtime_error("interrupted; " + advice) {}
};

// Blocks SIGINT and SIGTERM. Call it before any thread or worker starts, so that they inherit it.
// A handler would not do: NVRTC puts in its own for a while, which ends the process.
void defer_interrupts();

// Throws Interrupted if either signal has come.
void check_interrupt();

}  // namespace redux::tuner
