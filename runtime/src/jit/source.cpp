#include "runtime/src/jit/source.hpp"

#include "db/checksum.hpp"
#include "runtime/src/jit/embedded.hpp"

namespace redux::core {
namespace {

std::string tuning_struct(const Config& config) {
  std::string members;
  for (const Tunable& tunable : tunables()) {
    if (tunable.kernel_type.empty()) continue;
    members += fmt::format("  static constexpr auto {} = {}({});\n", tunable.name,
                           tunable.kernel_type, tunable.get(config));
  }
  return fmt::format("struct Tuning {{\n{}}};", members);
}

// Asking for one block an SM leaves the assembler enough registers for every load of a batch.
std::string entry_point(const std::string& name, std::string_view method) {
  return fmt::format(R"(
extern "C" __global__ void __launch_bounds__(Tuning::block_size, 1)
{}(const __grid_constant__ Arguments arguments) {{ Strategy::{}(arguments); }}
)",
                     name, method);
}

std::string hash_templates() {
  db::Checksum checksum;
  for (const EmbeddedFile& file : embedded_templates()) checksum.add(std::string_view(file.text));
  return checksum.add(kernel_source({}, {})).text();
}

}  // namespace

std::string kernel_name(const Problem& problem, const Config& config) {
  std::string name =
      fmt::format("redux_{}_{}_{}_{}", info(problem.op).name, info(problem.dtype).name,
                  info(problem.accumulator).name, info(config.strategy).name);
  for (const Tunable& tunable : tunables()) {
    if (!tunable.kernel_type.empty()) name.append("_").append(tunable.label(tunable.get(config)));
  }
  return name;
}

std::vector<std::string> entry_points(const Problem& problem, const Config& config) {
  const std::string name = kernel_name(problem, config);
  if (info(config.strategy).has_second_pass) return {name, name + "_second_pass"};
  return {name};
}

std::string kernel_source(const Problem& problem, const Config& config) {
  const OpInfo& op = info(problem.op);
  const StrategyInfo& strategy = info(config.strategy);
  const std::vector<std::string> names = entry_points(problem, config);
  std::string source =
      fmt::format(R"(#include "templates/finish/{}.cuh"
#include "templates/ops/{}"
using namespace redux::kernel;
{}
using Op = {}<{}, {}>;
using Strategy = {}<Op, Tuning>;
static_assert(sizeof(Op::Accumulator) == {} && sizeof(Op::Accumulator) <= max_partial_bytes);
)",
                  strategy.name, op.header, tuning_struct(config), op.kernel_template,
                  info(problem.dtype).kernel_type, info(problem.accumulator).kernel_type,
                  strategy.kernel_template, problem.partial_bytes());
  source += entry_point(names.front(), "run");
  if (strategy.has_second_pass) source += entry_point(names.back(), "second_pass");
  return source;
}

const std::string& templates_hash() {
  static const auto& hash = *new std::string(hash_templates());
  return hash;
}

}  // namespace redux::core
