#include "tuner/cli/filter.hpp"

#include <algorithm>

namespace redux::tuner {
namespace {

// Empty where the flag lets every value pass.
template <class Parse>
auto only_value(std::string_view flag, const Flag& given, Parse parse) {
  return parse_flag(flag, given.value_or("every"), [&](std::string_view text) {
    return asks_for_every(text) ? std::nullopt : std::optional(parse(text));
  });
}

}  // namespace

bool narrows(const Flag& filter) { return filter && !is_every(*filter); }

bool is_named(const Device& device, std::string_view text) {
  return lower_case(device.name).find(lower_case(text)) != std::string::npos;
}

bool is_ordinal(std::string_view text) {
  return text.size() <= 2 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

Filter::Filter(const Flags& flags)
    : ops_(chosen_operators(flags)),
      dtypes_(parse_flag("--dtypes", flags.dtypes.value_or("every"), parse_dtypes)),
      layouts_(chosen_layouts(flags, "every")),
      mode_(only_value("--mode", flags.mode, parse_mode)),
      input_(only_value("--input", flags.input, parse_input_state)) {
  if (narrows(flags.ops)) {
    std::ranges::copy(parse_flag("--ops", *flags.ops, parse_ops), std::back_inserter(ops_));
  } else if (flags.ops) {
    ops_.clear();  // `every` has the user's own too
  }
  if (!flags.device || is_every_gpu(*flags.device)) return;
  for (const std::string_view item : split(*flags.device, ",")) {
    if (is_ordinal(item)) {
      models_.push_back(chosen_gpu({.device = std::string(item)}).model);
    } else {
      names_.emplace_back(item);
    }
  }
}

void Filter::narrow_to(const std::set<Problem>& families) {
  for (const Problem& family : families)
    families_.emplace(family.op, family.dtype, family.accumulator, family.shape.layout);
}

Filter Filter::of_problems(Flags flags) {
  flags.device.reset();
  return Filter(flags);
}

std::vector<db::Winner> Filter::pick(const std::vector<db::Winner>& winners) const {
  std::vector<db::Winner> picked;
  std::ranges::copy_if(winners, std::back_inserter(picked), [this](const db::Winner& winner) {
    const std::optional<Problem> problem = from_record(winner.problem);
    if (!problem || !passes(winner.device, *problem)) return false;
    const std::optional<Config> config = parse_config_if_known(winner.config);
    return config && !objection(*config, *problem);
  });
  return picked;
}

std::vector<db::Predictor> Filter::pick(const std::vector<db::Predictor>& predictors) const {
  std::vector<db::Predictor> picked;
  std::ranges::copy_if(predictors, std::back_inserter(picked), [this](const db::Predictor& one) {
    const std::optional<Series> series = series_of("", one);
    return series && passes(*series);
  });
  return picked;
}

// A predictor serves every input state, and mode fast too.
bool Filter::passes(const Series& series) const {
  if (!series.predictor) return passes(series.device, series.problem);
  Problem served = series.problem;
  served.input = input_.value_or(served.input);
  return passes(series.device, served) || passes(series.device, served.loosest());
}

bool Filter::passes(const Device& device) const {
  return (models_.empty() && names_.empty()) || std::ranges::count(models_, device) > 0 ||
         std::ranges::any_of(names_, [&](const auto& name) { return is_named(device, name); });
}

bool Filter::passes(const Device& device, const Problem& problem) const {
  const auto is_chosen = [&](const DtypeChoice& choice) {
    return choice.dtype == problem.dtype &&
           (choice.accumulator == REDUX_DTYPE_AUTO || choice.accumulator == problem.accumulator);
  };
  // A problem that never rounds is stored as `repeatable`, and serves the stricter modes too.
  const Mode mode = mode_ > REDUX_MODE_FAST && !problem.is_order_sensitive()
                        ? REDUX_MODE_REPEATABLE
                        : mode_.value_or(problem.mode);
  return passes(device) &&
         (families_.empty() || families_.contains({problem.op, problem.dtype, problem.accumulator,
                                                   problem.shape.layout})) &&
         std::ranges::count(layouts_, problem.shape.layout) > 0 &&
         (ops_.empty() || std::ranges::count(ops_, problem.op) > 0) &&
         std::ranges::any_of(dtypes_, is_chosen) && mode == problem.mode &&
         input_.value_or(problem.input) == problem.input;
}

}  // namespace redux::tuner
