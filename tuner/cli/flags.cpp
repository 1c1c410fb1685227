#include "tuner/cli/flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/problem/map.hpp"
#include "runtime/src/system/environment.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/parse/shapes.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/parse/text_file.hpp"
#include "tuner/parse/values.hpp"
#include "tuner/parse/workload.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

void narrow_numbers(Space& space, std::string_view flag, const Flag& text, std::string_view name) {
  if (!text) return;
  const Tunable& tunable = tunable_named(name);
  const auto parse = [&](std::string_view item) {
    const auto value = static_cast<int>(parse_integer(item, tunable.least, tunable.most));
    if (name == "block_size" && value % 32 != 0) refuse("{} is not a multiple of 32", value);
    return value;
  };
  space.narrow(name, parse_flag(flag, *text, each(parse)));
}

[[noreturn]] void refuse_empty(const Space& space, const Problem& family, const Flags& flags) {
  if (const Layout layout = family.shape.layout;
      layout != Layout::flat || family.mode == REDUX_MODE_INVARIANT) {
    std::vector<StrategyInfo> own = strategies();
    std::erase_if(own, [&](const StrategyInfo& row) { return !row.serves(family); });
    refuse(
        "no config of that space serves the layout {} in mode {}; use block sizes that are powers "
        "of two, and --strategies {}",
        info(layout).name, info(family.mode).name, list_names(own));
  }
  const std::string chosen = flags.strategies.value_or("");
  if (family.mode == REDUX_MODE_EXACT) {
    refuse("--strategies {}: mode exact takes single, multipass or atomic", chosen);
  }
  if (!space.kernels(family.loosest()).empty()) {
    refuse("--strategies {}: atomics add {} in any order; add --mode fast, or another strategy",
           chosen, info(family.dtype).name);
  }
  refuse(
      "--strategies {}: none of them is for a flat input in this mode; add --shapes, --segments or "
      "--mode",
      chosen);
}

[[noreturn]] void refuse_elements(const std::string& text, const Problem& family) {
  refuse(
      "--elements-per-thread {}: no config fits {}; use a multiple of the unroll depth times "
      "the {} elements of a load{}",
      text, info(family.dtype).name, 16 / info(family.dtype).bytes,
      family.shape.layout == Layout::flat ? "" : ", and at most 16 times the unroll depth");
}

// Only some strategies have this tunable. It is narrowed last, so that no other flag is to blame.
void narrow_elements(Space& space, const std::vector<Problem>& families, const std::string& text) {
  const Tunable& tunable = tunable_named("elements_per_thread");
  const auto has_it = [&](const Config& config) { return tunable.applies_to(config); };
  std::set<std::string_view> lacking;
  std::vector<Problem> affected;
  for (const Problem& family : families) {
    const std::vector<Config> kernels = space.kernels(family);
    if (std::ranges::any_of(kernels, has_it)) affected.push_back(family);
    for (const Config& config : kernels) {
      if (!has_it(config)) lacking.insert(info(config.strategy).name);
    }
  }
  if (affected.empty()) {
    refuse("--elements-per-thread {}: none of the strategies ({}) has that tunable; leave it out",
           text, fmt::join(lacking, ", "));
  }

  narrow_numbers(space, "--elements-per-thread", text, tunable.name);
  bool is_used = false;
  for (const Problem& family : affected) {
    const std::vector<Config> kernels = space.kernels(family);
    if (kernels.empty()) refuse_elements(text, family);
    is_used |= std::ranges::any_of(kernels, has_it);
  }
  if (!is_used) refuse_elements(text, affected.front());
  if (!lacking.empty()) {
    fmt::print(stderr, "--elements-per-thread does not narrow the strategies that lack it: {}.\n",
               fmt::join(lacking, ", "));
  }
}

Mode chosen_mode(const Flags& flags) {
  return parse_flag("--mode", flags.mode.value_or("repeatable"), parse_mode);
}

InputState chosen_input(const Flags& flags) {
  return parse_flag("--input", flags.input.value_or("cold"), parse_input_state);
}

std::vector<Problem> read_workload(const std::string& file, const Flags& flags) {
  const Mode mode = chosen_mode(flags);
  const InputState input = chosen_input(flags);
  const Workload workload = parse_flag("--workload", file, [&](std::string_view) {
    return parse_workload(read_text_file(file, limits::workload_file), mode, input);
  });
  if (const auto line = workload.line_after_titles) {
    fmt::print(stderr, "{}: ignoring what stands above line {}, as titles.\n", file, *line);
  }
  for (const std::string& column : workload.ignored_columns) {
    fmt::print(stderr, "{}: ignoring the column '{}'.\n", file, printable(column));
  }
  return workload.problems;
}

}  // namespace

std::filesystem::path database_path(const Flags& flags) {
  if (flags.db && flags.db->empty()) refuse("--db '': the name is empty; give a file");
  if (flags.db) return *flags.db;
  if (const auto file = default_database_path()) return *file;
  refuse("HOME is not set, so there is no default database; give --db FILE or set REDUX_DB");
}

std::filesystem::path database_to_write(const Flags& flags) {
  std::filesystem::path file = database_path(flags);
  const std::string form = form_of(file);
  if (form == ".json" || form == ".csv" || form == ".cpp") {
    refuse("--db {}: a database is an SQLite file; name it .db, and export {} from it",
           file.string(), form);
  }
  return file;
}

Catalog own_catalog(const Flags& flags) {
  Catalog catalog;
  if (!flags.isolated) add_environment_tables(catalog);
  if (flags.db) {
    add_to_catalog(catalog, *flags.db, read_table(database_path(flags)));
  } else if (!flags.isolated) {
    add_default_database(catalog);
  }
  return catalog;
}

const Gpu& chosen_gpu(const Flags& flags) {
  const std::size_t ordinal =
      parse_flag("--device", flags.device.value_or("0"), [](std::string_view text) {
        if (text.empty() || text.size() > 6 ||
            text.find_first_not_of("0123456789") != std::string_view::npos) {
          refuse("not a GPU's number; `redux-tune devices` lists them");
        }
        return std::stoul(std::string(text));
      });
  if (ordinal >= rated_gpus().size()) {
    fail(REDUX_ERROR_NO_DEVICE,
         "--device {}: the last GPU here is {}; `redux-tune devices` lists them", ordinal,
         rated_gpus().size() - 1);
  }
  return rated_gpus()[ordinal];
}

std::vector<const Gpu*> chosen_gpus(const Flags& flags) {
  std::set<const Gpu*> chosen;
  const std::string list = flags.device.value_or("0");
  if (is_every_gpu(list)) {
    for (const Gpu& gpu : rated_gpus()) chosen.insert(&gpu);
  } else {
    for (const std::string_view item : split(list, ",")) {
      chosen.insert(&chosen_gpu({.device = std::string(item)}));
    }
  }
  return {chosen.begin(), chosen.end()};
}

std::set<int> chosen_archs(const Flags& flags) {
  const auto parse_served = [](std::string_view text) {
    const int arch = parse_arch(text);
    if (const auto objection = arch_objection(arch)) refuse("{}", *objection);
    return arch;
  };
  const std::vector<int> archs = parse_flag("--arch", flags.arch.value_or(""), each(parse_served));
  return {archs.begin(), archs.end()};
}

std::vector<Op> chosen_operators(const Flags& flags) {
  std::vector<Op> defined;
  defined.reserve(flags.op_files.size());
  static std::map<std::string, Op> known;  // a pipe can be read only once
  for (const std::string& file : flags.op_files) {
    if (!known.contains(file))
      known[file] = define_operator({file, read_text_file(file, limits::operator_source)});
    defined.push_back(known[file]);
  }
  for (const std::string& text : flags.maps) {
    const Op map = parse_flag("--map", text,
                              [](std::string_view given) { return define_map(parse_map(given)); });
    for (const Op inner : custom_ops_in(map)) std::erase(defined, inner);
    defined.push_back(map);
  }
  return defined;
}

std::vector<Layout> chosen_layouts(const Flags& flags, const std::string& otherwise) {
  const auto parse = each([](std::string_view text) { return parse_name(layouts, text); });
  return parse_flag("--layouts", flags.layouts.value_or(otherwise), [&](std::string_view text) {
    return parse(asks_for_every(text) ? list_names(layouts) : std::string(text));
  });
}

std::vector<Shape> chosen_shapes(const Flags& flags) {
  if (flags.axis && !flags.shapes) refuse("--axis {}: it needs --shapes", *flags.axis);
  std::vector<Shape> shapes;
  const auto add = [&](std::string_view flag, const Flag& text, auto parse) {
    if (text) std::ranges::copy(parse_flag(flag, *text, parse), std::back_inserter(shapes));
  };
  std::vector<int> axes;
  if (flags.axis) axes = parse_flag("--axis", *flags.axis, parse_axes);
  add("--shapes", flags.shapes, each([&](std::string_view text) {
        const Shape shape = parse_shape(text, axes);
        if (shape.layout != Layout::flat || axes.size() > 1) return shape;
        refuse("'{}' is reduced whole, as a flat input; write a shape as 4096x1024, or use --sizes",
               text);
      }));
  add("--segments", flags.segments, each(parse_segments));
  add("--sizes", shapes.empty() ? flags.sizes.value_or("1e3..1e9") : flags.sizes, parse_sizes);
  return shapes;
}

std::vector<Problem> chosen_families(const Flags& flags, bool are_filters) {
  std::vector<Op> chosen_ops = chosen_operators(flags);
  if (flags.ops || chosen_ops.empty()) {
    std::ranges::copy(parse_flag("--ops", flags.ops.value_or("sum"), parse_ops),
                      std::back_inserter(chosen_ops));
  }
  const Mode mode = chosen_mode(flags);
  const InputState input = chosen_input(flags);
  const std::vector<Layout> wanted_layouts = chosen_layouts(flags, "flat");
  // The pairs that cannot be had are passed over, unless both their halves were asked for.
  const bool is_lenient =
      are_filters || is_every(flags.ops.value_or("")) || !flags.dtypes || is_every(*flags.dtypes);
  return parse_flag(
      "--dtypes", flags.dtypes.value_or(flags.has_own_operators() ? "f32" : "f32,f64,f16,i32"),
      [&](std::string_view text) {
        std::set<Problem> families;
        std::string cause;
        for (const DtypeChoice& choice : parse_dtypes(text)) {
          for (const Op op : chosen_ops) {
            try {
              for (const Layout layout : wanted_layouts) {
                families.insert(
                    resolve({op, choice.dtype, choice.accumulator, mode, input, {layout, 1, 0}}));
              }
            } catch (const Error& error) {
              if (!is_lenient) refuse("{}", error.what());
              cause = error.what();
            }
          }
        }
        if (families.empty()) refuse("{}", cause);
        return std::vector(families.begin(), families.end());
      });
}

std::vector<Problem> chosen_problems(const Flags& flags) {
  std::set<Problem> problems;
  if (!flags.workloads.empty()) chosen_operators(flags);  // a record names them by their hashes
  for (const std::string& file : flags.workloads) {
    for (const Problem& problem : read_workload(file, flags)) problems.insert(problem);
    enforce(limits::run_problems, problems.size());
  }
  if (flags.workloads.empty()) {
    const std::vector<Problem> families = chosen_families(flags);
    const std::vector<Shape> shapes = chosen_shapes(flags);
    enforce(limits::run_problems, families.size() * shapes.size());
    for (const Shape& shape : shapes) {
      for (const Problem& family : families) problems.insert(resolve(family.at(shape)));
    }
  }
  if (problems.empty()) refuse("--workload {}: it lists no problems", flags.workloads.front());
  return {problems.begin(), problems.end()};
}

Seconds chosen_timeout(const Flags& flags) {
  return parse_flag("--timeout", flags.timeout.value_or("10s"), parse_duration);
}

Effort chosen_effort(const Flags& flags) {
  return parse_flag("--effort", flags.effort.value_or("normal"),
                    [](std::string_view text) { return parse_name(efforts, text); });
}

Space chosen_space(const Flags& flags, const std::vector<Problem>& families) {
  Space space(chosen_effort(flags));
  narrow_numbers(space, "--block-sizes", flags.block_sizes, "block_size");
  narrow_numbers(space, "--unrolls", flags.unrolls, "unroll");
  if (flags.strategies) {
    const auto parse = [](std::string_view item) { return int(parse_name(strategies(), item)); };
    space.narrow("strategy", parse_flag("--strategies", *flags.strategies, each(parse)));
  }
  for (const Problem& family : families) {
    if (space.kernels(family).empty()) refuse_empty(space, family, flags);
  }
  if (flags.elements_per_thread) narrow_elements(space, families, *flags.elements_per_thread);
  return space;
}

Job chosen_job(const Flags& flags) {
  Job job{.effort = chosen_effort(flags),
          .timeout = chosen_timeout(flags),
          .retime = flags.retime,
          .keeps_to_portfolio = flags.portfolio};
  const auto count = [](std::string_view text) { return parse_integer(text, 0, 1'000'000); };
  if (flags.budget) job.budget = parse_flag("--budget", *flags.budget, parse_duration);
  if (flags.random) job.random = parse_flag("--random", *flags.random, count);
  if (flags.seed) job.seed = parse_flag("--seed", *flags.seed, count);
  if (!flags.dry_run) job.database = database_to_write(flags);
  return job;
}

Shard chosen_shard(const Flags& flags) {
  return parse_flag("--shard", flags.shard.value_or("1/1"), parse_shard);
}

}  // namespace redux::tuner
