// Lists the distinct problems that a program asks for, as a workload for the tuner. Each is
// appended at once, so a crash loses none. Any number of processes may share one file.
#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "runtime/src/problem/problem.hpp"

namespace redux::core {

class Recorder {
 public:
  // Null unless REDUX_RECORD is set.
  static std::unique_ptr<Recorder> from_environment();

  // In `pattern`, %h stands for the host, %p for the process, and %% for %. Throws if the file
  // cannot be written, or is not a record.
  explicit Recorder(std::string pattern);

  // A failure by now is only logged: it must not stop a program that is under way.
  void add(const Problem& problem);

 private:
  void append(const std::string& line);

  const std::string pattern_;
  std::mutex mutex_;
  std::set<Problem> seen_;
  // What the file had when we last looked.
  std::string file_;
  std::size_t length_ = 0;
  std::set<std::string> lines_;
};

}  // namespace redux::core
