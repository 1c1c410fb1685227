// Which dtypes go with which operators: the accumulator, and the types that a result may take.
#include <algorithm>
#include <bit>

#include "runtime/src/problem/map.hpp"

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

// Whether f64 may be asked for in place of the usual f32 or 64-bit integer.
bool can_widen(const Problem& problem) {
  const Arithmetic arithmetic = info(problem.op).arithmetic;
  if (arithmetic == Arithmetic::sums) return problem.mode != REDUX_MODE_EXACT;
  return arithmetic ==
         (info(problem.dtype).is_float() ? Arithmetic::exponentials : Arithmetic::products);
}

// Whether some input of the problem's shape overflows an accumulator of 64-bit integers.
bool could_wrap(const Problem& problem) {
  const Arithmetic arithmetic = info(problem.op).arithmetic;
  const int bits = problem.dtype == REDUX_DTYPE_BOOL ? 0 : info(problem.dtype).digits;
  const int room = info(problem.accumulator).digits;
  const std::uint64_t length = problem.shape.length;
  if (arithmetic == Arithmetic::products) return bits * length >= std::uint64_t(room);
  if (arithmetic != Arithmetic::sums) return false;
  return (info(problem.op).multiplies() ? 2 : 1) * bits + int(std::bit_width(length)) > room;
}

// Whether the accumulator must be widened for a value of this dtype.
bool is_too_narrow(const Problem& problem, const DtypeInfo& value) {
  const DtypeInfo& total = info(problem.accumulator);
  if (!value.is_float() || !can_widen(problem)) return false;
  return total.is_float() ? value.bytes > total.bytes : value.bytes < 4 || could_wrap(problem);
}

// Results that never round are the same in every mode, so they need no kernels of their own.
Mode resolve_mode(const Problem& problem) {
  if (info(problem.mode).id <= REDUX_MODE_FAST)
    return is_commutative(problem.op) ? problem.mode : REDUX_MODE_INVARIANT;
  if (!problem.is_order_sensitive()) return REDUX_MODE_REPEATABLE;
  if (problem.mode == REDUX_MODE_INVARIANT) return problem.mode;
  if (!info(problem.op).has_mode_exact()) {
    fail(REDUX_ERROR_UNSUPPORTED,
         "{} of {} has no mode exact; of the operators that round, only sum, asum, sumsq, dot and "
         "mean have. Mode invariant gives the same bits everywhere too",
         info(problem.op).name, info(problem.dtype).name);
  }
  if (!problem.shape.is_ragged()) return REDUX_MODE_EXACT;
  fail(REDUX_ERROR_UNSUPPORTED,
       "mode exact is not for segments, keys or lists; mode invariant gives the same bits "
       "everywhere too");
}

Dtype usual_value(const Problem& problem) {
  const DtypeInfo& element = info(problem.dtype);
  const OpInfo& op = info(problem.op);
  if (op.outputs == Outputs::stats) return REDUX_DTYPE_STATS;
  if (op.arithmetic == Arithmetic::tests) return REDUX_DTYPE_BOOL;
  if (!element.is_float() || !problem.is_order_sensitive() || op.is_custom())
    return problem.accumulator;
  return element.is_f8() ? REDUX_DTYPE_F32 : problem.dtype;
}

// What to use in place of `result`, if it cannot be had.
std::optional<std::string_view> advice(const Problem& problem, const DtypeInfo& result) {
  const OpInfo& op = info(problem.op);
  const DtypeInfo& total = info(problem.accumulator);
  const auto unless = [](bool is_fine, std::string_view fix) {
    return is_fine ? std::nullopt : std::optional(fix);
  };
  if (op.outputs == Outputs::stats)
    return unless(result.id == REDUX_DTYPE_STATS, "use a redux_stats");
  if (result.id >= REDUX_DTYPE_EXACT_STATE) {
    if (problem.mode != REDUX_MODE_EXACT || op.arithmetic != Arithmetic::sums)
      return "that needs a sum, asum, sumsq or dot of floats, in mode exact";
    return unless(result.id >= state_of(problem), "products of f64 need a redux_wide_exact_state");
  }
  if (result.kind == Kind::record || result.is_f8()) return "use a number of 16 bits or more";
  switch (op.arithmetic) {
    case Arithmetic::custom: return unless(result.id != REDUX_DTYPE_BOOL, "use an integer type");
    case Arithmetic::tests: return std::nullopt;
    case Arithmetic::selects:
    case Arithmetic::bits:
      return unless(holds(result, total), "use a type that has all the input's values");
    case Arithmetic::magnitudes:
      return unless(holds(result, total),
                    "use a type that has every magnitude, such as an unsigned one");
    default: break;
  }
  if (is_too_narrow(problem, result))
    return "its usual accumulator is too narrow for that, so ask for an f64 accumulator in the "
           "plan's problem";
  if (total.is_float()) return unless(result.is_float(), "use a float type");
  // Of bools, a sum is not zero if any is true, and a product if all are.
  const bool is_logical = problem.dtype == REDUX_DTYPE_BOOL && op.arithmetic != Arithmetic::counts;
  return unless(result.is_float() ? result.bytes >= 4 : result.id != REDUX_DTYPE_BOOL || is_logical,
                "use an integer type, f32 or f64");
}

// The layout that a call with such operands has. A plain one has no strides to give them.
Shape shape_for(const Map& map, Shape shape) {
  const auto has = [&](auto is_such) { return std::ranges::any_of(map.operands, is_such); };
  const Access first = map.operands.front().access;
  const bool is_spaced = first == Access::spaced || first == Access::fixed;
  if (shape.layout == Layout::row_segments) {
    shape.is_spaced = is_spaced && !shape.is_empty();
    return shape;
  }
  if (shape.is_ragged()) {
    if (has(&MapOperand::is_per_run))
      refuse("no operand of {} can be per_run", info(info(shape.layout).plain).name);
    const auto is_no_list = [](const MapOperand& operand) {
      return operand.moves() && (operand.access != Access::dense || operand.is_bits);
    };
    if (shape.is_list() && has(is_no_list)) refuse("the arrays of a map over a list are all dense");
    if (shape.has_offsets()) shape.layout = is_spaced ? Layout::view_segments : Layout::segments;
    return shape;
  }
  const auto has_own_strides = [](const MapOperand& operand) {
    return operand.is_per_run ||
           (operand.access > Access::dense && operand.access <= Access::fixed);
  };
  if (shape.layout != info(shape.layout).plain || !has(has_own_strides)) return shape;
  if (shape.is_across()) {
    shape.layout = Layout::view_columns;
  } else {
    shape = pieces_shape(shape.outer, 1, 1, shape.length);
  }
  shape.is_spaced = is_spaced && !shape.is_empty();
  return shape;
}

Problem resolve_map(Problem problem, const Map& map) {
  check_shape(problem.shape);
  problem.shape = shape_for(map, problem.shape);
  if (problem.shape.has_keys()) enforce(limits::totals_by_key, problem.in_mode({}).partial_bytes());
  problem.dtype = map.operands.front().dtype;
  problem.accumulator = map.results.front().accumulator;
  problem.input = info(problem.input).id;
  if (!std::ranges::all_of(map.results, is_commutative, &MapResult::op) &&
      problem.mode != REDUX_MODE_EXACT)
    return problem.in_mode(REDUX_MODE_INVARIANT);
  if (info(problem.mode).id <= REDUX_MODE_FAST) return problem;
  if (!problem.is_order_sensitive()) return problem.in_mode(REDUX_MODE_REPEATABLE);
  if (problem.mode == REDUX_MODE_INVARIANT) return problem;
  if (map.results.size() > 1) {
    fail(REDUX_ERROR_UNSUPPORTED, "mode exact gives one sum at a time; make a call for each");
  }
  return problem.in_mode(resolve_mode(map.results.front().problem(problem.mode).at(problem.shape)));
}

}  // namespace

Dtype usual_accumulator(Op op, Dtype dtype) {
  const DtypeInfo& element = info(dtype);
  switch (info(op).arithmetic) {
    case Arithmetic::sums: return element.sum_accumulator;
    case Arithmetic::products:
      return element.is_float() ? REDUX_DTYPE_F64 : element.sum_accumulator;
    case Arithmetic::counts:
    case Arithmetic::tests: return REDUX_DTYPE_I64;
    case Arithmetic::magnitudes:
      if (element.kind == Kind::signed_integer)
        return dtype_of_kind(Kind::unsigned_integer, element.bytes);
      [[fallthrough]];
    case Arithmetic::selects:
    case Arithmetic::bits: return element.is_f8() ? REDUX_DTYPE_F16 : dtype;
    case Arithmetic::exponentials:
      return element.is_float() ? element.sum_accumulator : REDUX_DTYPE_F64;
    case Arithmetic::mapped: return info(op).map->results.front().accumulator;
    case Arithmetic::reals:
    case Arithmetic::custom: break;
  }
  return REDUX_DTYPE_F64;
}

Order order_for(Op op, Dtype dtype, Mode mode) {
  using enum Arithmetic;
  const Arithmetic arithmetic = info(op).arithmetic;
  const bool may_round = arithmetic == sums ? dtype == REDUX_DTYPE_AUTO || info(dtype).is_float()
                                            : arithmetic == products || arithmetic >= reals;
  if ((mode == REDUX_MODE_INVARIANT && may_round) || !is_commutative(op)) return Order::fixed;
  return info(op).has_index() ? Order::indexed : Order::any;
}

bool takes(Op op, Dtype dtype) {
  return info(op).arithmetic != Arithmetic::bits || !info(dtype).is_float();
}

Problem resolve(Problem problem, Dtype value) {
  if (const Map* map = info(problem.op).map) return resolve_map(problem, *map);
  if (problem.dtype == REDUX_DTYPE_AUTO) refuse("the problem has no dtype; name the input's");
  const DtypeInfo& element = info(problem.dtype);
  if (element.kind == Kind::record) refuse("{} is not a dtype for an input", element.name);
  if (!takes(problem.op, problem.dtype)) {
    refuse("{} takes integers and bool, not {}", info(problem.op).name, element.name);
  }
  check_shape(problem.shape);
  if (!element.is_float()) problem.op = plain(problem.op);
  problem.input = info(problem.input).id;

  const Dtype asked =
      problem.accumulator == REDUX_DTYPE_AUTO ? REDUX_DTYPE_AUTO : info(problem.accumulator).id;
  const Dtype usual = problem.accumulator = usual_accumulator(problem.op, problem.dtype);
  const Mode asked_mode = problem.mode;
  problem.mode = resolve_mode(problem);
  // In mode invariant, the length of other runs must not choose the arithmetic.
  const Problem judged = asked_mode == REDUX_MODE_INVARIANT ? problem.at(max_size) : problem;
  const bool widens = asked != REDUX_DTYPE_AUTO
                          ? asked == REDUX_DTYPE_F64 && can_widen(problem)
                          : value != REDUX_DTYPE_AUTO && is_too_narrow(judged, info(value));
  if (widens) {
    problem.accumulator = REDUX_DTYPE_F64;
    problem.mode = resolve_mode(problem.in_mode(asked_mode));  // a product of integers now rounds
  }
  // Where there is no choice, a wide accumulator makes no difference.
  const bool is_a_choice =
      info(problem.op).arithmetic == Arithmetic::sums || (can_widen(problem) && element.is_float());
  const bool is_met =
      asked == problem.accumulator || (asked == REDUX_DTYPE_F64 && element.is_float());
  if (is_a_choice && asked != REDUX_DTYPE_AUTO && !is_met) {
    refuse("{} of {} cannot accumulate in {}; use {}{}", info(problem.op).name, element.name,
           info(asked).name, info(usual).name, usual == REDUX_DTYPE_F64 ? "" : " or f64");
  }
  return problem;
}

Dtype resolve_value(const Problem& problem, Dtype value) {
  if (value == REDUX_DTYPE_AUTO) return usual_value(problem);
  if (const auto fix = advice(problem, info(value))) {
    refuse("{} of {} cannot be stored as {}; {}", info(problem.op).name, info(problem.dtype).name,
           info(value).name, *fix);
  }
  return value;
}

}  // namespace redux::core
