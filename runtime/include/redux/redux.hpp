// libredux for C++17: a header-only layer over redux.h. It needs no nvcc and no CUDA header.
//
//   redux::sum(in, n, out, stream);   // device pointers; their types pick the dtypes
//
// Every failure throws redux::Error.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <redux/types.hpp>
#include <vector>

// Stream translates stream 0, so that inline functions are the same in every file of a program.
#pragma push_macro("redux_reduce")
#undef redux_reduce
#pragma push_macro("redux_exact_round")
#undef redux_exact_round
#pragma push_macro("redux_plan_create")
#undef redux_plan_create
#pragma push_macro("redux_plan_run")
#undef redux_plan_run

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

inline redux_buffers to_c(Input input, Output value, Output second, const Workspace* workspace) {
  redux_buffers c = REDUX_BUFFERS_INIT;
  c.input = input.data();
  c.second_input = input.second_data();
  c.value = value.data();
  c.second_output = second.data();
  c.workspace = workspace ? workspace->handle() : nullptr;
  c.value_dtype = static_cast<redux_dtype>(value.dtype());
  c.second_output_dtype = static_cast<redux_dtype>(second.dtype());
  return c;
}

inline void reduce(redux_library* library, Op op, Input input, const Shape& shape, Output value,
                   Output second, Stream stream, const Options& options) {
  const Problem problem{op,           input.dtype(),       shape,
                        options.mode, options.input_state, options.accumulator,
                        options.nan,  options.ddof};
  const redux_problem c = to_c(problem);
  const redux_buffers buffers = to_c(input, value, second, options.workspace);
  check(redux_reduce(library, &c, &buffers, stream.handle()));
}

inline Input pair(Input first, Input second) {
  if (first.dtype() != second.dtype()) {
    throw Error(REDUX_ERROR_INVALID_ARGUMENT, "the two inputs are not of one dtype");
  }
  return {first.data(), second.data(), first.dtype()};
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

// nullptr is a stream too. An overload that deduces its second output is the better match for it.
template <class T>
using IfOutput = std::enable_if_t<std::is_convertible_v<T, Output>, int>;

}  // namespace detail

// The one-line calls stand once here, and become both functions and methods of Library. `n` is a
// count of elements, or rows(), columns(), axis(), axes() or segments() for a result from each.
//
//   sum(in, n, out, stream, options)              and each other operator that redux.h lists
//   argmax(in, n, value, index, stream, options)  either may be nullptr; likewise argmin
//   minmax(in, n, min, max, stream, options)
//   dot(a, b, n, out, stream, options)
//   reduce(op, in, n, out, stream, options)       any operator of one output, the user's own too
//   reduce(op, in, n, value, second, stream, options)
//   round(state, out, stream)                     of an exact sum that was stored as an ExactState
//
// NOLINTBEGIN(bugprone-macro-parentheses): a qualifier takes none
#define REDUX_ONE_OUTPUT(name, qualifier)                                    \
  inline void name(Input in, const Shape& n, Output out, Stream stream = {}, \
                   const Options& options = {}) qualifier {                  \
    reduce(Op::name, in, n, out, stream, options);                           \
  }

#define REDUX_TWO_OUTPUTS(name, qualifier)                                                    \
  inline void name(Input in, const Shape& n, Output value, Output second, Stream stream = {}, \
                   const Options& options = {}) qualifier {                                   \
    reduce(Op::name, in, n, value, second, stream, options);                                  \
  }

#define REDUX_TWO_INPUTS(name, qualifier)                                            \
  inline void name(Input a, Input b, const Shape& n, Output out, Stream stream = {}, \
                   const Options& options = {}) qualifier {                          \
    reduce(Op::name, detail::pair(a, b), n, out, stream, options);                   \
  }

#define REDUX_METHOD(in_c, code, name, arrays) REDUX_##arrays(name, const)
#define REDUX_FUNCTION(in_c, code, name, arrays) REDUX_##arrays(name, )

#define REDUX_CALLS(qualifier, library)                                                           \
  inline void reduce(Op op, Input in, const Shape& n, Output value, Output second, Stream stream, \
                     const Options& options = {}) qualifier {                                     \
    detail::reduce(library, op, in, n, value, second, stream, options);                           \
  }                                                                                               \
  inline void reduce(Op op, Input in, const Shape& n, Output out, Stream stream = {},             \
                     const Options& options = {}) qualifier {                                     \
    detail::require_one_output(op);                                                               \
    detail::reduce(library, op, in, n, out, nullptr, stream, options);                            \
  }                                                                                               \
  template <class Second, detail::IfOutput<Second> = 0>                                           \
  inline void reduce(Op op, Input in, const Shape& n, Output value, Second second,                \
                     Stream stream = {}, const Options& options = {}) qualifier {                 \
    detail::reduce(library, op, in, n, value, second, stream, options);                           \
  }                                                                                               \
  inline void round(const ExactState* state, Output out, Stream stream = {}) qualifier {          \
    detail::check(redux_exact_round(library, state, out.data(),                                   \
                                    static_cast<redux_dtype>(out.dtype()), stream.handle()));     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// A problem with its kernels loaded. Threads may share one.
class Plan {
 public:
  // From the process's default library, for the GPU that `stream` belongs to.
  explicit Plan(const Problem& problem, Stream stream = {}) : Plan(nullptr, problem, stream) {}

  void operator()(Input input, Output value, Stream stream = {}) const {
    run(input, value, no_second(), stream, nullptr);
  }
  void operator()(Input input, Output value, Stream stream, Workspace& workspace) const {
    run(input, value, no_second(), stream, &workspace);
  }

  // For argmin, argmax and minmax. Either output may be nullptr.
  template <class Second, detail::IfOutput<Second> = 0>
  void operator()(Input input, Output value, Second second, Stream stream = {}) const {
    run(input, value, second, stream, nullptr);
  }
  void operator()(Input input, Output value, Output second, Stream stream) const {
    run(input, value, second, stream, nullptr);
  }
  void operator()(Input input, Output value, Output second, Stream stream,
                  Workspace& workspace) const {
    run(input, value, second, stream, &workspace);
  }

  // At any shape in the plan's range, with any pitch or offsets.
  void operator()(Input input, const Shape& shape, Output value, Stream stream = {}) const {
    run(input, value, no_second(), stream, nullptr, &shape);
  }
  void operator()(Input input, const Shape& shape, Output value, Stream stream,
                  Workspace& workspace) const {
    run(input, value, no_second(), stream, &workspace, &shape);
  }
  template <class Second, detail::IfOutput<Second> = 0>
  void operator()(Input input, const Shape& shape, Output value, Second second,
                  Stream stream = {}) const {
    run(input, value, second, stream, nullptr, &shape);
  }
  void operator()(Input input, const Shape& shape, Output value, Output second,
                  Stream stream) const {
    run(input, value, second, stream, nullptr, &shape);
  }
  void operator()(Input input, const Shape& shape, Output value, Output second, Stream stream,
                  Workspace& workspace) const {
    run(input, value, second, stream, &workspace, &shape);
  }

  // For the problem's own shape.
  Choice choice() const {
    redux_choice c = REDUX_CHOICE_INIT;
    detail::check(redux_plan_choice(handle(), &c));
    return {static_cast<Match>(c.match), c.config, c.source, c.reason};
  }

  redux_plan* handle() const { return handle_.get(); }

 private:
  friend class Library;

  Plan(redux_library* library, const Problem& problem, Stream stream)
      : op_(problem.op), dtype_(problem.dtype) {
    const redux_problem c = detail::to_c(problem);
    redux_plan* plan = nullptr;
    detail::check(redux_plan_create(library, &c, &plan, stream.handle()));
    handle_.reset(plan);
  }

  Output no_second() const {
    detail::require_one_output(op_);
    return nullptr;
  }

  void run(Input input, Output value, Output second, Stream stream, Workspace* workspace,
           const Shape* shape = nullptr) const {
    if (input.dtype() != dtype_) {
      throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                  "the input's type is not the dtype of the plan's problem");
    }
    redux_buffers buffers = detail::to_c(input, value, second, workspace);
    buffers.shape = shape ? shape->handle() : nullptr;
    detail::check(redux_plan_run(handle(), &buffers, stream.handle()));
  }

  Op op_;
  Dtype dtype_;
  detail::Handle<redux_plan> handle_{nullptr, redux_plan_destroy};
};

// A table or a database. Made from a file's name, or by in_memory().
class Table {
 public:
  template <class Name,
            std::enable_if_t<std::is_convertible_v<Name, std::filesystem::path>, int> = 0>
  Table(const Name& file) : name_(std::filesystem::path(file).string()) {}

  // The bytes are needed only while a library is being made. The name is for messages.
  static Table in_memory(const void* data, std::size_t size,
                         const std::string& name = "the table in memory") {
    Table table(name);
    table.data_ = size == 0 ? "" : data;
    table.size_ = size;
    return table;
  }

 private:
  friend class Library;

  std::string name_;
  const void* data_ = nullptr;
  std::size_t size_ = 0;
};

struct LibraryOptions {
  bool isolated = false;    // only named and embedded tables, so no hidden file changes a result
  bool no_compile = false;  // only stored cubins; NVRTC is never opened
  Demand demand = Demand::any;
};

// Winners from the named tables, then from the default sources. Threads may share one.
class Library {
 public:
  Library() : Library(std::vector<Table>{}, {}) {}
  Library(std::initializer_list<Table> tables) : Library(tables, {}) {}
  explicit Library(const Table& table) : Library({table}) {}

  Library(const std::vector<Table>& tables, const LibraryOptions& options) {
    std::vector<redux_table> list;
    list.reserve(tables.size());
    for (const Table& table : tables)
      list.push_back({table.name_.c_str(), table.data_, table.size_});
    redux_library_options c = REDUX_LIBRARY_OPTIONS_INIT;
    c.tables = list.data();
    c.table_count = list.size();
    c.isolated = options.isolated;
    c.no_compile = options.no_compile;
    c.demand = static_cast<redux_demand>(options.demand);
    redux_library* library = nullptr;
    detail::check(redux_library_create(&c, &library));
    handle_.reset(library);
  }

  Plan plan(const Problem& problem, Stream stream = {}) const {
    return {handle(), problem, stream};
  }

  // Each one-line call is a method too.
  REDUX_CALLS(const, handle())
  REDUX_PRIVATE_OPS(REDUX_METHOD)

  redux_library* handle() const { return handle_.get(); }

 private:
  detail::Handle<redux_library> handle_{nullptr, redux_library_destroy};
};

// The one-line calls, on the process's default library.
REDUX_CALLS(, nullptr)
REDUX_PRIVATE_OPS(REDUX_FUNCTION)

// Rounds an exact sum's state that is in host memory.
template <class Float>
Float round_on_host(const ExactState& state) {
  Float value;
  detail::check(
      redux_exact_round_on_host(&state, &value, static_cast<redux_dtype>(dtype_of<Float>)));
  return value;
}

// For CUDA source that defines `struct Operator`. Use it with reduce(), or in a Problem. `name` is
// for messages.
inline Op define_operator(const std::string& source, const std::string& name = "operator.cu") {
  redux_op op{};
  detail::check(redux_define_operator(source.c_str(), name.c_str(), &op));
  return static_cast<Op>(op);
}

#undef REDUX_CALLS
#undef REDUX_METHOD
#undef REDUX_FUNCTION
#undef REDUX_ONE_OUTPUT
#undef REDUX_TWO_OUTPUTS
#undef REDUX_TWO_INPUTS

}  // namespace v1_1
}  // namespace redux

#pragma pop_macro("redux_reduce")
#pragma pop_macro("redux_exact_round")
#pragma pop_macro("redux_plan_create")
#pragma pop_macro("redux_plan_run")
