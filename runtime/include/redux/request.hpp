// Turns a call in C++ into the structs of redux.h. Include redux.hpp, which has the calls.
#pragma once

#include <redux/arguments.hpp>
#include <vector>

namespace redux {
inline namespace v1_1 {

namespace detail {

// It points into `problem`.
inline redux_problem to_c(const Problem& problem) {
  redux_problem c = REDUX_PROBLEM_INIT;
  c.shape = problem.shape.handle();
  c.up_to = problem.up_to ? problem.up_to->handle() : nullptr;
  c.op = static_cast<redux_op>(problem.op);
  c.dtype = static_cast<redux_dtype>(problem.dtype);
  c.accumulator = static_cast<redux_dtype>(problem.accumulator);
  c.mode = static_cast<redux_mode>(problem.mode);
  c.input_state = static_cast<redux_input_state>(problem.input_state);
  c.skip_nan = problem.nan == Nan::skip;
  c.ddof = problem.ddof.value;
  return c;
}

// For the calls that take one output. Which of two a caller meant by it, we cannot tell.
inline void require_one_output(Op op) {
  if (op == Op::argmin || op == Op::argmax) {
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "argmin and argmax have two outputs: pass (value, index); either may be nullptr");
  }
  if (op == Op::minmax) {
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "minmax has two outputs: pass (min, max); either may be nullptr");
  }
}

constexpr bool has_two_outputs(Op op) {
  return op == Op::argmin || op == Op::argmax || op == Op::minmax;
}

// nullptr is a stream too. An overload that deduces its second output is the better match for it.
template <class T>
using IfOutput = std::enable_if_t<std::is_convertible_v<T, Output>, int>;

struct Result {
  Op op;
  Output value;
  Output second = nullptr;
};

// One operator serves every expression, and one expression every operator.
inline std::vector<Op> op_of_each_result(const std::vector<Op>& ops, const Input& input) {
  if (ops.size() != 1 || !input.is_map()) return ops;
  const std::size_t expressions = input.as_map().expressions().size();
  return std::vector<Op>(std::max<std::size_t>(expressions / (ops[0] == Op::dot ? 2 : 1), 1),
                         ops[0]);
}

inline std::vector<Result> results_of(const std::vector<Op>& given, const Input& input,
                                      const std::vector<Output>& outputs) {
  const std::vector<Op> ops = op_of_each_result(given, input);
  const std::size_t needed =
      ops.size() + std::size_t(std::count_if(ops.begin(), ops.end(), has_two_outputs));
  if (outputs.size() != needed) {
    throw Error(REDUX_ERROR_INVALID_ARGUMENT, "the results have " + std::to_string(needed) +
                                                  " outputs, but the call gives " +
                                                  std::to_string(outputs.size()));
  }
  std::vector<Result> results;
  auto next = outputs.begin();
  for (const Op op : ops) {
    results.push_back({op, *next++});
    if (has_two_outputs(op)) results.back().second = *next++;
  }
  return results;
}

// A shape over lists with their count, and with the arrays of a list that has no map.
inline Shape with_lists(const Shape& shape, const Input& input, const Options& options,
                        bool is_map) {
  if (!shape.is_list()) {
    if (!input.list()) return shape;
    throw Error(REDUX_ERROR_INVALID_ARGUMENT, "a list is reduced over joined() or each()");
  }
  std::vector<Operand> operands = input.as_map().operands();
  if (options.where.mask()) operands.push_back(*options.where.mask());
  const Operand* first = nullptr;
  for (const Operand& operand : operands) {
    if (!operand.value.is_list()) continue;
    if (!first) first = &operand;
    if (operand.value.count() == first->value.count()) continue;
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "the lists " + first->name + " and " + operand.name + " differ in length");
  }
  if (!first) throw Error(REDUX_ERROR_INVALID_ARGUMENT, "joined() and each() are for a list()");
  redux_shape c = *shape.handle();
  c.outer = first->value.count();
  c.arrays = is_map ? nullptr : first->value.arrays();
  return Shape(c);
}

inline redux_buffers buffers_of(const Input& input, const Result& result, const Shape& shape,
                                const Workspace* workspace) {
  input.check_room(shape);
  result.value.check_room(shape);
  result.second.check_room(shape);
  redux_buffers c = REDUX_BUFFERS_INIT;
  c.input = input.data();
  c.second_input = input.second_data();
  c.value = result.value.data();
  c.second_output = result.second.data();
  c.workspace = workspace ? workspace->handle() : nullptr;
  c.value_dtype = static_cast<redux_dtype>(result.value.dtype());
  c.second_output_dtype = static_cast<redux_dtype>(result.second.dtype());
  return c;
}

// A call as a redux_map. It points into its arguments.
class MapRequest {
 public:
  MapRequest(const Input& input, const Shape& given, const std::vector<Result>& results,
             const Options& options)
      : map_(input.as_map()), shape_(with_lists(given, input, options, /*is_map=*/true)) {
    const Shape& shape = shape_;
    for (const std::string& expression : map_.expressions()) {
      if (expression.find('\0') != std::string::npos)
        throw Error(REDUX_ERROR_INVALID_ARGUMENT, "an expression has a NUL in it");
      expressions_.push_back(expression.c_str());
    }
    operands_.reserve(map_.operands().size() + 1);
    for (const auto& [name, value] : map_.operands()) operands_.push_back(value.to_c(name, shape));
    if (const Operand* mask = options.where.mask())
      operands_.push_back(mask->value.to_c(mask->name, shape));
    for (const Result& result : results) {
      const redux_buffers c = buffers_of(input, result, shape, nullptr);
      results_.push_back({static_cast<redux_op>(result.op), options.nan == Nan::skip, c.value,
                          c.second_output, c.value_dtype, c.second_output_dtype});
    }
    c_ = {sizeof c_,        expressions_.data(), expressions_.size(), operands_.data(),
          operands_.size(), results_.data(),     results_.size()};
    problem = to_c({Op{},
                    Dtype::automatic,
                    {},
                    options.mode,
                    options.input_state,
                    options.accumulator,
                    Nan::propagate,
                    options.ddof});
    problem.shape = shape.handle();
    problem.map = &c_;
    buffers.workspace = options.workspace ? options.workspace->handle() : nullptr;
  }
  MapRequest(const MapRequest&) = delete;
  MapRequest& operator=(const MapRequest&) = delete;

  redux_problem problem{};
  redux_buffers buffers = REDUX_BUFFERS_INIT;

 private:
  Map map_;
  Shape shape_;
  std::vector<const char*> expressions_;
  std::vector<redux_operand> operands_;
  std::vector<redux_result> results_;
  redux_map c_{};
};

// That of the options, else `otherwise`. redux.hpp defines it.
inline redux_library* library_in(const Options& options, redux_library* otherwise);

// Where a call goes: to redux_reduce or redux_reduce_to_host, with a library.
struct Route {
  redux_status (*entry)(redux_library*, const redux_problem*, const redux_buffers*, redux_stream);
  redux_library* library;

  void run(const Input& input, const Shape& shape, const std::vector<Result>& results,
           Stream stream, const Options& options) const {
    if (results.size() == 1) return run(input, shape, results.front(), stream, options);
    run_map(input, shape, results, stream, options);
  }

  void run_map(const Input& input, const Shape& shape, const std::vector<Result>& results,
               Stream stream, const Options& options) const {
    const MapRequest request(input, shape, results, options);
    check(entry(library, &request.problem, &request.buffers, stream.handle()));
  }

  void run(const Input& input, const Shape& shape, const Result& result, Stream stream,
           const Options& options) const {
    if (input.is_map() || options.where.mask())
      return run_map(input, shape, {result}, stream, options);
    const Problem problem{
        result.op,    input.dtype(),       with_lists(shape, input, options, /*is_map=*/false),
        options.mode, options.input_state, options.accumulator,
        options.nan,  options.ddof};
    const redux_problem c = to_c(problem);
    const redux_buffers buffers = buffers_of(input, result, problem.shape, options.workspace);
    check(entry(library, &c, &buffers, stream.handle()));
  }
};

}  // namespace detail

}  // namespace v1_1
}  // namespace redux
