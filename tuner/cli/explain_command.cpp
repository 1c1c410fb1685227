// `redux-tune explain`: what the runtime would choose for a problem, and why.
#include <algorithm>
#include <limits>

#include "db/shell.hpp"
#include "runtime/src/library/advice.hpp"
#include "runtime/src/library/kernel_store.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/problem/cuda_version.hpp"
#include "runtime/src/system/environment.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/deploy/footprints.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/explanation.hpp"

namespace redux::tuner {
namespace {

Problem chosen_problem(const Flags& flags) {
  const std::vector<Op> own = chosen_operators(flags);
  if (own.size() + (flags.ops ? 1 : 0) > 1)
    refuse("{}: name just one operator", flags.maps.empty() ? "--op-file" : "--map");
  const Op op = own.empty() ? parse_flag("--op", flags.ops.value_or("sum"), parse_op) : own.front();
  const Mode mode = parse_flag("--mode", flags.mode.value_or("repeatable"), parse_mode);
  const InputState input = parse_flag("--input", flags.input.value_or("cold"), parse_input_state);
  const std::vector<Shape> shapes =
      flags.sizes && !flags.shapes && !flags.segments && !flags.axis
          ? std::vector<Shape>{parse_flag("--size", *flags.sizes, parse_size)}
          : chosen_shapes(flags);
  if (shapes.size() > 1) refuse("name just one size or shape, or list them in a --workload");
  return parse_flag("--dtype", flags.dtypes.value_or("f32"), [&](std::string_view text) {
    const DtypeChoice choice = parse_dtype(text);
    return resolve({op, choice.dtype, choice.accumulator, mode, input, shapes.front()});
  });
}

// A model of which only the architecture is known.
Device some_device(int arch) {
  return {.name = arch == 0 ? "unknown GPU" : "untuned GPU", .arch = arch};
}

Device named_device(const std::string& name, const Catalog& catalog) {
  std::vector<Device> devices = catalog.devices();
  const std::string all = devices.empty() ? "none" : list_names(devices);
  std::erase_if(devices, [&](const Device& device) { return !is_named(device, name); });
  if (devices.size() == 1) return devices.front();
  refuse("--device {}: name just one tuned model ({}), or give a GPU's number or --arch", name,
         all);
}

// Where the calls would run. Of a GPU elsewhere, the driver is taken to be new enough.
struct Machine {
  Device device;
  int cuda_major = std::numeric_limits<int>::max();  // the newest that its driver loads
};

Machine this_machine(const Flags& flags) {
  return {chosen_gpu(flags).model, major_of(driver().version)};
}

// `own` are the models that the user has tuned.
Machine chosen_machine(const Flags& flags, const Catalog& catalog, const std::vector<Device>& own) {
  if (flags.arch) return {some_device(parse_flag("--arch", *flags.arch, parse_arch))};
  if (flags.device) {
    return is_ordinal(*flags.device) ? this_machine(flags)
                                     : Machine{named_device(*flags.device, catalog)};
  }
  try {
    return this_machine(flags);
  } catch (const Error&) {
    if (own.size() > 1)
      refuse("there is no GPU here; pick one of {} with --device", list_names(own));
    return {own.empty() ? some_device(0) : own.front()};
  }
}

Policy chosen_policy(const Flags& flags) {
  const auto parse_demand = [](std::string_view text) { return parse_name(demands, text); };
  return tightened_by_environment(
      {!flags.no_compile, parse_flag("--demand", flags.demand.value_or("any"), parse_demand)});
}

// A workload has many problems of a family, and the search for a family's table is slow.
using TablesToRefresh = std::map<Problem, std::optional<std::string>>;

Explanation explain(const Problem& problem, const Machine& machine, const Catalog& catalog,
                    const Policy& policy, TablesToRefresh& to_refresh) {
  const Device& device = machine.device;
  const auto cubins_of = [&](const Config& config) {
    return stored_cubins(problem, config, catalog, device.arch);
  };
  const auto loads = [&](const db::Cubin* cubin) {
    return cubin->cuda_major <= machine.cuda_major;
  };
  const auto has_code = [&](const Config& config) {
    return std::ranges::any_of(cubins_of(config), loads) &&
           std::ranges::any_of(cubins_of(stateless(config)), loads);
  };
  const auto is_barred = [&](const Config& config) {
    return !policy.may_compile && !has_code(config);
  };
  const Choice choice =
      policy.choose(Lookup(catalog, problem.family(), device), problem.shape, is_barred);
  Explanation explanation{problem, choice, has_code(choice.config)};
  if (!policy.accepts(choice, problem.shape)) {
    explanation.hole =
        fmt::format("no {} match; run: {}", info(policy.demand).name, command_to_tune(problem));
  } else if (is_barred(choice.config)) {
    const auto [table, is_new] = to_refresh.try_emplace(problem.family());
    if (is_new) table->second = table_to_refresh(problem, device.arch, catalog);
    if (table->second) {
      explanation.hole =
          "no kernel of this release; run: redux-tune refresh " + db::shell_word(*table->second);
    } else if (std::ranges::all_of(cubins_of(choice.config), loads)) {
      explanation.hole = "no kernel; run: " + command_to_compile(problem, device.arch);
    } else {
      explanation.hole = fmt::format("no kernel that this driver loads; with NVRTC {}, run: {}",
                                     machine.cuda_major, command_to_compile(problem, device.arch));
    }
  }
  return explanation;
}

}  // namespace

ExitStatus explain_command(const Flags& flags) {
  if (!flags.sizes && !flags.shapes && !flags.segments && flags.workloads.empty()) {
    refuse("--size is required, or else --shape, --segments or --workload");
  }
  const std::vector<Problem> problems =
      flags.workloads.empty() ? std::vector{chosen_problem(flags)} : chosen_problems(flags);
  const Policy policy = chosen_policy(flags);
  defer_interrupts();
  Catalog catalog = own_catalog(flags);
  define_operators("a table", catalog.operators());
  const std::vector<Device> own = catalog.devices();
  if (!flags.isolated) add_shipped(catalog);
  const Machine machine = chosen_machine(flags, catalog, own);
  const Device& device = machine.device;
  if (device.arch == 0 && !policy.may_compile) {
    refuse("there is no GPU here, and kernels depend on it; give --arch or --device");
  }

  // A workload may have hundreds of kernels, which would take minutes to compile.
  Footprints footprints(device, catalog, policy.may_compile && flags.workloads.empty());
  TablesToRefresh to_refresh;
  std::vector<Explanation> explanations;
  explanations.reserve(problems.size());
  for (const Problem& problem : problems) {
    Explanation& one =
        explanations.emplace_back(explain(problem, machine, catalog, policy, to_refresh));
    one.resources = footprints.of(problem, one.choice);
    check_interrupt();
  }
  if (flags.workloads.empty()) {
    print_explanation(device, explanations.front(), flags.json);
  } else {
    print_explanations(device, explanations, flags.json);
  }
  const auto holes = std::ranges::count_if(
      explanations, [](const Explanation& one) { return one.hole.has_value(); });
  if (holes > 0) fail(REDUX_ERROR_NO_KERNEL, "{} of {} calls would fail", holes, problems.size());
  return done;
}

}  // namespace redux::tuner
