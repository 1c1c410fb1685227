#include "tuner/search/space.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <set>
#include <tuple>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::tuner {
namespace {

bool has(const std::vector<int>& values, int value) {
  return std::ranges::count(values, value) > 0;
}

bool needs_lock(const Config& config, const Problem& problem) {
  return config.strategy == Strategy::atomic && !problem.has_native_atomic();
}

// Orders blocks_per_sm by the grid that it gives: 0 is no cap at all.
int magnitude(int value, const Tunable& tunable) {
  return tunable.name == "blocks_per_sm" && value == 0 ? tunable.most + 1 : value;
}

// Halves or doubles a launch argument toward its default, for as long as the launch stays the same.
// That is the value that serves other shapes best.
void relax(int Config::*member, Config& config, const Problem& problem, const Gpu& gpu) {
  const auto launch_of = [&](const Config& tried) {
    const Geometry launch = geometry(tried, {problem}, gpu.model.sm_count);
    return std::tuple(launch.blocks, launch.tiling.part_length, launch.tiling.lane_bits,
                      launch.pieces.along_bits, launch.pieces.across_bits);
  };
  for (Config nearer = config; config.*member != Config{}.*member; config = nearer) {
    nearer.*member = config.*member > Config{}.*member ? config.*member / 2 : config.*member * 2;
    if (launch_of(nearer) != launch_of(config)) return;
  }
}

}  // namespace

Config settle(Config config, const Problem& problem, const Gpu& gpu) {
  for (const Tunable& tunable : tunables()) {
    if (!tunable.applies_to(config)) tunable.set(config, tunable.get(Config{}));
  }
  config = with_plain_twin(config);
  if (gpu.model.arch < 90) config.prefetch_tiles = 0;
  // These keep their cap even where it does nothing, for the sake of larger shapes.
  if (problem.shape.is_ragged()) return config;
  const int cap = std::exchange(config.blocks_per_sm, 0);
  if (info(config.strategy).is_multi_block &&
      geometry(config, {problem}, 1).tiles > std::uint64_t(cap) * gpu.model.sm_count) {
    config.blocks_per_sm = cap;
  }
  if (needs_lock(config, problem)) config.blocks_per_sm = 1;
  if (config.strategy != Strategy::atomic) config.atomic_scope = AtomicScope::block;
  for (const auto member : {&Config::batches, &Config::lanes}) relax(member, config, problem, gpu);
  return config;
}

void Space::narrow(std::string_view tunable, std::vector<int> values) {
  const std::string_view name = tunable_named(tunable).name;
  // Fewer elements than a wide load brings take narrower loads.
  if (name == "elements_per_thread") narrowed_["vector_bytes"] = {16, 8, 4};
  narrowed_[name] = std::move(values);
}

std::vector<int> Space::values(const Tunable& tunable, const Config& config,
                               const Problem& problem) const {
  if (!tunable.applies_to(config)) return {tunable.get(Config{})};
  if (const auto found = narrowed_.find(tunable.name); found != narrowed_.end())
    return found->second;
  std::vector<int> listed = tunable.search_values(config.strategy).at(std::size_t(effort_));
  if (tunable.name == "strategy") {
    for (const StrategyInfo* strategy : strategies_for(problem))
      listed.push_back(int(strategy->id));
  } else if (tunable.name == "elements_per_thread") {
    for (int& count : listed) count *= config.batch_elements(problem.dtype);
  }
  return listed;
}

void Space::keep_to(const Problem& problem, const std::vector<Config>& configs) {
  for (const Config& config : configs)
    kept_[problem.family().strictest()].insert(kernel_of(config));
}

const std::set<Config>* Space::kept_for(const Problem& problem) const {
  const auto found = kept_.find(problem.family().strictest());
  return found == kept_.end() ? nullptr : &found->second;
}

bool Space::contains(const Config& config, const Problem& problem) const {
  const std::set<Config>* kept = kept_for(problem);
  if (kept && !kept->contains(kernel_of(config))) return false;
  return !objection(config, problem) &&
         std::ranges::all_of(tunables(), [&](const Tunable& tunable) {
           return (kept && tunable.is_compiled_into(config)) ||
                  has(values(tunable, config, problem), tunable.get(config));
         });
}

bool Space::is_plausible(const Config& config, const Problem& problem) const {
  // Columns have a choice of loads that no flag narrows, and only one of them is worth timing.
  const bool is_forced = narrowed_.contains("strategy") && narrowed_.at("strategy").size() == 1 &&
                         !tunable_named("column_loads").applies_to(config);
  const StrategyInfo& strategy = info(config.strategy);
  // A portfolio is too small to have the very kernel for each shape.
  if (kept_for(problem) && problem.shape.layout != Layout::flat)
    return strategy.suits(config, {}, problem);
  return is_forced || strategy.is_worth_timing(config, problem);
}

std::vector<Config> Space::vary(const std::vector<Config>& configs, std::string_view name,
                                const Problem& problem) const {
  const Tunable& tunable = tunable_named(name);
  std::vector<Config> varied;
  for (const Config& config : configs) {
    for (const int value : values(tunable, config, problem)) {
      tunable.set(varied.emplace_back(config), value);
    }
  }
  return varied;
}

std::vector<Config> Space::kernels(const Problem& problem) const {
  if (const std::set<Config>* kept = kept_for(problem)) return {kept->begin(), kept->end()};
  std::vector<Config> configs = {Config{}};
  for (const Tunable& tunable : tunables()) {
    const bool is_compiled = !tunable.kernel_type.empty() || tunable.name == "strategy";
    if (is_compiled && tunable.name != "elements_per_thread") {
      configs = vary(configs, tunable.name, problem);
      std::erase_if(configs,
                    [&](const Config& config) { return !info(config.strategy).serves(problem); });
    }
  }
  configs = vary(configs, "elements_per_thread", problem);
  for (Config& config : configs) config.blocks_per_sm = needs_lock(config, problem) ? 1 : 0;
  std::erase_if(configs,
                [&](const Config& config) { return objection(config, problem).has_value(); });
  return configs;
}

std::vector<Config> Space::opening(const Problem& problem, const Gpu& gpu) const {
  return strategies_for(problem).front()->openings ? tiled_opening(problem, gpu)
                                                   : flat_opening(problem, gpu);
}

// These kernels take longer to compile, so it is the launch arguments that are spread widely.
std::vector<Config> Space::tiled_opening(const Problem& problem, const Gpu& gpu) const {
  std::vector<Config> compiled = kernels(problem);
  const auto is_plausible = [&](const Config& config) {
    return this->is_plausible(config, problem);
  };
  if (std::ranges::any_of(compiled, is_plausible))
    std::erase_if(compiled, std::not_fn(is_plausible));
  std::ranges::stable_sort(compiled, {}, [](const Config& config) {
    return std::pair(std::abs(config.block_size - 256), std::abs(config.unroll - 4));
  });

  std::vector<Config> configs;
  std::set<std::tuple<Strategy, int, int, ColumnLoads, SegmentStage, int>> corners;
  std::set<int> block_sizes;
  for (const Config& kernel : compiled) {
    const bool is_new_size = block_sizes.insert(kernel.block_size).second;
    // With fewer loads in flight, only a small input or a short run does well.
    const bool is_deep =
        kernel.unroll >= 4 || kernel.takes_short_runs() || problem.bytes() < 1 << 22;
    const bool is_new_corner =
        is_deep &&
        corners
            .emplace(kernel.strategy, kernel.unroll, kernel.vector_bytes, kernel.column_loads,
                     kernel.segment_stage, problem.shape.is_ragged() ? kernel.threads_per_sm : 0)
            .second;
    if (!is_new_size && !is_new_corner && !kept_for(problem) && effort_ != Effort::exhaustive)
      continue;
    for (const Config& config : info(kernel.strategy).openings(kernel))
      configs.push_back(settle(config, problem, gpu));
  }
  return configs;
}

std::vector<Config> Space::flat_opening(const Problem& problem, const Gpu& gpu) const {
  std::vector<Config> configs;
  std::set<std::tuple<bool, int, int, int>> corners;
  const bool lists_elements = narrowed_.contains("elements_per_thread");
  for (Config config : kernels(problem)) {
    if (!is_plausible(config, problem)) continue;
    // The likeliest for an exact sum is atomic, which the list has last.
    if (problem.mode == REDUX_MODE_EXACT && config.strategy == Strategy::multipass &&
        has(values(tunable_named("strategy"), config, problem), int(Strategy::atomic))) {
      config.strategy = Strategy::atomic;
    }
    // The first kernel of each corner has the likeliest strategy, width and hint.
    const bool is_first =
        corners
            .emplace(info(config.strategy).is_multi_block, config.block_size, config.unroll,
                     lists_elements ? config.elements_per_thread : 0)
            .second;
    if (!is_first && effort_ != Effort::exhaustive) continue;

    config.sweep = problem.input == REDUX_INPUT_PRODUCED ? Direction::backward : Direction::forward;
    for (const int threads : {0, gpu.threads_per_sm / 2, gpu.threads_per_sm}) {
      config.blocks_per_sm = threads / config.block_size;
      if (contains(settle(config, problem, gpu), problem))
        configs.push_back(settle(config, problem, gpu));
    }
  }
  return configs;
}

std::vector<Config> Space::steps(const Config& config, const Tunable& tunable,
                                 const Problem& problem, const Gpu& gpu) const {
  const Dtype dtype = problem.dtype;
  const auto move_to = [&](int value) {
    Config moved = config;
    tunable.set(moved, value);
    if (!info(moved.strategy).serves(problem)) return config;
    if (!narrowed_.contains("elements_per_thread") &&
        moved.batch_elements(dtype) != config.batch_elements(dtype)) {
      moved.elements_per_thread =
          config.elements_per_thread / config.batch_elements(dtype) * moved.batch_elements(dtype);
    }
    return settle(moved, problem, gpu);
  };
  std::map<int, Config> reachable;
  for (const int value : values(tunable, config, problem)) {
    const Config moved = move_to(value);
    if (moved != config && contains(moved, problem) && is_plausible(moved, problem)) {
      reachable[magnitude(tunable.get(moved), tunable)] = moved;
    }
  }

  // Any named value is one step away; of numbers, only the next in each direction.
  auto first = reachable.begin();
  auto last = reachable.end();
  if (tunable.value_names.empty()) {
    const auto above = reachable.upper_bound(magnitude(tunable.get(config), tunable));
    if (above != first) first = std::prev(above);
    if (above != last) last = std::next(above);
  }
  std::vector<Config> near;
  for (; first != last; ++first) near.push_back(first->second);
  return near;
}

std::vector<Config> Space::sample(std::size_t count, std::uint64_t seed, const Problem& problem,
                                  const Gpu& gpu) const {
  std::vector<Config> compiled = kernels(problem);
  std::erase_if(compiled, [&](const Config& config) { return !is_plausible(config, problem); });
  std::mt19937_64 random(seed);
  const auto pick = [&random](const auto& among) { return among[random() % among.size()]; };
  std::set<Config> drawn;
  for (std::size_t draw = 0; !compiled.empty() && drawn.size() < count && draw < 20 * count;
       ++draw) {
    Config config = pick(compiled);
    for (const char* name : {"blocks_per_sm", "prefetch_tiles", "sweep", "batches", "lanes"}) {
      config = pick(vary({config}, name, problem));
    }
    drawn.insert(settle(config, problem, gpu));
  }
  return {drawn.begin(), drawn.end()};
}

}  // namespace redux::tuner
