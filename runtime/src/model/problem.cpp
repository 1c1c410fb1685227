#include "runtime/src/model/problem.hpp"

#include <algorithm>

namespace redux::core {
namespace {

// Whether `wide` has every value of `narrow`.
bool holds(const DtypeInfo& wide, const DtypeInfo& narrow) {
  if (wide.id == narrow.id) return true;
  if (wide.is_float())
    return wide.bytes > narrow.bytes && wide.digits >= std::max(24, narrow.digits);
  const bool loses_sign = wide.kind == Kind::unsigned_integer && narrow.kind != wide.kind;
  return !narrow.is_float() && !loses_sign && wide.digits >= narrow.digits;
}

}  // namespace

int Problem::partial_bytes() const {
  const int value = std::max(4, info(accumulator).bytes);
  return info(op).has_index ? value + 8 : value;
}

Problem Problem::at_size(std::uint64_t other) const {
  Problem problem = *this;
  problem.size = other;
  return problem;
}

Problem Problem::in_mode(Mode other) const {
  Problem problem = *this;
  problem.mode = other;
  return problem;
}

Problem resolve(Problem problem, Dtype value) {
  if (problem.dtype == REDUX_AUTO) refuse("the problem has no dtype; name the input's");
  const DtypeInfo& element = info(problem.dtype);
  const Dtype asked = problem.accumulator == REDUX_AUTO ? REDUX_AUTO : info(problem.accumulator).id;
  problem.mode = info(problem.mode).id;
  problem.input = info(problem.input).id;
  if (problem.size > max_size) {
    refuse("a size of {} is beyond any GPU; was a negative number passed?", problem.size);
  }

  if (info(problem.op).selects) {
    problem.accumulator = problem.dtype;
  } else if (element.is_float() && (asked == REDUX_AUTO ? value : asked) == REDUX_F64) {
    problem.accumulator = REDUX_F64;
  } else if (asked == REDUX_AUTO || asked == element.sum_accumulator) {
    problem.accumulator = element.sum_accumulator;
  } else {
    refuse("{} of {} cannot accumulate in {}; use {}{}", info(problem.op).name, element.name,
           info(asked).name, info(element.sum_accumulator).name,
           element.sum_accumulator == REDUX_F32 ? " or f64" : "");
  }
  return problem;
}

Dtype resolve_value(const Problem& problem, Dtype value) {
  const DtypeInfo& element = info(problem.dtype);
  const OpInfo& op = info(problem.op);
  if (value == REDUX_AUTO) return element.is_float() ? problem.dtype : problem.accumulator;

  const DtypeInfo& result = info(value);
  const auto require = [&](bool holds, std::string_view fix) {
    if (!holds)
      refuse("{} of {} cannot be stored as {}; {}", op.name, element.name, result.name, fix);
  };
  if (op.selects) {
    require(holds(result, element), "use a type that has all the input's values");
  } else if (element.is_float()) {
    require(result.is_float(), "use a float type");
    require(result.bytes <= info(problem.accumulator).bytes, "ask for an f64 accumulator");
  } else {
    require(result.is_float() ? result.bytes >= 4 : value != REDUX_BOOL,
            "use an integer type, f32 or f64");
  }
  return value;
}

std::string dtype_label(const Problem& problem) {
  const DtypeInfo& element = info(problem.dtype);
  if (info(problem.op).selects || problem.accumulator == element.sum_accumulator) {
    return std::string(element.name);
  }
  return fmt::format("{}:{}", element.name, info(problem.accumulator).name);
}

std::string size_label(std::uint64_t size) {
  std::string digits = std::to_string(size);
  const std::size_t significant = digits.find_last_not_of('0') + 1;
  if (size < 1000 || significant > 3 || digits.size() - significant < 2) return digits;
  const std::string fraction = digits.substr(1, significant - 1);
  return fmt::format("{}{}{}e{}", digits[0], fraction.empty() ? "" : ".", fraction,
                     digits.size() - 1);
}

std::string describe(const Problem& problem) {
  std::string text = fmt::format("{} {} at {}", info(problem.op).name, dtype_label(problem),
                                 size_label(problem.size));
  if (problem.mode != REDUX_REPEATABLE) text += fmt::format(", {}", info(problem.mode).name);
  if (problem.input != REDUX_COLD) text += fmt::format(", {} input", info(problem.input).name);
  return text;
}

db::Problem to_record(const Problem& problem) {
  const auto name = [](auto id) { return std::string(info(id).name); };
  return {name(problem.op),   name(problem.dtype), name(problem.accumulator),
          name(problem.mode), name(problem.input), static_cast<std::int64_t>(problem.size)};
}

std::optional<Problem> from_record(const db::Problem& record) {
  const auto op = id_named(ops, record.op);
  const auto dtype = id_named(dtypes, record.dtype);
  const auto accumulator = id_named(dtypes, record.accumulator);
  const auto mode = id_named(modes, record.mode);
  const auto input = id_named(input_states, record.input);
  const auto size = static_cast<std::uint64_t>(record.size);
  if (!op || !dtype || !accumulator || !mode || !input || size == 0 || size > max_size) {
    return std::nullopt;
  }
  try {
    const Problem problem{*op, *dtype, *accumulator, *mode, *input, size};
    return resolve(problem) == problem ? std::optional(problem) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace redux::core
