// The C entry point that rounds an exact sum's state on the host.
#include <redux/redux.h>

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/problem/problem.hpp"
#include "templates/exact/digits.cuh"

static_assert(sizeof(redux_exact_state) == sizeof(redux::kernel::ExactState));
static_assert(sizeof(redux_stats) == sizeof(redux::kernel::StatsRecord));

redux_status redux_exact_round_on_host(const redux_exact_state* state, void* value,
                                       redux_dtype dtype) {
  using namespace redux::core;
  using namespace redux::kernel;
  return guarded([&] {
    ExactState given{};
    std::memcpy(&given, &require(state, "the state"), sizeof given);
    if (!value) refuse("the output is null");
    if (!given.is_valid()) {
      refuse(
          "the state is not of version {}: it was never written, or a part is from a newer redux",
          ExactState::current_version);
    }
    if (!info(dtype).is_float() || info(dtype).is_f8()) {
      refuse("an exact sum cannot be rounded to {}; use f16, bf16, f32 or f64", info(dtype).name);
    }
    const u64 bits = round_tally<TallyOf<f64>>(given.tally, FloatFormat::of(info(dtype).encoding));
    std::memcpy(value, &bits, info(dtype).bytes);
  });
}
