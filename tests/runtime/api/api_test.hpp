// What the tests of the public interface share. They run over the scripted driver.
#pragma once

#include <redux/redux.hpp>

#include "runtime/src/jit/compiler.hpp"
#include "tests/fake_cuda/backstage.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace redux::test {

class Api : public testing::Test {
 private:
  // First, since the members below add to them.
  std::vector<CUdeviceptr> allocations_;
  std::vector<CUstream> streams_;

 protected:
  static constexpr std::size_t size = 1000;

  template <class T>
  T* on_device(std::size_t count) {
    CUdeviceptr address = 0;
    REDUX_CU(MemAlloc, &address, count * sizeof(T));
    allocations_.push_back(address);
    return static_cast<T*>(core::to_pointer(address));
  }

  template <class T>
  T* put(const std::vector<T>& values) {
    T* copy = on_device<T>(values.size());
    std::ranges::copy(values, copy);
    return copy;
  }

  static void wait() {}

  void expect_refused(const std::string& words, const std::function<void()>& call) {
    const int launches = driver_calls("LaunchKernelEx");
    EXPECT_THAT(call, throws_with<Error>(words));
    EXPECT_EQ(driver_calls("LaunchKernelEx"), launches);
  }

  CUstream make_stream() {
    CUstream stream = nullptr;
    REDUX_CU(StreamCreate, &stream, 0);
    return streams_.emplace_back(stream);
  }

  void SetUp() override { std::fill_n(input, size, 2.0F); }

  // So that whatever a leak check finds is the library's.
  void TearDown() override {
    for (CUstream stream : streams_) REDUX_CU(StreamDestroy, stream);
    for (const CUdeviceptr address : allocations_) REDUX_CU(MemFree, address);
  }

  // The kernels are loaded once for the process, so each test takes a block size of its own.
  std::string table_with(int block_size, const std::function<void(db::Cubin&)>& alter = {}) {
    const core::Config config = config_of(core::Strategy::multipass, block_size);
    db::Table table{{winner_of(f32_sum(size), config, core::gpus().front().model)}, {}};
    if (alter) alter(table.cubins.emplace_back(core::compile_kernel(f32_sum(size), config, 90)));
    std::string file = folder / (std::to_string(block_size) + ".db");
    write_table(file, table);
    return file;
  }

  ScratchFolder folder;
  float* input = on_device<float>(size);
  float* total = on_device<float>(1);
  Problem problem{Op::sum, Dtype::f32, size};
};

}  // namespace redux::test
