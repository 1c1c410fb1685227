// libredux for C++17: a header-only layer over redux.h. It needs no nvcc and no CUDA header.
//
//   redux::sum(in, n, out, stream);   // device pointers; their types pick the dtypes
//
// redux::host::sum(in, n) and the like give the result on the host. Every failure throws
// redux::Error.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <redux/by_key.hpp>
#include <redux/host.hpp>
#include <redux/plan.hpp>
#include <vector>

// Stream translates stream 0, so that inline functions are the same in every file of a program.
#pragma push_macro("redux_reduce")
#undef redux_reduce
#pragma push_macro("redux_exact_round")
#undef redux_exact_round
#pragma push_macro("redux_wide_exact_round")
#undef redux_wide_exact_round

namespace redux {
inline namespace v1_1 {

// The one-line calls stand once here, and become both functions and methods of Library. `n` is a
// count of elements, or rows(), columns(), axis(), axes() or segments() for a result from each. For
// a list(), it is joined() or each().
//
//   sum(in, n, out, stream, options)              and each other operator that types.h lists
//   argmax(in, n, value, index, stream, options)  either may be nullptr; likewise argmin
//   minmax(in, n, min, max, stream, options)
//   dot(a, b, n, out, stream, options)
//   reduce(op, in, n, out, stream, options)       any operator of one output, the user's own too
//   reduce(op, in, n, value, second, stream, options)
//   sum(map, n, {out, ...}, stream, options)      an output for each of the map's expressions
//   reduce({op, ...}, in, n, {out, ...}, stream, options)   two each for argmin, argmax and minmax
//   round(state, out, stream)                     of an ExactState or a WideExactState
//
// NOLINTBEGIN(bugprone-macro-parentheses): a qualifier takes none
#define REDUX_ONE_OUTPUT(name, qualifier)                                               \
  inline void name(const Input& in, const Shape& n, Output out, Stream stream = {},     \
                   const Options& options = {}) qualifier {                             \
    reduce(Op::name, in, n, out, stream, options);                                      \
  }                                                                                     \
  inline void name(const Input& in, const Shape& n, std::initializer_list<Output> outs, \
                   Stream stream = {}, const Options& options = {}) qualifier {         \
    reduce(std::vector{Op::name}, in, n, outs, stream, options);                        \
  }

#define REDUX_TWO_OUTPUTS(name, qualifier)                                       \
  inline void name(const Input& in, const Shape& n, Output value, Output second, \
                   Stream stream = {}, const Options& options = {}) qualifier {  \
    reduce(Op::name, in, n, value, second, stream, options);                     \
  }

#define REDUX_TWO_INPUTS(name, qualifier)                                                          \
  inline void name(const Input& a, const Input& b, const Shape& n, Output out, Stream stream = {}, \
                   const Options& options = {}) qualifier {                                        \
    reduce(Op::name, Input(a, b), n, out, stream, options);                                        \
  }

#define REDUX_METHOD(in_c, code, name, arrays) REDUX_##arrays(name, const)
#define REDUX_FUNCTION(in_c, code, name, arrays) REDUX_##arrays(name, )

#define REDUX_CALLS(qualifier, library)                                                            \
  inline void reduce(Op op, const Input& in, const Shape& n, Output value, Output second,          \
                     Stream stream, const Options& options = {}) qualifier {                       \
    detail::Route{redux_reduce, detail::library_in(options, library)}.run(                         \
        in, n, detail::Result{op, value, second}, stream, options);                                \
  }                                                                                                \
  inline void reduce(Op op, const Input& in, const Shape& n, Output out, Stream stream = {},       \
                     const Options& options = {}) qualifier {                                      \
    detail::require_one_output(op);                                                                \
    reduce(op, in, n, out, Output(nullptr), stream, options);                                      \
  }                                                                                                \
  template <class Second, detail::IfOutput<Second> = 0>                                            \
  inline void reduce(Op op, const Input& in, const Shape& n, Output value, Second&& second,        \
                     Stream stream = {}, const Options& options = {}) qualifier {                  \
    detail::Route{redux_reduce, detail::library_in(options, library)}.run(                         \
        in, n, detail::Result{op, value, second}, stream, options);                                \
  }                                                                                                \
  inline void reduce(const std::vector<Op>& ops, const Input& in, const Shape& n,                  \
                     const std::vector<Output>& outs, Stream stream = {},                          \
                     const Options& options = {}) qualifier {                                      \
    detail::Route{redux_reduce, detail::library_in(options, library)}.run(                         \
        in, n, detail::results_of(ops, in, outs), stream, options);                                \
  }                                                                                                \
  inline void round(const ExactState* state, Output out, Stream stream = {}) qualifier {           \
    detail::check(redux_exact_round(library, state, out.data(),                                    \
                                    static_cast<redux_dtype>(out.dtype()), stream.handle()));      \
  }                                                                                                \
  inline void round(const WideExactState* state, Output out, Stream stream = {}) qualifier {       \
    detail::check(redux_wide_exact_round(library, state, out.data(),                               \
                                         static_cast<redux_dtype>(out.dtype()), stream.handle())); \
  }
// NOLINTEND(bugprone-macro-parentheses)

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

inline redux_library* detail::library_in(const Options& options, redux_library* otherwise) {
  return options.library ? options.library->handle() : otherwise;
}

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

// A list in braces makes an ExactState.
template <class Float, class Wide, class = std::enable_if_t<std::is_same_v<Wide, WideExactState>>>
Float round_on_host(const Wide& state) {
  Float value;
  detail::check(
      redux_wide_exact_round_on_host(&state, &value, static_cast<redux_dtype>(dtype_of<Float>)));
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
#pragma pop_macro("redux_wide_exact_round")
