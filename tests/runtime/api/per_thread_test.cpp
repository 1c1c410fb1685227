// The headers under per-thread default streams. In place of libredux, this program has entry points
// that only note their stream.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
extern "C" {
#include <redux/redux.h>
}

#include <gmock/gmock.h>

#include <redux/redux.hpp>
#include <vector>

#if defined(REDUX_API) || defined(REDUX_AS_INT)
#error "redux.h leaves its helper macros behind"
#endif

namespace {

using testing::ElementsAre;

constexpr std::uintptr_t per_thread = 2;

std::vector<std::uintptr_t> streams;

redux_status note(redux_stream stream) {
  streams.push_back(reinterpret_cast<std::uintptr_t>(stream));
  return REDUX_OK;
}

class PerThreadStreams : public testing::Test {
 protected:
  void SetUp() override { streams.clear(); }
};

TEST_F(PerThreadStreams, AreWhatEachFunctionTakesStreamZeroFor) {
  redux_reduce(nullptr, nullptr, nullptr, nullptr);
  redux_exact_round(nullptr, nullptr, nullptr, REDUX_DTYPE_F32, nullptr);
  redux_wide_exact_round(nullptr, nullptr, nullptr, REDUX_DTYPE_F32, nullptr);
  redux_plan_create(nullptr, nullptr, nullptr, nullptr);
  redux_plan_run(nullptr, nullptr, nullptr);
  redux_workspace_create(nullptr, 0, nullptr, nullptr);
  EXPECT_EQ(streams, std::vector(6, per_thread));
}

TEST_F(PerThreadStreams, ServeAFunctionPointerAndLeaveOtherStreamsAlone) {
  const auto run = &redux_plan_run;
  auto* const other = reinterpret_cast<redux_stream>(&streams);
  run(nullptr, nullptr, nullptr);
  run(nullptr, nullptr, other);
  EXPECT_THAT(streams, ElementsAre(per_thread, reinterpret_cast<std::uintptr_t>(other)));
}

TEST_F(PerThreadStreams, ServeTheCppCalls) {
  float number = 0;
  redux::sum(&number, 1, &number);
  redux::v1_1::reduce(redux::Op::argmax, &number, 1, &number, nullptr);
  EXPECT_THAT(streams, ElementsAre(per_thread, per_thread));
}

}  // namespace

#undef redux_reduce
#undef redux_exact_round
#undef redux_wide_exact_round
#undef redux_plan_create
#undef redux_plan_run
#undef redux_workspace_create

redux_status redux_reduce(redux_library*, const redux_problem*, const redux_buffers*,
                          redux_stream stream) {
  return note(stream);
}
redux_status redux_exact_round(redux_library*, const redux_exact_state*, void*, redux_dtype,
                               redux_stream stream) {
  return note(stream);
}
redux_status redux_wide_exact_round(redux_library*, const redux_wide_exact_state*, void*,
                                    redux_dtype, redux_stream stream) {
  return note(stream);
}
redux_status redux_plan_create(redux_library*, const redux_problem*, redux_plan**,
                               redux_stream stream) {
  return note(stream);
}
redux_status redux_plan_run(const redux_plan*, const redux_buffers*, redux_stream stream) {
  return note(stream);
}
redux_status redux_workspace_create(void*, size_t, redux_workspace**, redux_stream stream) {
  return note(stream);
}
const char* redux_last_error() { return ""; }
int redux_last_cuda_error() { return 0; }
