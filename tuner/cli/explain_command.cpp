// `redux-tune explain`: what the runtime would choose for a problem, and why.
#include <algorithm>

#include "runtime/src/environment.hpp"
#include "runtime/src/launch/sources.hpp"
#include "runtime/src/model/geometry.hpp"
#include "runtime/src/model/lookup.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/cli/sizes.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

Problem chosen_problem(const Flags& flags) {
  const Op op = parse_flag("--op", flags.ops.value_or("sum"), parse_op);
  const Mode mode = parse_flag("--mode", flags.mode.value_or("repeatable"), parse_mode);
  const InputState input = parse_flag("--input", flags.input.value_or("cold"), parse_input_state);
  const std::uint64_t size = parse_flag("--size", flags.sizes.value_or(""), parse_size);
  return parse_flag("--dtype", flags.dtypes.value_or("f32"), [&](std::string_view text) {
    const DtypeChoice choice = parse_dtype(text);
    return resolve({op, choice.dtype, choice.accumulator, mode, input, size});
  });
}

// As the runtime reads them, with --db in the default database's place.
Catalog chosen_catalog(const Flags& flags) {
  if (!flags.db) return read_sources({});
  Sources sources{.files = environment_tables(), .isolated = true};
  sources.files.push_back(database_path(flags));
  return read_sources(sources);
}

std::vector<Device> tuned_devices(const Catalog& catalog) {
  std::vector<Device> devices;
  for (const Series& series : catalog.series()) {
    if (std::ranges::count(devices, series.device) == 0) devices.push_back(series.device);
  }
  return devices;
}

// A model of which only the architecture is known.
Device some_device(int arch) {
  return {.name = arch == 0 ? "unknown GPU" : "untuned GPU", .arch = arch};
}

Device chosen_device(const Flags& flags, const Catalog& catalog) {
  if (flags.arch) return some_device(parse_flag("--arch", *flags.arch, parse_arch));
  if (flags.device && is_ordinal(*flags.device)) return chosen_gpu(flags).model;

  std::vector<Device> devices = tuned_devices(catalog);
  if (flags.device) {
    const std::string all = devices.empty() ? "none" : list_names(devices);
    std::erase_if(devices, [&](const Device& device) { return !is_named(device, *flags.device); });
    if (devices.size() == 1) return devices.front();
    refuse("--device {}: name just one tuned model ({}), or give a GPU's number or --arch",
           *flags.device, all);
  }
  try {
    return chosen_gpu(flags).model;
  } catch (const Error&) {
    if (devices.size() > 1)
      refuse("there is no GPU here; pick one of {} with --device", list_names(devices));
    return devices.empty() ? some_device(0) : devices.front();
  }
}

void print_as_json(const Problem& problem, const Device& device, const Choice& choice,
                   std::optional<unsigned> blocks) {
  Json json = {{"problem", as_json(to_record(problem))},
               {"device", as_json(device)},
               {"match", info(choice.match).name},
               {"reason", reason(choice)},
               {"config", as_json(choice.config)},
               {"blocks", as_json(blocks)},
               {"winner", nullptr}};
  if (choice.entry) {
    json["winner"] = {
        {"source", choice.series->source},
        {"device", as_json(choice.series->device)},
        {"problem", as_json(to_record(choice.series->problem.at_size(choice.entry->size)))},
        {"time_us", choice.entry->timing.time_us}};
  }
  print_json(json);
}

void print_as_text(const Problem& problem, const Device& device, const Choice& choice,
                   std::optional<unsigned> blocks) {
  TextTable table({"<problem", "<" + describe(problem)});
  table.add({"device",
             device.arch == 0 ? device.name : fmt::format("{} (sm_{})", device.name, device.arch)});
  table.add({"match", fmt::format("{}: {}", info(choice.match).name, reason(choice))});
  if (choice.entry) {
    table.add({"source", choice.series->source});
    table.add({"time", fmt::format("{} us at {}", time_cell(choice.entry->timing.time_us),
                                   size_label(choice.entry->size))});
  }
  if (blocks) table.add({"blocks", std::to_string(*blocks)});
  for (const Tunable& tunable : tunables()) {
    const int value = tunable.get(choice.config);
    table.add({std::string(tunable.name),
               tunable.value_names.empty() ? std::to_string(value) : tunable.label(value)});
  }
  fmt::print("{}", table.text());
}

}  // namespace

ExitStatus explain_command(const Flags& flags) {
  const Problem problem = chosen_problem(flags);
  const Catalog catalog = chosen_catalog(flags);
  const Device device = chosen_device(flags, catalog);
  const Choice choice = Lookup(catalog, problem.at_size(0), device).choose(problem.size);
  std::optional<unsigned> blocks;
  if (device.sm_count > 0) blocks = geometry(choice.config, problem, device.sm_count).blocks;
  (flags.json ? print_as_json : print_as_text)(problem, device, choice, blocks);
  return done;
}

}  // namespace redux::tuner
