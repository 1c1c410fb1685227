// A strategy is a way to share a problem among blocks and finish it. This is all that the host
// knows of one, so the rest of the runtime and the tuner never ask which it is.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/strategies/geometry.hpp"

namespace redux::core {

struct KernelTemplate {
  std::string_view header;  // under templates/
  std::string_view name;    // it takes the operator and the Tuning
};

// A tunable that a strategy has, with any values to search in place of the tunable's own.
struct OwnTunable {
  OwnTunable(const char* tunable, std::optional<SearchValues> values = {})
      : name(tunable), search(std::move(values)) {}

  std::string_view name;
  std::optional<SearchValues> search;
};

using Objection = std::optional<std::string>;

struct StrategyInfo {
  std::vector<Layout> layouts;   // with several, its kernel also takes the layout's runs
  std::optional<Mode> own_mode;  // the only one that it serves
  int rank = 0;                  // the rule and the search try the lowest of a layout first
  KernelTemplate kernel;
  std::optional<KernelTemplate> exact_kernel;
  bool is_multi_block = true;
  bool has_second_pass = false;
  bool keeps_state = false;    // in the workspace, between calls
  bool has_collector = false;  // one more block, which reads no input
  bool may_collect = false;    // with a workspace, such blocks take the place of its second pass
  bool keeps_order = true;     // combines the blocks in the same order on every run
  std::vector<OwnTunable> tunables;

  Geometry (*geometry)(const Config&, const Reduction&, int sm_count);

  // What keeps a config from serving the problem, beyond the ranges of its tunables.
  Objection (*objection)(const Config&, const Problem&) = [](auto&, auto&) { return Objection{}; };

  // A sound config for when nothing like the problem was tuned, unless another strategy is better.
  std::optional<Config> (*rule)(const Problem&, const Device&) = [](auto&, auto&) {
    return std::optional<Config>{};
  };

  // Whether a config that won at `tuned` would keep off its slow paths on the wanted problem.
  bool (*suits)(const Config&, const Shape& tuned,
                const Problem& wanted) = [](auto&, auto&, auto&) { return true; };

  // Makes over a plain problem's config for a map.
  Config (*fit_to_map)(Config, const Problem&, const Device&) = [](Config config, auto&, auto&) {
    return config;
  };

  // For the search: whether a kernel is worth timing on the problem, and the launch arguments that
  // it opens with.
  bool (*is_worth_timing)(const Config&, const Problem&) = [](auto&, auto&) { return true; };
  std::vector<Config> (*openings)(const Config& kernel) = nullptr;

  // For a survey: the few kernels that win most often, each with a spread of launch arguments.
  std::vector<Config> (*shortlist)(const Problem&, const Device&) = [](auto&, auto&) {
    return std::vector<Config>{};
  };

  // strategies() fills in the rest.
  Strategy id{};
  std::string_view name;
  std::uint64_t tunable_bits = 0;  // by their places in tunables()

  bool has_layout(Layout layout) const { return std::ranges::count(layouts, layout) > 0; }
  bool has_mode(Mode mode) const;
  bool serves(const Problem& problem) const {
    return has_layout(problem.shape.layout) && has_mode(problem.mode);
  }
};

#define REDUX_DECLARE(name) StrategyInfo name##_strategy();
REDUX_STRATEGIES(REDUX_DECLARE)
#undef REDUX_DECLARE

// In the order of their ids.
const std::vector<StrategyInfo>& strategies();
inline const StrategyInfo& info(Strategy strategy) { return strategies()[std::size_t(strategy)]; }

// By rank.
std::vector<const StrategyInfo*> strategies_for(const Problem& problem);

// The built-in rule. Exported tables count on its kernels as their last resort where nothing may be
// compiled, so a release that changes those must raise the kernel ABI.
Config built_in_rule(const Problem& problem, const Device& device);

// A config like this one of a plain problem, for a map of the same layout and element width.
Config fitted_to_map(Config config, const Problem& problem, const Device& device);

// A map has more work than a plain input before a thread's first load and after its last. So it is
// fastest when its threads fill the GPU just once. This is how many loads each then takes.
std::uint64_t loads_in_one_wave(const Config& config, const Problem& problem, const Device& device,
                                int threads_per_sm);

// The config with each of these block sizes and depths of unrolling.
std::vector<Config> in_sizes(const Config& config,
                             std::initializer_list<std::pair<int, int>> sizes);

// That one load brings, of all the operands.
inline int load_bytes(const Config& config, const Problem& problem) {
  return config.vector_bytes / info(problem.dtype).bytes * problem.element_bytes();
}

inline Geometry geometry(const Config& config, const Reduction& reduction, int sm_count) {
  return info(config.strategy).geometry(config, reduction, sm_count);
}

}  // namespace redux::core
