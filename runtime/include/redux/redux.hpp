// libredux for C++17: a header-only layer over redux.h. It needs no nvcc and no CUDA header.
//
//   redux::sum(in, n, out, stream);   // device pointers; their types pick the dtypes
//
// Every failure throws redux::Error.
#pragma once

#include <redux/redux.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name

namespace redux {

enum class Op {
  sum = REDUX_SUM,
  min = REDUX_MIN,
  max = REDUX_MAX,
  argmin = REDUX_ARGMIN,
  argmax = REDUX_ARGMAX,
};

enum class Dtype {
  automatic = REDUX_AUTO,
  f32 = REDUX_F32,
  f64 = REDUX_F64,
  f16 = REDUX_F16,
  bf16 = REDUX_BF16,
  i8 = REDUX_I8,
  i16 = REDUX_I16,
  i32 = REDUX_I32,
  i64 = REDUX_I64,
  u8 = REDUX_U8,
  u16 = REDUX_U16,
  u32 = REDUX_U32,
  u64 = REDUX_U64,
  boolean = REDUX_BOOL,
};

enum class Mode { repeatable = REDUX_REPEATABLE, fast = REDUX_FAST };
enum class InputState { cold = REDUX_COLD, produced = REDUX_PRODUCED, warm = REDUX_WARM };

enum class Match {
  exact = REDUX_MATCH_EXACT,
  nearest_size = REDUX_MATCH_NEAREST_SIZE,
  like_problem = REDUX_MATCH_LIKE_PROBLEM,
  same_architecture = REDUX_MATCH_SAME_ARCHITECTURE,
  built_in_rule = REDUX_MATCH_BUILT_IN_RULE,
};

// The worst match that a library accepts. `tuned` is Match::exact or Match::nearest_size.
enum class Demand {
  any = REDUX_DEMAND_ANY,
  tuned = REDUX_DEMAND_TUNED,
  exact = REDUX_DEMAND_EXACT
};

class Error : public std::runtime_error {
 public:
  Error(redux_status status, const std::string& message, int cuda_error = 0)
      : std::runtime_error(message), status_(status), cuda_error_(cuda_error) {}

  redux_status status() const noexcept { return status_; }
  int cuda_error() const noexcept { return cuda_error_; }  // a CUresult, or 0

 private:
  redux_status status_;
  int cuda_error_;
};

namespace detail {

template <class T>
constexpr Dtype arithmetic_dtype() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                "redux has no dtype for this type; if it matches one, specialise redux::dtype_of");
  constexpr bool is_signed = std::is_signed_v<T>;
  if (std::is_same_v<T, bool>) return Dtype::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Dtype::f32 : Dtype::f64;
  if (sizeof(T) == 1) return is_signed ? Dtype::i8 : Dtype::u8;
  if (sizeof(T) == 2) return is_signed ? Dtype::i16 : Dtype::u16;
  if (sizeof(T) == 4) return is_signed ? Dtype::i32 : Dtype::u32;
  return is_signed ? Dtype::i64 : Dtype::u64;
}

inline void check(redux_status status) {
  if (status != REDUX_OK) throw Error(status, redux_last_error(), redux_last_cuda_error());
}

template <class T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

}  // namespace detail

// Specialise this for a type of your own, such as a framework's half.
template <class T>
inline constexpr Dtype dtype_of = detail::arithmetic_dtype<T>();
template <>
inline constexpr Dtype dtype_of<__half> = Dtype::f16;
template <>
inline constexpr Dtype dtype_of<__nv_bfloat16> = Dtype::bf16;

// Made from a cudaStream_t or CUstream. The constructor is a template so that stream 0 keeps its
// meaning in each file of a program that mixes legacy and per-thread default streams.
class Stream {
 public:
  template <bool per_thread = REDUX_PER_THREAD_DEFAULT_STREAM>
  Stream(redux_stream stream = nullptr) : handle_(stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): cudaStreamPerThread
    if (per_thread && !stream) handle_ = reinterpret_cast<redux_stream>(0x2);
  }

  redux_stream handle() const { return handle_; }

 private:
  redux_stream handle_;
};

// Made from a typed device pointer, or from nullptr.
struct Output {
  template <class T>
  Output(T* pointer) : data(pointer), dtype(dtype_of<T>) {}
  Output(std::nullptr_t = nullptr) {}
  Output(void* pointer, Dtype pointee) : data(pointer), dtype(pointee) {}

  void* data = nullptr;
  Dtype dtype = Dtype::automatic;
};

// Made from a typed device pointer.
struct Input {
  template <class T>
  Input(const T* pointer) : data(pointer), dtype(dtype_of<T>) {}
  Input(const void* pointer, Dtype pointee) : data(pointer), dtype(pointee) {}

  const void* data;
  Dtype dtype;
};

// Optional. It serves one reduction at a time, and makes captured reductions a little faster.
class Workspace {
 public:
  static std::size_t bytes() { return redux_workspace_bytes(); }

  // Over the library's memory, on the GPU that `stream` belongs to.
  explicit Workspace(Stream stream = {}) : Workspace(nullptr, 0, stream) {}

  // Over the caller's memory, which it clears on `stream`.
  Workspace(void* memory, std::size_t size, Stream stream = {}) {
    redux_workspace* workspace = nullptr;
    detail::check((redux_workspace_create)(memory, size, &workspace, stream.handle()));
    handle_.reset(workspace);
  }

  redux_workspace* handle() const { return handle_.get(); }

 private:
  detail::Handle<redux_workspace> handle_{nullptr, redux_workspace_destroy};
};

// Made from any of its members, in any order: `Mode::fast`, or `{Mode::fast, workspace}`.
struct Options {
  Options() = default;
  Options(Mode choice) { set(choice); }
  Options(InputState choice) { set(choice); }
  Options(Workspace& choice) { set(choice); }
  template <class... Choices, std::enable_if_t<(sizeof...(Choices) > 1), int> = 0>
  Options(Choices&&... choices) {
    (set(choices), ...);
  }

  Mode mode = Mode::repeatable;
  InputState input_state = InputState::cold;
  Dtype accumulator = Dtype::automatic;
  Workspace* workspace = nullptr;

 private:
  void set(Mode choice) { mode = choice; }
  void set(InputState choice) { input_state = choice; }
  void set(Workspace& choice) { workspace = &choice; }
};

struct Problem {
  Op op = Op::sum;
  Dtype dtype = Dtype::f32;
  std::uint64_t size = 0;
  Mode mode = Mode::repeatable;
  InputState input_state = InputState::cold;
  Dtype accumulator = Dtype::automatic;
};

struct Choice {
  Match match;
  std::string config;  // JSON
  std::string source;  // the table that held the winner, "shipped", or empty
  std::string reason;
};

namespace detail {

inline redux_problem to_c(const Problem& problem) {
  redux_problem c = REDUX_PROBLEM_INIT;
  c.size = problem.size;
  c.op = static_cast<redux_op>(problem.op);
  c.dtype = static_cast<redux_dtype>(problem.dtype);
  c.accumulator = static_cast<redux_dtype>(problem.accumulator);
  c.mode = static_cast<redux_mode>(problem.mode);
  c.input_state = static_cast<redux_input_state>(problem.input_state);
  return c;
}

inline redux_buffers to_c(Input input, Output value, Output index, const Workspace* workspace) {
  redux_buffers c = REDUX_BUFFERS_INIT;
  c.input = input.data;
  c.value = value.data;
  c.index = index.data;
  c.workspace = workspace ? workspace->handle() : nullptr;
  c.value_dtype = static_cast<redux_dtype>(value.dtype);
  c.index_dtype = static_cast<redux_dtype>(index.dtype);
  return c;
}

inline void reduce(redux_library* library, Op op, Input input, std::uint64_t size, Output value,
                   Output index, Stream stream, const Options& options) {
  const redux_problem problem =
      to_c({op, input.dtype, size, options.mode, options.input_state, options.accumulator});
  const redux_buffers buffers = to_c(input, value, index, options.workspace);
  check((redux_reduce)(library, &problem, &buffers, stream.handle()));
}

}  // namespace detail

// A problem with its kernels loaded. Threads may share one.
class Plan {
 public:
  // From the process's default library, for the GPU that `stream` belongs to.
  explicit Plan(const Problem& problem, Stream stream = {}) : Plan(nullptr, problem, stream) {}

  void operator()(Input input, Output value, Stream stream = {}) const {
    run(input, value, nullptr, stream, nullptr);
  }
  void operator()(Input input, Output value, Stream stream, Workspace& workspace) const {
    run(input, value, nullptr, stream, &workspace);
  }

  // For argmin and argmax.
  template <class Index, std::enable_if_t<std::is_integral_v<Index>, int> = 0>
  void operator()(Input input, Output value, Index* index, Stream stream = {}) const {
    run(input, value, index, stream, nullptr);
  }
  void operator()(Input input, Output value, Output index, Stream stream) const {
    run(input, value, index, stream, nullptr);
  }
  void operator()(Input input, Output value, Output index, Stream stream,
                  Workspace& workspace) const {
    run(input, value, index, stream, &workspace);
  }

  Choice choice() const {
    redux_choice c = REDUX_CHOICE_INIT;
    detail::check(redux_plan_choice(handle(), &c));
    return {static_cast<Match>(c.match), c.config, c.source, c.reason};
  }

  redux_plan* handle() const { return handle_.get(); }

 private:
  friend class Library;

  Plan(redux_library* library, const Problem& problem, Stream stream) : dtype_(problem.dtype) {
    const redux_problem c = detail::to_c(problem);
    redux_plan* plan = nullptr;
    detail::check((redux_plan_create)(library, &c, &plan, stream.handle()));
    handle_.reset(plan);
  }

  void run(Input input, Output value, Output index, Stream stream, Workspace* workspace) const {
    if (input.dtype != dtype_) {
      throw Error(REDUX_INVALID_ARGUMENT,
                  "the input's type is not the dtype of the plan's problem");
    }
    const redux_buffers buffers = detail::to_c(input, value, index, workspace);
    detail::check((redux_plan_run)(handle(), &buffers, stream.handle()));
  }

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

  void sum(Input in, std::uint64_t n, Output out, Stream stream = {},
           const Options& options = {}) const {
    detail::reduce(handle(), Op::sum, in, n, out, nullptr, stream, options);
  }
  void min(Input in, std::uint64_t n, Output out, Stream stream = {},
           const Options& options = {}) const {
    detail::reduce(handle(), Op::min, in, n, out, nullptr, stream, options);
  }
  void max(Input in, std::uint64_t n, Output out, Stream stream = {},
           const Options& options = {}) const {
    detail::reduce(handle(), Op::max, in, n, out, nullptr, stream, options);
  }
  void argmin(Input in, std::uint64_t n, Output value, Output index, Stream stream = {},
              const Options& options = {}) const {
    detail::reduce(handle(), Op::argmin, in, n, value, index, stream, options);
  }
  void argmax(Input in, std::uint64_t n, Output value, Output index, Stream stream = {},
              const Options& options = {}) const {
    detail::reduce(handle(), Op::argmax, in, n, value, index, stream, options);
  }

  redux_library* handle() const { return handle_.get(); }

 private:
  detail::Handle<redux_library> handle_{nullptr, redux_library_destroy};
};

// The one-line calls, on the process's default library.

inline void sum(Input in, std::uint64_t n, Output out, Stream stream = {},
                const Options& options = {}) {
  detail::reduce(nullptr, Op::sum, in, n, out, nullptr, stream, options);
}
inline void min(Input in, std::uint64_t n, Output out, Stream stream = {},
                const Options& options = {}) {
  detail::reduce(nullptr, Op::min, in, n, out, nullptr, stream, options);
}
inline void max(Input in, std::uint64_t n, Output out, Stream stream = {},
                const Options& options = {}) {
  detail::reduce(nullptr, Op::max, in, n, out, nullptr, stream, options);
}

// Either output may be null. The index is an int64_t, or an int32_t for up to 2^31 elements.
inline void argmin(Input in, std::uint64_t n, Output value, Output index, Stream stream = {},
                   const Options& options = {}) {
  detail::reduce(nullptr, Op::argmin, in, n, value, index, stream, options);
}
inline void argmax(Input in, std::uint64_t n, Output value, Output index, Stream stream = {},
                   const Options& options = {}) {
  detail::reduce(nullptr, Op::argmax, in, n, value, index, stream, options);
}

}  // namespace redux
