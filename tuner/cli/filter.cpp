#include "tuner/cli/filter.hpp"

#include <algorithm>

namespace redux::tuner {

bool is_named(const Device& device, std::string_view text) {
  return lower_case(device.name).find(lower_case(text)) != std::string::npos;
}

bool is_ordinal(std::string_view text) {
  return text.size() <= 2 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Filter::Filter(const Flags& flags)
    : ops_(parse_flag("--ops", flags.ops.value_or("all"), parse_ops)),
      dtypes_(parse_flag("--dtypes", flags.dtypes.value_or("all"), parse_dtypes)) {
  if (flags.mode) mode_ = parse_flag("--mode", *flags.mode, parse_mode);
  if (flags.input) input_ = parse_flag("--input", *flags.input, parse_input_state);
  if (flags.device && is_ordinal(*flags.device)) {
    model_ = chosen_gpu(flags).model;
  } else {
    name_ = flags.device;
  }
}

bool Filter::passes(const Device& device, const Problem& problem) const {
  const auto is_chosen = [&](const DtypeChoice& choice) {
    return choice.dtype == problem.dtype &&
           (choice.accumulator == REDUX_AUTO || choice.accumulator == problem.accumulator);
  };
  return (!model_ || device == *model_) && (!name_ || is_named(device, *name_)) &&
         std::ranges::count(ops_, problem.op) > 0 && std::ranges::any_of(dtypes_, is_chosen) &&
         mode_.value_or(problem.mode) == problem.mode &&
         input_.value_or(problem.input) == problem.input;
}

}  // namespace redux::tuner
