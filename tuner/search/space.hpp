// The search space: the values that each tunable may take, and the ways to move among them.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "runtime/src/cuda/gpu.hpp"
#include "tuner/search/effort.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

class Space {
 public:
  explicit Space(Effort effort) : effort_(effort) {}

  // Replaces a tunable's values.
  void narrow(std::string_view tunable, std::vector<int> values);

  // Leaves the problem's family only the kernels of these configs, unless there are none.
  void keep_to(const Problem& problem, const std::vector<Config>& configs);

  bool contains(const Config& config, const Problem& problem) const;

  // One config for each kernel that the space needs for the problem, at any size.
  std::vector<Config> kernels(const Problem& problem) const;

  // Where a search starts: a coarse grid over the tunables that matter most.
  std::vector<Config> opening(const Problem& problem, const Gpu& gpu) const;

  // The configs one step from `config` in the named tunable.
  std::vector<Config> steps(const Config& config, const Tunable& tunable, const Problem& problem,
                            const Gpu& gpu) const;

  // Up to `count` distinct configs, drawn evenly from those that could finish in fair time.
  std::vector<Config> sample(std::size_t count, std::uint64_t seed, const Problem& problem,
                             const Gpu& gpu) const;

  // False where timing it would only waste time, unless the space has no other strategy.
  bool is_plausible(const Config& config, const Problem& problem) const;

 private:
  // For elements_per_thread, they depend on the tunables that make up a batch.
  std::vector<int> values(const Tunable& tunable, const Config& config,
                          const Problem& problem) const;
  const std::set<Config>* kept_for(const Problem& problem) const;
  std::vector<Config> vary(const std::vector<Config>& configs, std::string_view tunable,
                           const Problem& problem) const;
  std::vector<Config> flat_opening(const Problem& problem, const Gpu& gpu) const;
  std::vector<Config> tiled_opening(const Problem& problem, const Gpu& gpu) const;

  Effort effort_;
  std::map<std::string_view, std::vector<int>> narrowed_;
  std::map<Problem, std::set<Config>> kept_;  // kernels, by family in its strictest mode
};

// The same kernel and grid, with the values that make no difference here put to their defaults.
Config settle(Config config, const Problem& problem, const Gpu& gpu);

}  // namespace redux::tuner
