#include "tuner/search/space.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <set>
#include <tuple>

#include "runtime/src/strategies/geometry.hpp"
#include "tuner/search/sense.hpp"

namespace redux::tuner {
namespace {

// More would be faster on the lengths that are tuned, but would leave a lone huge segment to one
// block for too long.
constexpr int segment_batches = 32;

template <class... Values>
std::vector<int> list(Values... values) {
  return {static_cast<int>(values)...};
}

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

std::vector<int> powers_of_two(int most) {
  std::vector<int> powers;
  for (int power = 1; power <= most; power *= 2) powers.push_back(power);
  return powers;
}

// Halves or doubles a launch argument toward its default, for as long as the launch stays the same.
// That is the value that serves other shapes best.
void relax(int Config::*member, Config& config, const Problem& problem, const Gpu& gpu) {
  const auto launch_of = [&](const Config& tried) {
    const Geometry launch = geometry(tried, problem, gpu.model.sm_count);
    return std::tuple(launch.blocks, launch.tiling.part_length, launch.tiling.lane_bits);
  };
  for (Config nearer = config; config.*member != Config{}.*member; config = nearer) {
    nearer.*member = config.*member > Config{}.*member ? config.*member / 2 : config.*member * 2;
    if (launch_of(nearer) != launch_of(config)) return;
  }
}

// The launch arguments that each kernel opens with.
std::vector<Config> spread(const Config& kernel) {
  std::vector<Config> configs;
  if (kernel.strategy == Strategy::segments) {
    for (const int threads : {512, 1024, 2048}) {
      Config& config = configs.emplace_back(kernel);
      config.blocks_per_sm = std::max(threads / kernel.block_size, 1);
      config.prefetch_tiles = 1;
      config.batches = segment_batches;
    }
    return configs;
  }
  for (const auto& [batches, sweeps] : {std::pair(1, 32), {4, 32}, {16, 16}, {16, 256}}) {
    Config& config = configs.emplace_back(kernel);
    config.batches = batches;
    config.sweeps = sweeps;
  }
  return configs;
}

}  // namespace

Config settle(Config config, const Problem& problem, const Gpu& gpu) {
  for (const Tunable& tunable : tunables()) {
    if (!tunable.applies_to(config)) tunable.set(config, tunable.get(Config{}));
  }
  if (gpu.model.arch < 90) config.prefetch_tiles = 0;
  // These keep their cap even where it does nothing, for the sake of larger shapes.
  if (config.strategy == Strategy::segments) return config;
  const int cap = std::exchange(config.blocks_per_sm, 0);
  if (info(config.strategy).is_multi_block &&
      geometry(config, problem, 1).tiles > std::uint64_t(cap) * gpu.model.sm_count) {
    config.blocks_per_sm = cap;
  }
  if (needs_lock(config, problem)) config.blocks_per_sm = 1;
  if (config.strategy != Strategy::atomic) config.atomic_scope = AtomicScope::block;
  for (const auto member : {&Config::batches, &Config::sweeps}) relax(member, config, problem, gpu);
  return config;
}

Space::Space(Effort effort) : effort_(effort), batches_(list(1, 2)) {
  using enum Strategy;
  values_ = {
      {"strategy", list(single, mailbox, ticket, multipass, atomic)},
      {"block_size", list(64, 128, 256, 512, 1024)},
      {"unroll", list(1, 2, 4, 8)},
      {"vector_bytes", list(16)},
      {"load_hint", list(LoadHint::no_allocate, LoadHint::plain, LoadHint::evict_first)},
      {"block_stage", list(BlockStage::shuffle)},
      {"atomic_scope", list(AtomicScope::block)},
      {"blocks_per_sm", list(0, 1, 2, 3, 4, 6, 8, 12, 16, 32)},
      {"prefetch_tiles", list(0, 1, 2, 4)},
      {"sweep", list(Direction::forward, Direction::backward)},
  };
  if (effort == Effort::quick) {
    values_["block_size"] = list(128, 256, 512, 1024);
    values_["unroll"] = list(2, 4, 8);
    values_["load_hint"] = list(LoadHint::no_allocate);
    batches_ = list(1);
  } else if (effort == Effort::exhaustive) {
    values_["vector_bytes"] = list(16, 8, 4);
    values_["block_stage"] = list(BlockStage::shuffle, BlockStage::tree);
    values_["atomic_scope"] = list(AtomicScope::block, AtomicScope::warp);
    batches_ = list(1, 2, 4);
  }
  tiled_values_ = {
      {"strategy", list(rows, short_rows, columns, short_columns, segments)},
      {"block_size", values_["block_size"]},
      {"unroll", values_["unroll"]},
      {"vector_bytes", list(16, 8, 4)},
      {"load_hint", list(LoadHint::evict_first, LoadHint::plain)},
      {"blocks_per_sm", list(0, 2, 4, 8, 16, 32)},
      {"prefetch_tiles", list(0, 1, 2)},
      {"batches", powers_of_two(4096)},
      {"sweeps", powers_of_two(1024)},
      {"column_loads", list(ColumnLoads::wide, ColumnLoads::narrow)},
      {"threads_per_sm", list(0, 1024)},
      {"segment_stage", list(SegmentStage::sort, SegmentStage::scan)},
  };
  if (effort == Effort::quick) tiled_values_["load_hint"] = list(LoadHint::evict_first);
  if (effort == Effort::exhaustive) tiled_values_["load_hint"] = values_["load_hint"];
}

void Space::narrow(std::string_view tunable, std::vector<int> values) {
  const std::string_view name = tunable_named(tunable).name;
  // Fewer elements than a wide load brings take narrower loads.
  if (name == "elements_per_thread") values_["vector_bytes"] = list(16, 8, 4);
  tiled_values_[name] = values;
  values_[name] = std::move(values);
}

std::vector<int> Space::values(const Tunable& tunable, const Config& config,
                               const Problem& problem) const {
  if (!tunable.applies_to(config)) return {tunable.get(Config{})};
  if (config.strategy == Strategy::segments) {
    if (tunable.name == "batches") return {segment_batches};
    if (tunable.name == "blocks_per_sm") return powers_of_two(32);
  }
  const bool is_flat = problem.shape.layout == Layout::flat;
  const Values& listed = is_flat ? values_ : tiled_values_;
  if (const auto found = listed.find(tunable.name); found != listed.end()) return found->second;
  std::vector<int> counts = is_flat ? batches_ : powers_of_two(16);
  for (int& count : counts) count *= config.batch_elements(problem.dtype);
  return counts;
}

bool Space::contains(const Config& config, const Problem& problem) const {
  return !objection(config, problem) &&
         std::ranges::all_of(tunables(), [&](const Tunable& tunable) {
           return has(values(tunable, config, problem), tunable.get(config));
         });
}

bool Space::is_plausible(const Config& config, const Problem& problem) const {
  const bool is_forced = config.strategy != Strategy::columns && values_.at("strategy").size() == 1;
  return is_forced || makes_sense(config, problem);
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
  std::vector<Config> configs = {Config{}};
  for (const Tunable& tunable : tunables()) {
    const bool is_compiled = !tunable.kernel_type.empty() || tunable.name == "strategy";
    if (is_compiled && tunable.name != "elements_per_thread") {
      configs = vary(configs, tunable.name, problem);
      std::erase_if(configs, [&](const Config& config) {
        return info(config.strategy).layout != problem.shape.layout;
      });
    }
  }
  configs = vary(configs, "elements_per_thread", problem);
  for (Config& config : configs) config.blocks_per_sm = needs_lock(config, problem) ? 1 : 0;
  std::erase_if(configs,
                [&](const Config& config) { return objection(config, problem).has_value(); });
  return configs;
}

std::vector<Config> Space::opening(const Problem& problem, const Gpu& gpu) const {
  return problem.shape.layout == Layout::flat ? flat_opening(problem, gpu)
                                              : tiled_opening(problem, gpu);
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
        is_deep && corners
                       .emplace(kernel.strategy, kernel.unroll, kernel.vector_bytes,
                                kernel.column_loads, kernel.segment_stage,
                                kernel.strategy == Strategy::segments ? kernel.threads_per_sm : 0)
                       .second;
    if (!is_new_size && !is_new_corner && effort_ != Effort::exhaustive) continue;
    for (const Config& config : spread(kernel)) configs.push_back(settle(config, problem, gpu));
  }
  return configs;
}

std::vector<Config> Space::flat_opening(const Problem& problem, const Gpu& gpu) const {
  std::vector<Config> configs;
  std::set<std::tuple<bool, int, int, int>> corners;
  const bool lists_elements = values_.contains("elements_per_thread");
  for (Config config : kernels(problem)) {
    if (!is_plausible(config, problem)) continue;
    // The likeliest for an exact sum is atomic, which the list has last.
    if (problem.mode == REDUX_MODE_EXACT && config.strategy == Strategy::multipass &&
        has(values_.at("strategy"), int(Strategy::atomic))) {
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
    if (info(moved.strategy).layout != problem.shape.layout) return config;
    if (!values_.contains("elements_per_thread") &&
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
    for (const char* name : {"blocks_per_sm", "prefetch_tiles", "sweep", "batches", "sweeps"}) {
      config = pick(vary({config}, name, problem));
    }
    drawn.insert(settle(config, problem, gpu));
  }
  return {drawn.begin(), drawn.end()};
}

}  // namespace redux::tuner
