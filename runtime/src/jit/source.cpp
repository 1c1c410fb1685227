#include "runtime/src/jit/source.hpp"

#include <algorithm>

#include "db/checksum.hpp"
#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/jit/map_source.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/operator_source.hpp"

namespace redux::core {
namespace {

std::string tuning_struct(const Config& config) {
  std::string members;
  for (const Tunable& tunable : tunables()) {
    if (!tunable.is_compiled_into(config)) continue;
    members += fmt::format("  static constexpr auto {} = {}({});\n", tunable.name,
                           tunable.kernel_type, tunable.get(config));
  }
  return fmt::format("struct Tuning {{\n{}}};", members);
}

// Asking for one block an SM, as is usual, leaves the assembler enough registers for every load of
// a batch.
std::string entry_point(const std::string& name, std::string_view method,
                        std::string_view arguments, const Config& config) {
  return fmt::format(R"(
extern "C" __global__ void __launch_bounds__(Tuning::block_size, {})
{}(const __grid_constant__ {} arguments) {{ Strategy::{}(arguments); }}
)",
                     std::max(1, config.threads_per_sm / config.block_size), name, arguments,
                     method);
}

// A kernel that turns something else into offsets.
struct Cutter {
  std::string_view suffix;
  std::string_view arguments;
  std::string_view function;
};

// Every cubin for segments has one, so a table that serves offsets serves an index too.
std::optional<Cutter> cutter_of(const Problem& problem) {
  if (problem.shape.has_offsets()) return Cutter{"_by_index", "IndexArguments", "cut_by_index"};
  if (!problem.shape.has_keys() || problem.mode != REDUX_MODE_INVARIANT) return std::nullopt;
  return Cutter{"_by_key", "KeyArguments", "cut_by_key<Tuning::block_size>"};
}

std::string entry_point(const std::string& name, const Cutter& cutter) {
  return fmt::format(R"(
extern "C" __global__ void {}(const __grid_constant__ {} arguments) {{ {}(arguments); }}
)",
                     name, cutter.arguments, cutter.function);
}

std::string strategy_label(const StrategyInfo& strategy, Layout layout) {
  if (strategy.layouts.size() == 1) return std::string(strategy.name);
  return fmt::format("{}_{}", strategy.name, info(layout).name);
}

std::string strategy_type(const KernelTemplate& kernel, const StrategyInfo& strategy,
                          Layout layout) {
  if (strategy.layouts.size() == 1) return fmt::format("{}<Op, Tuning>", kernel.name);
  return fmt::format("{}<Op, Tuning, {}<Op::Element>>", kernel.name, info(layout).runs);
}

std::string family_prefix(const Problem& problem) {
  return fmt::format("redux_{}_{}_{}_", info(problem.op).name, info(problem.dtype).name,
                     problem.mode == REDUX_MODE_EXACT ? "exact" : info(problem.accumulator).name);
}

// The family in the layout and the mode of the strategy that starts the rest of a kernel's name.
std::optional<Problem> with_strategy(Problem family, std::string_view rest) {
  for (const StrategyInfo& strategy : strategies()) {
    for (const Layout layout : strategy.layouts) {
      if (!rest.starts_with(strategy_label(strategy, layout) + "_b")) continue;
      family.mode = strategy.own_mode.value_or(family.mode);
      Shape shape = typical_shape(layout, 1, 1);
      for (const bool is_spaced : {false, true}) {  // a map's operands settle which
        shape.is_spaced = is_spaced;
        if (const auto known = from_record(to_record(family.at(shape)))) return known->family();
      }
      return std::nullopt;
    }
  }
  return std::nullopt;
}

std::string hash_templates() {
  db::Checksum checksum;
  for (const EmbeddedFile& file : embedded_templates()) checksum.add(std::string_view(file.text));
  for (const auto& [text, since] : nvrtc_options) checksum.add(text, since);
  for (const OpInfo& op : ops) checksum.add(operator_source({.op = op.id}));
  for (const DtypeInfo& element : dtypes) checksum.add(operator_source({.dtype = element.id}));
  for (const StrategyInfo& row : strategies()) {
    for (const Layout layout : row.layouts)
      checksum.add(kernel_source({.shape = {layout, 1, 0}}, {.strategy = row.id}));
  }
  return checksum.text();
}

}  // namespace

std::string kernel_name(const Problem& problem, const Config& config) {
  std::string name =
      family_prefix(problem) + strategy_label(info(config.strategy), problem.shape.layout);
  for (const Tunable& tunable : tunables()) {
    if (tunable.is_compiled_into(config))
      name.append("_").append(tunable.label(tunable.get(config)));
  }
  return name;
}

std::vector<std::string> entry_points(const Problem& problem, const Config& config) {
  const StrategyInfo& strategy = info(config.strategy);
  std::vector names = {kernel_name(problem, config)};
  if (strategy.has_second_pass) names.push_back(names.front() + "_second_pass");
  if (const auto cutter = cutter_of(problem))
    names.push_back(names.front() + std::string(cutter->suffix));
  return names;
}

std::optional<Problem> family_of_kernel(std::string_view name) {
  // An operator's name may have underscores of its own, but holds no dtype's.
  for (const DtypeInfo& element : dtypes) {
    const std::size_t at = name.find(fmt::format("_{}_", element.name));
    const std::size_t start = name.find('_') + 1;
    const auto op =
        at == std::string_view::npos ? std::nullopt : op_named(name.substr(start, at - start));
    if (!op) continue;
    const Problem usual{*op, element.id, usual_accumulator(*op, element.id)};
    for (const Problem& family :
         {usual, usual.in_mode(REDUX_MODE_EXACT), Problem{*op, element.id, REDUX_DTYPE_F64}}) {
      const std::string prefix = family_prefix(family);
      if (name.starts_with(prefix)) return with_strategy(family, name.substr(prefix.size()));
    }
  }
  return std::nullopt;
}

std::string opening_of(const Problem& problem) {
  return std::string(problem.strictest().mode == REDUX_MODE_REPEATABLE ? "" : unfused);
}

std::string operator_source(const Problem& problem) {
  if (info(problem.op).map) return map_source(problem, info(problem.shape.layout).kernel_arguments);
  return fmt::format("{}using namespace redux::kernel;\n{}{}", operator_definition(problem.op),
                     operator_alias("Op", problem), operator_facts("Op", problem));
}

std::string kernel_source(const Problem& problem, const Config& config) {
  const StrategyInfo& strategy = info(config.strategy);
  const std::vector<std::string> names = entry_points(problem, config);
  const bool is_map = info(problem.op).map != nullptr;
  const std::string_view arguments =
      is_map ? "Launch" : info(problem.shape.layout).kernel_arguments;
  const KernelTemplate kernel = problem.mode == REDUX_MODE_EXACT
                                    ? strategy.exact_kernel.value_or(strategy.kernel)
                                    : strategy.kernel;
  const std::string type = strategy_type(kernel, strategy, problem.shape.layout);
  std::string source =
      fmt::format("{}#include \"templates/{}\"\n{}{}\nusing Strategy = {};\n", opening_of(problem),
                  kernel.header, operator_source(problem), tuning_struct(config),
                  is_map ? fmt::format("Prepared<{}>", type) : type);
  source += entry_point(names.front(), "run", arguments, config);
  if (strategy.has_second_pass) source += entry_point(names[1], "second_pass", arguments, config);
  if (const auto cutter = cutter_of(problem)) source += entry_point(names[2], *cutter);
  return source;
}

const std::string& templates_hash() {
  static const auto& hash = *new std::string(hash_templates());
  return hash;
}

}  // namespace redux::core
