// Runs a shell command as a user would, and collects what it prints.
#pragma once

#include <sys/types.h>

#include <string>

#include "tests/support/scratch.hpp"

namespace redux::test {

struct Finished {
  int status;  // 128 plus the signal, if one ended it
  std::string out;
  std::string err;
};

// The redux-tune that stands beside this program.
std::string tuner_path();

// In a process group of its own, as a terminal would start it.
class Process {
 public:
  explicit Process(const std::string& command);

  pid_t id() const { return id_; }
  Finished wait();

 private:
  ScratchFolder folder_;
  pid_t id_;
};

}  // namespace redux::test
