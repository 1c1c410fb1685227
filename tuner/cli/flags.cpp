#include "tuner/cli/flags.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "runtime/src/environment.hpp"
#include "tuner/cli/values.hpp"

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

}  // namespace

std::filesystem::path database_path(const Flags& flags) {
  if (flags.db && flags.db->empty()) refuse("--db '': the name is empty; give a file");
  if (flags.db) return *flags.db;
  if (const auto file = default_database_path()) return *file;
  refuse("HOME is not set, so there is no default database; give --db FILE or set REDUX_DB");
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
  if (ordinal >= gpus().size()) {
    fail(REDUX_NO_DEVICE, "--device {}: the last GPU here is {}; `redux-tune devices` lists them",
         ordinal, gpus().size() - 1);
  }
  return gpus()[ordinal];
}

std::vector<Problem> chosen_families(const Flags& flags) {
  const auto chosen_ops = parse_flag("--ops", flags.ops.value_or("sum"), parse_ops);
  const Mode mode = parse_flag("--mode", flags.mode.value_or("repeatable"), parse_mode);
  const InputState input = parse_flag("--input", flags.input.value_or("cold"), parse_input_state);
  return parse_flag(
      "--dtypes", flags.dtypes.value_or("f32,f64,f16,i32"), [&](std::string_view text) {
        std::set<Problem> families;
        for (const DtypeChoice& choice : parse_dtypes(text)) {
          for (const Op op : chosen_ops) {
            families.insert(resolve({op, choice.dtype, choice.accumulator, mode, input, 0}));
          }
        }
        return std::vector(families.begin(), families.end());
      });
}

Effort chosen_effort(const Flags& flags) {
  return parse_flag("--effort", flags.effort.value_or("normal"),
                    [](std::string_view text) { return parse_name(efforts, text); });
}

Space chosen_space(const Flags& flags, const std::vector<Problem>& families) {
  Space space(chosen_effort(flags));
  narrow_numbers(space, "--block-sizes", flags.block_sizes, "block_size");
  narrow_numbers(space, "--elements-per-thread", flags.elements_per_thread, "elements_per_thread");
  narrow_numbers(space, "--unrolls", flags.unrolls, "unroll");
  if (flags.strategies) {
    const auto parse = [](std::string_view item) { return int(parse_name(strategies, item)); };
    space.narrow("strategy", parse_flag("--strategies", *flags.strategies, each(parse)));
  }

  for (const Problem& family : families) {
    if (!space.kernels(family).empty()) continue;
    if (!space.kernels(family.in_mode(REDUX_FAST)).empty()) {
      refuse("--strategies {}: atomics add {} in any order; add --mode fast, or another strategy",
             flags.strategies.value_or(""), info(family.dtype).name);
    }
    refuse(
        "--elements-per-thread {}: no config fits {}; use a multiple of the unroll depth times "
        "the {} elements of a load",
        flags.elements_per_thread.value_or(""), info(family.dtype).name,
        16 / info(family.dtype).bytes);
  }
  return space;
}

}  // namespace redux::tuner
