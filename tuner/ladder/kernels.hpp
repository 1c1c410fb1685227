// Compiles the ladder's kernels, and runs them on a GPU.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/ladder/steps.hpp"
#include "tuner/measure/gpu_session.hpp"

namespace redux::tuner::ladder {

// One cubin with all of templates/ladder/.
std::vector<std::uint8_t> compile_kernels(int arch);

class Kernels {
 public:
  // Loads them all into the current context, which is one of `gpu`.
  explicit Kernels(const Gpu& gpu);

  void launch(const Rung& rung, const Call& call, CUstream stream) const;

  // The rungs as candidates of a round. They share the session's scratch memory, which this sizes.
  std::vector<Candidate> candidates(GpuSession& session, const Problem& problem,
                                    const Round& round) const;

 private:
  std::vector<Launch> launches_here(const Rung& rung, const Call& call) const;
  std::uint64_t most_calls(const Rung& rung, std::uint64_t size) const;

  const Gpu& gpu_;
  std::map<std::string, CUkernel> kernels_;
};

}  // namespace redux::tuner::ladder
