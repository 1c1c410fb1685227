#include "runtime/src/strategies/config.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {
namespace {

template <auto member>
Tunable number(std::string_view name, std::string_view prefix, std::string_view kernel_type,
               int least, int most, SearchValues search) {
  return {name,
          prefix,
          kernel_type,
          {},
          least,
          most,
          [](const Config& config) { return static_cast<int>(config.*member); },
          [](Config& config, int value) {
            config.*member = static_cast<std::remove_reference_t<decltype(config.*member)>>(value);
          },
          std::move(search)};
}

template <auto member>
Tunable choice(std::string_view name, std::string_view kernel_type,
               const std::vector<std::string_view>& value_names, const SearchValues& search) {
  Tunable tunable = number<member>(name, "", kernel_type, 0, int(value_names.size()) - 1, search);
  tunable.value_names = value_names;
  return tunable;
}

std::vector<Tunable> list_tunables() {
  using enum LoadHint;
  const std::vector sizes = {64, 128, 256, 512, 1024};
  const SearchValues both = always({0, 1});
  const SearchValues second_if_exhaustive = {{{0}, {0}, {0, 1}}};
#define REDUX_NAME(name) #name,
  return {
      choice<&Config::strategy>("strategy", "", {REDUX_STRATEGIES(REDUX_NAME)}, {}),
      number<&Config::block_size>("block_size", "b", "int", 64, 1024,
                                  {{{128, 256, 512, 1024}, sizes, sizes}}),
      number<&Config::elements_per_thread>("elements_per_thread", "e", "int", 1, 4096,
                                           always(powers_of_two(16))),
      // More than 8 would not fit in the registers of the largest block.
      number<&Config::unroll>("unroll", "u", "int", 1, 8,
                              {{{2, 4, 8}, powers_of_two(8), powers_of_two(8)}}),
      number<&Config::vector_bytes>("vector_bytes", "v", "int", 4, 16, always({16, 8, 4})),
      // no_allocate is slow on rows that are not aligned.
      choice<&Config::load_hint>("load_hint", "LoadHint", {"plain", "no_allocate", "evict_first"},
                                 {values(evict_first), values(evict_first, plain),
                                  values(no_allocate, plain, evict_first)}),
      choice<&Config::block_stage>("block_stage", "BlockStage", {"shuffle", "tree"},
                                   second_if_exhaustive),
      choice<&Config::atomic_scope>("atomic_scope", "AtomicScope", {"block", "warp"},
                                    second_if_exhaustive),
      number<&Config::blocks_per_sm>("blocks_per_sm", "sm", "", 0, 64,
                                     always({0, 2, 4, 8, 16, 32})),
      number<&Config::prefetch_tiles>("prefetch_tiles", "p", "", 0, 16, always({0, 1, 2})),
      choice<&Config::sweep>("sweep", "", {"forward", "backward"}, both),
      number<&Config::batches>("batches", "x", "", 1, 4096, always(powers_of_two(4096))),
      number<&Config::lanes>("lanes", "l", "", 1, 1024, always(powers_of_two(1024))),
      choice<&Config::column_loads>("column_loads", "ColumnLoads", {"wide", "narrow"}, both),
      number<&Config::threads_per_sm>("threads_per_sm", "t", "int", 0, 2048, always({0, 1024})),
      choice<&Config::segment_stage>("segment_stage", "SegmentStage", {"sort", "scan"}, both),
      number<&Config::twin_blocks_per_sm>("twin_blocks_per_sm", "twin_sm", "", Config::own, 64,
                                          always({Config::own})),
      number<&Config::twin_prefetch_tiles>("twin_prefetch_tiles", "twin_p", "", Config::own, 16,
                                           always({Config::own})),
  };
#undef REDUX_NAME
}

int parse_value(const Tunable& tunable, const nlohmann::json& value) {
  const auto& names = tunable.value_names;
  if (names.empty()) {
    const double given = value.is_number() ? value.get<double>() : NAN;
    if (given == std::floor(given) && given >= tunable.least && given <= tunable.most) {
      return int(given);
    }
    refuse("{} is {}; use a whole number from {} to {}", tunable.name, value.dump(), tunable.least,
           tunable.most);
  }
  std::string choices;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (value == names[i]) return static_cast<int>(i);
    choices.append(i == 0 ? "" : ", ").append(names[i]);
  }
  refuse("{} is {}; use one of {}", tunable.name, value.dump(), choices);
}

std::optional<std::string> tile_objection(const Config& config, Dtype dtype) {
  for (const Tunable& tunable : tunables()) {
    if (tunable.get(config) < tunable.least || tunable.get(config) > tunable.most) {
      return fmt::format("{} must be from {} to {}", tunable.name, tunable.least, tunable.most);
    }
    if (!tunable.applies_to(config) && tunable.get(config) != tunable.get(Config{})) {
      return fmt::format("strategy {} has no {}", info(config.strategy).name, tunable.name);
    }
  }
  if (config.block_size % 32 != 0) return "block_size must be a multiple of 32";
  if (!std::has_single_bit(unsigned(config.vector_bytes)) ||
      config.vector_bytes < info(dtype).bytes) {
    return "vector_bytes must be 4, 8 or 16, and hold an element";
  }
  if (tunable_named("elements_per_thread").applies_to(config) &&
      config.elements_per_thread % config.batch_elements(dtype) != 0) {
    return fmt::format("elements_per_thread must be a multiple of the {} that {} loads bring",
                       config.batch_elements(dtype), config.unroll);
  }
  return std::nullopt;
}

std::optional<std::string> strategy_objection(const Config& config, const Problem& problem) {
  const StrategyInfo& strategy = info(config.strategy);
  if (!strategy.has_layout(problem.shape.layout)) {
    return fmt::format("strategy {} is not for the layout {}", strategy.name,
                       info(problem.shape.layout).name);
  }
  if (!strategy.has_mode(problem.mode)) {
    return fmt::format("strategy {} is not for mode {}", strategy.name, info(problem.mode).name);
  }
  const bool is_order_promised =
      problem.is_order_sensitive() && problem.mode == REDUX_MODE_REPEATABLE;
  if (is_order_promised && config.twin_blocks_per_sm != Config::own) {
    return "twin_blocks_per_sm would change the bits of a captured call, so it serves only mode "
           "fast";
  }
  if (is_order_promised && !strategy.keeps_order) {
    return fmt::format("strategy {} adds floats in any order, so it serves only mode fast",
                       strategy.name);
  }
  if (problem.has_long_partial() && (strategy.keeps_state || config.block_size > 256)) {
    return "so many results take a block_size of up to 256, and no atomic, ticket or mailbox";
  }
  return strategy.objection(config, problem);
}

}  // namespace

int Config::batch_elements(Dtype dtype) const {
  static const Tunable& vectors = tunable_named("vector_bytes");
  const bool loads_elements = takes_short_runs() && !vectors.applies_to(*this);
  return loads_elements ? unroll : unroll * vector_bytes / info(dtype).bytes;
}

bool Config::takes_short_runs() const {
  static const Tunable& elements = tunable_named("elements_per_thread");
  return !info(strategy).has_layout(Layout::flat) && elements.applies_to(*this);
}

std::vector<int> powers_of_two(int most) {
  std::vector<int> powers;
  for (int power = 1; power <= most; power *= 2) powers.push_back(power);
  return powers;
}

std::uint64_t Tunable::bit() const { return std::uint64_t{1} << (this - tunables().data()); }

bool Tunable::applies_to(const Config& config) const {
  return (info(config.strategy).tunable_bits & bit()) != 0;
}

const SearchValues& Tunable::search_values(Strategy strategy) const {
  const std::vector<OwnTunable>& own = info(strategy).tunables;
  const auto found = std::ranges::find(own, name, &OwnTunable::name);
  return found != own.end() && found->search ? *found->search : search;
}

std::string Tunable::label(int value) const {
  return value_names.empty() ? fmt::format("{}{}", prefix, value)
                             : std::string(value_names.at(value));
}

std::span<const Tunable> tunables() {
  // Never freed, so that a call from another thread or a destructor outlives exit().
  static const auto& all = *new std::vector<Tunable>(list_tunables());
  return all;
}

const Tunable& tunable_named(std::string_view name) {
  const auto all = tunables();
  const auto found = std::ranges::find(all, name, &Tunable::name);
  if (found == all.end()) refuse("{} is not a tunable; they are {}", name, list_names(all));
  return *found;
}

std::optional<std::string> objection(const Config& config, const Problem& problem) {
  if (auto found = tile_objection(config, problem.dtype)) return found;
  return strategy_objection(config, problem);
}

Config stateless(Config config) {
  if (info(config.strategy).keeps_state) {
    config.strategy = Strategy::multipass;
    config.atomic_scope = AtomicScope::block;
  }
  if (config.twin_blocks_per_sm != Config::own) config.blocks_per_sm = config.twin_blocks_per_sm;
  if (config.twin_prefetch_tiles != Config::own) config.prefetch_tiles = config.twin_prefetch_tiles;
  return with_plain_twin(config);
}

Config with_plain_twin(Config config) {
  config.twin_blocks_per_sm = config.twin_prefetch_tiles = Config::own;
  return config;
}

Config kernel_of(Config config) {
  Config kernel{.strategy = config.strategy};
  for (const Tunable& tunable : tunables()) {
    if (tunable.is_compiled_into(config)) tunable.set(kernel, tunable.get(config));
  }
  return kernel;
}

std::string describe(const Config& config) {
  constexpr std::size_t always_shown = 4;
  std::string text;
  for (std::size_t i = 0; i < tunables().size(); ++i) {
    const Tunable& tunable = tunables()[i];
    if (i < always_shown ? tunable.applies_to(config)
                         : tunable.get(config) != tunable.get(Config{})) {
      text.append(i == 0 ? "" : " ").append(tunable.label(tunable.get(config)));
    }
  }
  return text;
}

std::string to_json(const Config& config) {
  nlohmann::json object;
  for (const Tunable& tunable : tunables()) {
    const int value = tunable.get(config);
    if (!tunable.applies_to(config) || (tunable.is_for_twin() && value == Config::own)) continue;
    nlohmann::json& field = object[std::string(tunable.name)];
    field =
        tunable.value_names.empty() ? nlohmann::json(value) : nlohmann::json(tunable.label(value));
  }
  return object.dump();
}

Config parse_config(std::string_view json) {
  enforce(limits::config, json.size());
  std::vector<const Tunable*> named;
  const auto check_name = [&](int depth, nlohmann::json::parse_event_t event,
                              const nlohmann::json& key) {
    if (depth != 1 || event != nlohmann::json::parse_event_t::key) return true;
    const std::string quoted = key.dump();  // escaped, since a null would cut a message short
    const Tunable& tunable = tunable_named(quoted.substr(1, quoted.size() - 2));
    if (std::ranges::count(named, &tunable) > 0) refuse("{} stands twice; keep one", tunable.name);
    named.push_back(&tunable);
    return true;
  };
  const auto object = nlohmann::json::parse(json, check_name, /*allow_exceptions=*/false);
  if (!object.is_object()) refuse("a config must be a JSON object");
  Config config;
  for (const auto& field : object.items()) {
    const Tunable& tunable = tunable_named(field.key());
    if (field.value().is_structured()) refuse("{} must be a number or a name", tunable.name);
    tunable.set(config, parse_value(tunable, field.value()));
  }
  return config;
}

std::optional<Config> parse_config_if_known(std::string_view json) {
  try {
    return parse_config(json);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace redux::core
