// How the scripted driver behaves. FAKE_CUDA holds `key=value` pairs, separated by spaces.
//
// These apply to kernels whose name contains the value:
//   crash, fault, hang     the process dies; the launch fails; the launch never ends
//   killed                 the process is killed, as when the host runs out of memory
//   mute, drop             it writes no result; it leaves out the last element or result
//   overrun                it writes one result too many
//   reorder                it sums a flat input in another order than the tree's
//   instant, tie, boost    it takes no time; 0.3% less; 30% less
//   unloadable             loading it fails
// These apply to the whole machine:
//   gpus=N, driver=VERSION, major=9, minor=0, name=TEXT, and name2=TEXT for GPU 2
//   error=N                the CUresult of `fault` and `unloadable`
//   lost=FILE              either of those makes the file, and while it is there no GPU is found
//   taken=BYTES            another process has that much of the memory
//   green=1                streams are a green context's, which the older cuStreamGetCtx refuses
//   shared=1               the GPUs can reach all of the host's memory
//   vmm=0                  the GPUs cannot map pages
//   unlawful=N             the user's operator, which is played as a sum, differs under Grouping N
//   integrated=1           the GPUs are integrated, and their memory clock understates the peak
//   holder=PID             the GPUs are in exclusive-process mode, and that process has them
//   busy=1                 another process shares the GPU
//   stall=1                launches are queued, and never run
//   late_fault=1           waiting for a stream fails, as after a kernel's fault
#pragma once

#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>

namespace redux::test::fake {

inline std::optional<std::string> setting(const std::string& key) {
  const char* script = std::getenv("FAKE_CUDA");
  std::istringstream pairs(script ? script : "");
  for (std::string pair; pairs >> pair;) {
    if (pair.starts_with(key + "=")) return pair.substr(key.size() + 1);
  }
  return std::nullopt;
}

inline int number(const std::string& key, int otherwise) {
  const auto value = setting(key);
  return value ? std::stoi(*value) : otherwise;
}

inline bool applies(const std::string& key, const std::string& kernel) {
  const auto part = setting(key);
  return part && kernel.find(*part) != std::string::npos;
}

}  // namespace redux::test::fake
