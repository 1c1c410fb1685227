// The C entry points that round the states of exact sums.
#include <redux/redux.h>

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/api/request.hpp"
#include "templates/exact/digits.cuh"

namespace redux::core {
namespace {

static_assert(sizeof(redux_exact_state) == sizeof(kernel::ExactState));
static_assert(sizeof(redux_wide_exact_state) == sizeof(kernel::WideExactState));
static_assert(sizeof(redux_stats) == sizeof(kernel::StatsRecord));

redux_status round_on_gpu(redux_library* library, const auto* state, Dtype kind, void* value,
                          Dtype dtype, CUstream stream) {
  return guarded([&] {
    reduce(library, {rounding_of(kind), {}},
           {.second_input = &require(state, "the state"), .value = value, .value_dtype = dtype},
           stream);
  });
}

template <class State>
redux_status round_here(const auto* state, void* value, Dtype dtype) {
  return guarded([&] {
    State given{};
    std::memcpy(&given, &require(state, "the state"), sizeof given);
    if (!value) refuse("the output is null");
    if (!given.is_valid()) {
      refuse(
          "the state is not of version {}: it was never written, or a part is from a newer redux",
          State::current_version);
    }
    if (!info(dtype).is_float() || info(dtype).is_f8()) {
      refuse("an exact sum cannot be rounded to {}; use f16, bf16, f32 or f64", info(dtype).name);
    }
    const auto bits = kernel::round_tally<typename State::Tally>(
        given.tally, kernel::FloatFormat::of(info(dtype).encoding));
    std::memcpy(value, &bits, info(dtype).bytes);
  });
}

}  // namespace
}  // namespace redux::core

redux_status redux_exact_round(redux_library* library, const redux_exact_state* state, void* value,
                               redux_dtype dtype, redux_stream stream) {
  return redux::core::round_on_gpu(library, state, REDUX_DTYPE_EXACT_STATE, value, dtype, stream);
}

redux_status redux_wide_exact_round(redux_library* library, const redux_wide_exact_state* state,
                                    void* value, redux_dtype dtype, redux_stream stream) {
  return redux::core::round_on_gpu(library, state, REDUX_DTYPE_WIDE_EXACT_STATE, value, dtype,
                                   stream);
}

redux_status redux_exact_round_on_host(const redux_exact_state* state, void* value,
                                       redux_dtype dtype) {
  return redux::core::round_here<redux::kernel::ExactState>(state, value, dtype);
}

redux_status redux_wide_exact_round_on_host(const redux_wide_exact_state* state, void* value,
                                            redux_dtype dtype) {
  return redux::core::round_here<redux::kernel::WideExactState>(state, value, dtype);
}
