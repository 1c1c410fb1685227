// The types of the C++ interface. Include redux.hpp, which has the calls.
#pragma once

#include <redux/redux.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <redux/error.hpp>
#include <redux/shape.hpp>
#include <string>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_fp8_e4m3;  // NOLINT(bugprone-reserved-identifier): CUDA's name
struct __nv_fp8_e5m2;  // NOLINT(bugprone-reserved-identifier): CUDA's name

// Stream translates stream 0, so that inline functions are the same in every file of a program.
#pragma push_macro("redux_workspace_create")
#undef redux_workspace_create

namespace redux {
inline namespace v1_1 {

// types.h lists their names, such as Op::argmax and Dtype::bf16. define_operator() gives other Ops.
#define REDUX_OP(name, code, in_cpp, arrays) in_cpp = (code),
#define REDUX_DTYPE(name, code, in_cpp) in_cpp = (code),
enum class Op { REDUX_PRIVATE_OPS(REDUX_OP) };
enum class Dtype { REDUX_PRIVATE_DTYPES(REDUX_DTYPE) };
#undef REDUX_OP
#undef REDUX_DTYPE

enum class Mode {
  automatic = REDUX_MODE_REPEATABLE,  // what REDUX_MODE says, or else repeatable
  repeatable = REDUX_MODE_ALWAYS_REPEATABLE,
  invariant = REDUX_MODE_INVARIANT,
  fast = REDUX_MODE_FAST,
  exact = REDUX_MODE_EXACT
};

enum class Nan { propagate, skip };

// For var, stddev and stats: the divisor is the count less this.
struct Ddof {
  int value = 0;
};

using Stats = redux_stats;
using ExactState = redux_exact_state;
using WideExactState = redux_wide_exact_state;
enum class InputState {
  cold = REDUX_INPUT_COLD,
  produced = REDUX_INPUT_PRODUCED,
  warm = REDUX_INPUT_WARM
};

enum class Match {
  same_shape = REDUX_MATCH_SAME_SHAPE,
  nearest_shape = REDUX_MATCH_NEAREST_SHAPE,
  like_problem = REDUX_MATCH_LIKE_PROBLEM,
  same_architecture = REDUX_MATCH_SAME_ARCHITECTURE,
  built_in_rule = REDUX_MATCH_BUILT_IN_RULE,
  predicted = REDUX_MATCH_PREDICTED,
};

// The worst match that a library accepts. `tuned` is Match::same_shape or Match::nearest_shape.
enum class Demand {
  any = REDUX_DEMAND_ANY,
  tuned = REDUX_DEMAND_TUNED,
  same_shape = REDUX_DEMAND_SAME_SHAPE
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
template <>
inline constexpr Dtype dtype_of<__nv_fp8_e4m3> = Dtype::f8e4m3;
template <>
inline constexpr Dtype dtype_of<__nv_fp8_e5m2> = Dtype::f8e5m2;
template <>
inline constexpr Dtype dtype_of<Stats> = Dtype::stats;
template <>
inline constexpr Dtype dtype_of<ExactState> = Dtype::exact_state;
template <>
inline constexpr Dtype dtype_of<WideExactState> = Dtype::wide_exact_state;

// Made from a cudaStream_t or CUstream. The constructor is a template so that stream 0 keeps its
// meaning in each file of a program that mixes legacy and per-thread default streams.
class Stream {
 public:
  template <bool per_thread = REDUX_PRIVATE_PER_THREAD>
  Stream(redux_stream stream = nullptr) : handle_(stream) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): cudaStreamPerThread
    if (per_thread && !stream) handle_ = reinterpret_cast<redux_stream>(0x2);
  }

  redux_stream handle() const { return handle_; }

 private:
  redux_stream handle_;
};

// Optional. It makes captured calls a little faster; no two instances of their graph may then run
// at once.
class Workspace {
 public:
  static std::size_t bytes() { return redux_workspace_bytes(); }

  // Over the library's memory, on the GPU that `stream` belongs to.
  explicit Workspace(Stream stream = {}) : Workspace(nullptr, 0, stream) {}

  // Over the caller's memory, which serves the first stream that uses it. It waits for `stream`.
  Workspace(void* memory, std::size_t size, Stream stream = {}) {
    redux_workspace* workspace = nullptr;
    detail::check(redux_workspace_create(memory, size, &workspace, stream.handle()));
    handle_.reset(workspace);
  }

  redux_workspace* handle() const { return handle_.get(); }

 private:
  detail::Handle<redux_workspace> handle_{nullptr, redux_workspace_destroy};
};

struct Problem {
  Op op = Op::sum;
  Dtype dtype = Dtype::f32;
  Shape shape{};
  Mode mode = Mode::automatic;
  InputState input_state = InputState::cold;
  Dtype accumulator = Dtype::automatic;
  Nan nan = Nan::propagate;
  Ddof ddof{};
  std::optional<Shape> up_to{};  // for a plan that is to serve every shape from `shape` to this
};

struct Choice {
  Match match;
  std::string config;  // JSON
  std::string source;  // the table that held the winner, "shipped", or empty
  std::string reason;
};

}  // namespace v1_1
}  // namespace redux

#pragma pop_macro("redux_workspace_create")
