#include "tuner/parse/winner.hpp"

#include <algorithm>

#include "runtime/src/problem/map.hpp"
#include "runtime/src/select/predictor.hpp"
#include "tuner/parse/shapes.hpp"
#include "tuner/parse/values.hpp"

namespace redux::tuner {
namespace {

void vet_winner(db::Winner& winner, const std::vector<db::Operator>& of_file) {
  const db::Problem& names = winner.problem;
  const auto source = std::ranges::find(of_file, names.op, &db::Operator::name);
  if (source != of_file.end() && names.op.starts_with(map_prefix)) define_stored(*source);
  const auto size = static_cast<std::uint64_t>(names.size);
  const Shape shape =
      names.shape.empty() ? size : parse_flag("shape", names.shape, [](std::string_view text) {
        return parse_shape(text);
      });
  if (shape.size() != size) refuse("size is {}, but the shape has {} elements", size, shape.size());
  const Problem problem = resolve(
      {parse_flag("op", names.op, parse_op), parse_flag("dtype", names.dtype, parse_one_dtype),
       parse_flag("accumulator", names.accumulator, parse_one_dtype),
       parse_flag("mode", names.mode, parse_mode),
       parse_flag("input_state", names.input, parse_input_state), shape});
  if (info(problem.op).map && source == of_file.end()) {
    refuse("op: name a map by its hash, and give its text under \"operators\"");
  }
  const Config config = parse_config(lower_case(winner.config));
  if (const auto objected = objection(config, problem)) refuse("{}", *objected);
  winner.problem = to_record(problem);
  winner.config = to_json(config);
}

void vet_predictor(db::Predictor& record) {
  const db::Family& names = record.family;
  const auto parse_layout = [](std::string_view text) { return parse_name(layouts, text); };
  const Problem family =
      resolve({.op = parse_flag("op", names.op, parse_op),
               .dtype = parse_flag("dtype", names.dtype, parse_one_dtype),
               .accumulator = parse_flag("accumulator", names.accumulator, parse_one_dtype),
               .shape = {parse_flag("layout", names.layout, parse_layout), 1, 0}});
  if (info(family.op).is_custom() || info(family.op).map || family.shape.layout > Layout::segments)
    refuse("a predictor is of a built-in operator, over flat, rows, columns or segments");
  for (std::string& step : record.steps) step = lower_case(step);
  record.family = to_family_record(family);
  record.steps = parse_predictor(record.steps, family).text();
}

}  // namespace

db::Vet vet() { return {vet_winner, vet_predictor}; }

}  // namespace redux::tuner
