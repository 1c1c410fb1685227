// Arrays that leave their allocation, in each kind of memory that the real driver has.
#include "runtime/src/cuda/driver.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace redux::test {
namespace {

class Memory : public GpuTest {
 protected:
  // `floats` has just `count` of them.
  static void expect_to_end_there(void* floats, std::size_t count) {
    auto* data = static_cast<float*>(floats);
    const DeviceArray<float> total;
    fill(data, count, 1, cudaStreamLegacy);
    sum(data, count, total.get());
    EXPECT_EQ(total[0], count);
    EXPECT_THAT([&] { sum(data + 1, count, total.get()); }, throws_with<Error>("its memory ends"));
  }
};

TEST_F(Memory, EndsWithItsAllocationThoughTheNextFollowsAtOnce) {
  constexpr std::size_t count = 1024;
  const std::array arrays = {DeviceArray<float>(count), DeviceArray<float>(count)};
  expect_to_end_there(arrays[0].get(), count);
  const DeviceArray<float> one;
  EXPECT_THAT([&] { sum(arrays[0].get(), rows(count, 1), one.get()); },
              throws_with<Error>("the output ("));

  std::array<void*, 2> pooled{};
  std::array<void*, 2> managed{};
  for (void*& memory : pooled) cuda(cudaMallocAsync(&memory, count * sizeof(float), nullptr));
  for (void*& memory : managed)
    cuda(cudaMallocManaged(&memory, count * sizeof(float), cudaMemAttachGlobal));
  expect_to_end_there(pooled[0], count);
  expect_to_end_there(managed[0], count);
  for (void* memory : {pooled[0], pooled[1], managed[0], managed[1]}) cuda(cudaFree(memory));
}

TEST_F(Memory, MayBePinnedInPieces) {
  if (core::gpus().front().shares_page_tables) GTEST_SKIP() << "this GPU reaches host memory";
  constexpr std::size_t piece = 1 << 16;
  const std::unique_ptr<void, void (*)(void*)> memory(std::aligned_alloc(piece, 3 * piece),
                                                      std::free);
  const std::array pieces = {static_cast<char*>(memory.get()),
                             static_cast<char*>(memory.get()) + piece};
  for (char* start : pieces) cuda(cudaHostRegister(start, piece, cudaHostRegisterMapped));
  expect_to_end_there(memory.get(), 2 * piece / sizeof(float));
  for (char* start : pieces) cuda(cudaHostUnregister(start));
}

TEST_F(Memory, MayBeMappedInPiecesOverSeveralReservations) {
  constexpr std::size_t piece = 2 << 20;
  constexpr std::size_t reserved = 32 * piece;
  CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED};
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr first = 0;
  CUdeviceptr second = 0;
  REDUX_CU(MemAddressReserve, &first, 2 * reserved, 0, 0, 0);
  REDUX_CU(MemAddressFree, first, 2 * reserved);
  REDUX_CU(MemAddressReserve, &first, reserved, 0, first, 0);
  REDUX_CU(MemAddressReserve, &second, reserved, 0, first + reserved, 0);
  ASSERT_EQ(second, first + reserved);

  const CUdeviceptr start = second - 2 * piece;
  for (CUdeviceptr address = start; address <= second; address += piece) {
    CUmemGenericAllocationHandle pages = 0;
    REDUX_CU(MemCreate, &pages, piece, &kind, 0);
    REDUX_CU(MemMap, address, piece, 0, pages, 0);
    REDUX_CU(MemRelease, pages);
    REDUX_CU(MemSetAccess, address, piece, &access, 1);
  }
  expect_to_end_there(core::to_pointer(start), 3 * piece / sizeof(float));
  for (CUdeviceptr address = start; address <= second; address += piece)
    REDUX_CU(MemUnmap, address, piece);
  for (const CUdeviceptr address : {first, second}) REDUX_CU(MemAddressFree, address, reserved);
}

}  // namespace
}  // namespace redux::test
