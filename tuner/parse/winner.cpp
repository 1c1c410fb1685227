#include "tuner/parse/winner.hpp"

#include "tuner/parse/shapes.hpp"
#include "tuner/parse/values.hpp"

namespace redux::tuner {

void vet(db::Winner& winner) {
  const db::Problem& names = winner.problem;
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
  const Config config = parse_config(lower_case(winner.config));
  if (const auto objected = objection(config, problem)) refuse("{}", *objected);
  winner.problem = to_record(problem);
  winner.config = to_json(config);
}

}  // namespace redux::tuner
