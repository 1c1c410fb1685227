#include "tuner/ladder/kernels.hpp"

#include <algorithm>

#include "runtime/src/jit/compiler.hpp"
#include "tuner/measure/resources.hpp"

namespace redux::core {
std::span<const EmbeddedFile> embedded_ladder();
}

namespace redux::tuner::ladder {

std::vector<std::uint8_t> compile_kernels(int arch) {
  std::string source;
  for (const auto& file : embedded_ladder()) source += fmt::format("#include \"{}\"\n", file.path);
  return compile_cached("ladder", source, arch, embedded_ladder());
}

Kernels::Kernels(const Gpu& gpu) : gpu_(gpu) {
  std::vector<std::string> names = {"ladder_clear", "ladder_clear_max", "ladder_copy"};
  for (const Step& step : steps) names.push_back(step.kernel());
  const std::vector<CUkernel> loaded = load_kernels(compile_kernels(gpu.model.arch), names);
  for (std::size_t i = 0; i < names.size(); ++i) kernels_[names[i]] = loaded[i];
}

void Kernels::launch(const Rung& rung, const Call& call, CUstream stream) const {
  for (auto& [kernel, grid, words] : launches_here(rung, call)) {
    // The driver reads only as many as the kernel has.
    std::array<void*, 4> parameters{};
    std::ranges::transform(words, parameters.begin(), [](std::uint64_t& word) { return &word; });
    launch_with_parameters(kernels_.at(kernel), grid, parameters.data(), stream);
  }
}

std::vector<Candidate> Kernels::candidates(GpuSession& session, const Problem& problem,
                                           const Round& round) const {
  std::uint64_t floats = 0;
  for (const Recipe& recipe : recipes(problem, round.phase)) {
    for (const Rung& rung : round.rungs) {
      floats = std::max(floats, scratch_floats(rung, recipe.shape.size()));
    }
  }
  auto* scratch = static_cast<float*>(session.scratch(floats * sizeof(float)));

  std::vector<Candidate> all;
  for (const Rung& rung : round.rungs) {
    const auto call = [=, this, &session](const Reduction& reduction) {
      launch(rung,
             {static_cast<const float*>(reduction.operands[0]), reduction.problem.size(),
              static_cast<float*>(reduction.outputs[0].data), scratch},
             session.stream());
    };
    all.push_back({.launch = call,
                   .resources = resources_of(kernels_.at(step_of(rung).kernel()), gpu_,
                                             rung.block_size, shared_bytes(rung)),
                   .most_calls = most_calls(rung, problem.size()),
                   .can_win = false});
  }
  return all;
}

std::vector<Launch> Kernels::launches_here(const Rung& rung, const Call& call) const {
  const int each =
      blocks_per_sm(kernels_.at(step_of(rung).kernel()), rung.block_size, shared_bytes(rung));
  return launches(rung, call, each * gpu_.model.sm_count);
}

// A sample must fit in the stream's queue while the gate is shut, or the host's speed would count.
// And a call of many atomics is long enough to be timed alone.
std::uint64_t Kernels::most_calls(const Rung& rung, std::uint64_t size) const {
  constexpr std::uint64_t most_launches = 300;
  constexpr std::uint64_t most_atomics = 1'000'000;
  const std::uint64_t kernels = 1 + launches_here(rung, {.size = size}).size();
  return std::min(most_launches / kernels, 1 + most_atomics / (1 + atomic_count(rung, size)));
}

}  // namespace redux::tuner::ladder
