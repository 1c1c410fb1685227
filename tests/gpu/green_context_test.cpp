// A green context gives a kernel far fewer SMs than its grid was made for.
#include <cuda.h>
#include <dlfcn.h>

#include "tests/gpu/gpu_test.hpp"

#if CUDA_VERSION >= 12050

// The tests must start where there is no driver, so they do not link it.
#define DRIVER_CALL(name, ...) \
  core::check(reinterpret_cast<decltype(&(name))>(dlsym(driver_, #name))(__VA_ARGS__), #name)

namespace redux::test {
namespace {

class GreenContext : public GpuTest, public testing::WithParamInterface<core::Strategy> {
 protected:
  static constexpr std::size_t elements = 1 << 22;

  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (core::driver().version < 12050) GTEST_SKIP() << "this driver has no green contexts";
    driver_ = dlopen("libcuda.so.1", RTLD_NOW);
    CUdevResource all{};
    CUdevResource few{};
    unsigned groups = 1;
    CUdevResourceDesc description = nullptr;
    DRIVER_CALL(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
    DRIVER_CALL(cuDevSmResourceSplitByCount, &few, &groups, &all, nullptr, 0, 8);
    ASSERT_EQ(few.sm.smCount, 8U);
    DRIVER_CALL(cuDevResourceGenerateDesc, &description, &few, 1);
    DRIVER_CALL(cuGreenCtxCreate, &context_, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
    streams.resize(32);
    for (CUstream& stream : streams)
      DRIVER_CALL(cuGreenCtxStreamCreate, &stream, context_, CU_STREAM_NON_BLOCKING, 0);
  }

  void TearDown() override {
    for (CUstream stream : streams) cuda(cudaStreamDestroy(stream));
    if (context_) DRIVER_CALL(cuGreenCtxDestroy, context_);
  }

  void wait() const {
    for (CUstream stream : streams) cuda(cudaStreamSynchronize(stream));
  }

  std::vector<CUstream> streams;

 private:
  void* driver_ = nullptr;
  CUgreenCtx context_ = nullptr;
};

TEST_P(GreenContext, ServesManyStreamsOnEightSms) {
  constexpr std::size_t calls = 320;
  const Library library =
      library_with(config_of(GetParam(), 64), {f32_sum(elements).in_mode(REDUX_MODE_FAST)});
  const DeviceArray input(std::vector(elements, 1.0F));
  const DeviceArray<float> totals(calls + 1);
  const auto call = [&](std::size_t i) {
    library.sum(input.get(), elements, totals.get() + i, streams[i % streams.size()], Mode::fast);
  };
  for (std::size_t i = 0; i < calls; ++i) call(i);
  const auto instance = Graph(streams[0], [&] { call(calls); }).instantiate();
  cuda(cudaGraphLaunch(instance.get(), streams[0]));
  wait();
  EXPECT_THAT(totals.read(calls + 1), testing::Each(elements));
}

INSTANTIATE_TEST_SUITE_P(Gpu, GreenContext, every_strategy(), strategy_name);

TEST_F(GreenContext, ServesShapesAndExactSums) {
  constexpr std::size_t quarter = elements / 4;
  const DeviceArray input(std::vector(elements, 1.0F));
  const DeviceArray offsets(
      std::vector<std::size_t>{0, quarter, 2 * quarter, 3 * quarter, elements});
  const DeviceArray<float> totals(13 * streams.size());
  float* total = totals.get();
  for (CUstream stream : streams) {
    for (const Shape& shape :
         {rows(4, quarter), columns(quarter, 4), segments(offsets.get(), 4, elements)}) {
      sum(input.get(), shape, total, stream);
      total += 4;
    }
    sum(input.get(), quarter, total++, stream, Mode::exact);
  }
  wait();
  EXPECT_THAT(totals.read(13 * streams.size()), testing::Each(quarter));
}

}  // namespace
}  // namespace redux::test

#endif
