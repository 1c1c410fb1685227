// A config: one point of the search space. Any valid config is right at any shape of its layout.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/problem/problem.hpp"
#include "runtime/src/strategies/strategy_list.hpp"
#include "templates/core/tuning.cuh"

namespace redux::core {

using kernel::AtomicScope;
using kernel::BlockStage;
using kernel::ColumnLoads;
using kernel::LoadHint;
using kernel::SegmentStage;
enum class Direction { forward, backward };

// A stored config that lacks a tunable gets the default here, so the defaults never change.
struct Config {
  Strategy strategy = Strategy::multipass;
  int block_size = 256;
  int elements_per_thread = 16;  // that a thread takes from one tile
  int unroll = 4;                // loads that a thread issues before it uses the first
  int vector_bytes = 16;
  LoadHint load_hint = LoadHint::plain;
  BlockStage block_stage = BlockStage::shuffle;
  AtomicScope atomic_scope = AtomicScope::block;
  int blocks_per_sm = 0;   // a cap on the grid; 0 means a block for each tile
  int prefetch_tiles = 0;  // that a block asks L2 for while the kernel before still runs
  Direction sweep = Direction::forward;
  int batches = 1;  // of `unroll` loads, that a thread takes before the work is split further
  int lanes = 32;   // threads side by side across columns
  ColumnLoads column_loads = ColumnLoads::wide;
  int threads_per_sm = 0;  // that the compiler must leave registers for; 0 means one block
  SegmentStage segment_stage = SegmentStage::sort;
  // The twin's launch arguments, where they are not the config's own.
  static constexpr int own = -1;
  int twin_blocks_per_sm = own;
  int twin_prefetch_tiles = own;

  auto operator<=>(const Config&) const = default;

  // How many elements `unroll` loads bring.
  int batch_elements(Dtype dtype) const;

  // Whether each thread takes whole runs.
  bool takes_short_runs() const;
  // That it then takes at full speed.
  std::uint64_t longest_short_run() const { return elements_per_thread / unroll; }
};

// That the tuner tries at each effort: quick, normal and exhaustive. The likeliest come first.
using SearchValues = std::array<std::vector<int>, 3>;

inline SearchValues always(const std::vector<int>& values) { return {values, values, values}; }
std::vector<int> values(auto... named) { return {static_cast<int>(named)...}; }
std::vector<int> powers_of_two(int most);

// Describes one member of Config, for the code that prints, parses, compiles or searches them all.
struct Tunable {
  std::string_view name;
  std::string_view prefix;       // before a number in a label
  std::string_view kernel_type;  // in the generated Tuning struct; empty if it is not there
  std::vector<std::string_view> value_names;  // empty for a number
  int least;
  int most;
  int (*get)(const Config&);
  void (*set)(Config&, int);
  SearchValues search;  // those of elements_per_thread count batches of loads

  bool is_for_twin() const { return least == Config::own; }

  std::uint64_t bit() const;
  // Where the config's strategy lacks it, it stays at its default.
  bool applies_to(const Config& config) const;
  const SearchValues& search_values(Strategy strategy) const;
  bool is_compiled_into(const Config& config) const {
    return !kernel_type.empty() && applies_to(config);
  }
  std::string label(int value) const;
};

std::span<const Tunable> tunables();
const Tunable& tunable_named(std::string_view name);

// What keeps the config from serving the problem in its mode, if anything.
std::optional<std::string> objection(const Config& config, const Problem& problem);

// Its twin: the config that keeps the mode's promise in its place, with no state between calls.
Config stateless(Config config);
// With no launch arguments of the twin's own. Trials are of such configs.
Config with_plain_twin(Config config);

// With its launch arguments at their defaults, so that configs of one kernel are equal.
Config kernel_of(Config config);

// Each of the configs at each of these values of a member.
template <class Value>
std::vector<Config> varied(const std::vector<Config>& configs, Value Config::*member,
                           std::initializer_list<Value> values) {
  std::vector<Config> all;
  for (const Config& config : configs) {
    for (const Value value : values) all.emplace_back(config).*member = value;
  }
  return all;
}

// "mailbox b256 e16 u4 sm8 no_allocate": the shape, and whatever else is not the default.
std::string describe(const Config& config);

// Canonical: equal configs give equal text, in every release. So a tunable that is added after 1.0
// must be left out at its default, here and in kernel_name().
std::string to_json(const Config& config);
// Refuses an unknown or ill-typed field by name.
Config parse_config(std::string_view json);
// Empty for a config that only a later release knows.
std::optional<Config> parse_config_if_known(std::string_view json);

}  // namespace redux::core
