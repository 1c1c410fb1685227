#include "runtime/src/problem/problem.hpp"

#include <algorithm>

#include "runtime/src/problem/map.hpp"
#include "templates/exact/digits.cuh"

namespace redux::core {
namespace {

// With room for any padding between them.
int partials_bytes(const Map& map, Mode mode) {
  if (map.results.size() == 1) return map.results.front().problem(mode).partial_bytes();
  int unit = 4;
  for (const MapResult& result : map.results) {
    const int bytes = result.problem(mode).partial_bytes();
    unit = std::max(unit, info(result.op).is_custom() ? bytes : std::min(bytes, 8));
  }
  int total = 0;
  for (const MapResult& result : map.results) {
    total += (result.problem(mode).partial_bytes() + unit - 1) / unit * unit;
  }
  return total;
}

int tally_words(const Problem& problem) {
  using kernel::TallyOf;
  const bool is_f32 = info(problem.dtype).is_float() && problem.dtype != REDUX_DTYPE_F64;
  if (info(problem.op).multiplies())
    return is_f32 ? TallyOf<float, 2>::words : TallyOf<double, 2>::words;
  return is_f32 ? TallyOf<float>::words : TallyOf<double>::words;
}

}  // namespace

int Problem::element_bytes() const {
  const OpInfo& row = info(op);
  return row.map ? std::max(row.map->element_bytes(), info(dtype).bytes)
                 : info(dtype).bytes * row.operands;
}

bool Problem::has_aligned_rows() const {
  const std::uint64_t element_bytes = info(dtype).bytes;
  if (shape.is_across()) return shape.inner * element_bytes % 8 == 0;
  return shape.is_ragged() || shape.contiguous_length() * element_bytes % 16 == 0;
}

int Problem::partial_bytes() const {
  if (const Map* map = info(op).map) return partials_bytes(*map, mode);
  if (mode == REDUX_MODE_EXACT) return 8 * (tally_words(*this) + 1);
  if (is_long_sum()) return 24;
  const OpInfo& row = info(op);
  // A tree adds a flag to these, and a user's accumulator may be aligned to its whole size.
  if (mode == REDUX_MODE_INVARIANT && (row.is_variance() || row.is_custom())) {
    return in_mode(REDUX_MODE_REPEATABLE).partial_bytes() + (row.is_custom() ? 64 : 8);
  }
  const DtypeInfo& element = info(dtype);
  const bool has_exponent = (row.arithmetic == Arithmetic::reals && dtype == REDUX_DTYPE_F64) ||
                            (row.arithmetic == Arithmetic::products && is_order_sensitive());
  const bool has_index = row.has_index() && !row.is_custom();
  return row.totals * std::max(4, info(accumulator).bytes) + (has_exponent || has_index ? 8 : 0) +
         (row.outputs == Outputs::stats ? 2 * std::max(4, element.bytes) : 0);
}

bool Problem::is_long_sum() const {
  return accumulator == REDUX_DTYPE_F64 && info(op).arithmetic == Arithmetic::sums &&
         !info(dtype).is_float();
}

bool Problem::has_native_atomic() const {
  if (const Map* map = info(op).map) {
    return map->results.size() == 1 && map->results.front().problem().has_native_atomic();
  }
  using enum Arithmetic;
  const Arithmetic arithmetic = info(op).arithmetic;
  return info(op).outputs == Outputs::value && !is_long_sum() &&
         (arithmetic == sums || arithmetic == counts || arithmetic == tests ||
          arithmetic == selects || arithmetic == magnitudes);
}

bool Problem::is_order_sensitive() const {
  if (const Map* map = info(op).map) {
    return std::ranges::any_of(map->results, [](const MapResult& result) {
      return result.problem().is_order_sensitive();
    });
  }
  const Arithmetic arithmetic = info(op).arithmetic;
  return arithmetic != Arithmetic::selects && arithmetic != Arithmetic::magnitudes &&
         info(accumulator).is_float() && !is_long_sum();
}

std::span<const Mode> Problem::kindred_modes() const {
  static constexpr std::array all = {REDUX_MODE_REPEATABLE, REDUX_MODE_FAST, REDUX_MODE_EXACT,
                                     REDUX_MODE_INVARIANT};
  return mode <= REDUX_MODE_FAST ? std::span(all).first(2) : std::span(all).subspan(mode, 1);
}

Problem Problem::at(const Shape& other) const {
  Problem problem = *this;
  problem.shape = other;
  return problem;
}

Problem Problem::in_mode(Mode other) const {
  Problem problem = *this;
  problem.mode = other;
  return problem;
}

std::string dtype_label(const Problem& problem) {
  const DtypeInfo& element = info(problem.dtype);
  if (problem.accumulator == usual_accumulator(problem.op, problem.dtype)) {
    return std::string(element.name);
  }
  return fmt::format("{}:{}", element.name, info(problem.accumulator).name);
}

std::string describe(const Problem& problem) {
  std::string text = fmt::format("{} {} at {}", info(problem.op).name, dtype_label(problem),
                                 shape_label(problem.shape));
  if (problem.mode != REDUX_MODE_REPEATABLE) text += fmt::format(", {}", info(problem.mode).name);
  if (problem.input != REDUX_INPUT_COLD)
    text += fmt::format(", {} input", info(problem.input).name);
  return text;
}

std::string describe_family(const Problem& problem) {
  return fmt::format("{} {} {}", info(problem.op).name, dtype_label(problem),
                     info(problem.shape.layout).name);
}

db::Problem to_record(const Problem& problem) {
  const auto name = [](auto id) { return std::string(info(id).name); };
  return {name(problem.op),
          name(problem.dtype),
          name(problem.accumulator),
          name(problem.mode),
          name(problem.input),
          problem.shape.layout == Layout::flat ? "" : shape_label(problem.shape),
          static_cast<std::int64_t>(problem.size())};
}

std::optional<Problem> from_record(const db::Problem& record) {
  const auto op = op_named(record.op);
  const auto dtype = id_named(dtypes, record.dtype);
  const auto accumulator = id_named(dtypes, record.accumulator);
  const auto mode = id_named(modes, record.mode);
  const auto input = id_named(input_states, record.input);
  const auto size = static_cast<std::uint64_t>(record.size);
  const auto shape = record.shape.empty() ? Shape(size) : shape_labelled(record.shape);
  if (!op || !dtype || !accumulator || !mode || !input || !shape || shape->is_empty() ||
      shape->size() != size) {
    return std::nullopt;
  }
  try {
    const Problem problem{*op, *dtype, *accumulator, *mode, *input, *shape};
    return resolve(problem) == problem ? std::optional(problem) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

db::Family to_family_record(const Problem& problem) {
  const db::Problem names = to_record(problem);
  return {names.op, names.dtype, names.accumulator, std::string(info(problem.shape.layout).name)};
}

std::optional<Problem> from_record(const db::Family& record) {
  const auto layout = id_named(layouts, record.layout);
  if (!layout) return std::nullopt;
  db::Problem typical = to_record({.shape = typical_shape(*layout, 2, 2)});
  std::tie(typical.op, typical.dtype, typical.accumulator) =
      std::tie(record.op, record.dtype, record.accumulator);
  const std::optional<Problem> problem = from_record(typical);
  return problem ? std::optional(problem->family()) : std::nullopt;
}

}  // namespace redux::core
