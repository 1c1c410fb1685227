// NVRTC parses one source at a time in a process, which holds any number of threads to about 30
// kernels a second. So each of the pool's threads has its kernels compiled by a process of its own.
#pragma once

#include <optional>

#include "tuner/process/child.hpp"

namespace redux::tuner {

// The hidden command that starts one.
inline constexpr const char* compiler_command = "_compiler";

class CompilerProcess {
 public:
  // Brings the kernel into the compile cache, if it can. Whatever stops it is left for
  // compile_kernel() to meet, and to report or get round.
  void fill_cache(const Problem& problem, const Config& config, int arch);

 private:
  std::optional<Child> child_;
  bool has_failed_ = false;
};

// Serves requests until the parent hangs up. Returns the exit status.
int run_compiler();

}  // namespace redux::tuner
