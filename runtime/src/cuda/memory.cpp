#include "runtime/src/cuda/memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "runtime/src/cuda/context.hpp"

namespace redux::core {
namespace {

// This call, unlike cuPointerGetAttribute, does not fail on a pointer that CUDA does not know.
template <class Value>
Value pointer_attribute(CUpointer_attribute which, const void* data, Value value) {
  void* destination = &value;
  REDUX_CU(PointerGetAttributes, 1, &which, &destination, to_address(data));
  return value;
}

// Has the kernel read a byte, which fails cleanly where reading it ourselves would crash.
bool is_host_memory(const void* data) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  const bool is_readable = write(ends[1], data, 1) == 1;
  for (const int end : ends) close(end);
  return is_readable;
}

std::span<char> map_pages(std::size_t bytes, const Gpu& gpu) {
  CUmemAccessDesc access{};
  access.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  access.location.id = gpu.ordinal;
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location = access.location;
  std::size_t page = 0;
  REDUX_CU(MemGetAllocationGranularity, &page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  const std::size_t size = (bytes + page - 1) / page * page;

  CUdeviceptr address = 0;
  REDUX_CU(MemAddressReserve, &address, size, 0, 0, 0);
  try {
    CUmemGenericAllocationHandle pages = 0;
    REDUX_CU(MemCreate, &pages, size, &kind, 0);
    const CUresult mapped = driver().MemMap(address, size, 0, pages, 0);
    driver().MemRelease(pages);  // the mapping holds them now
    check(mapped, "cuMemMap");
    REDUX_CU(MemSetAccess, address, size, &access, 1);
  } catch (...) {
    driver().MemUnmap(address, size);
    driver().MemAddressFree(address, size);
    throw;
  }
  return {static_cast<char*>(to_pointer(address)), size};
}

}  // namespace

const Gpu& owner_of(const void* data) {
  const int ordinal = data ? pointer_attribute(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, data, 0) : 0;
  return gpus().at(ordinal < 0 ? 0 : ordinal);
}

void* device_pointer(const void* data, std::string_view what, const Gpu& gpu, bool is_captured) {
  const auto address = pointer_attribute(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, data, CUdeviceptr{0});
  if (address != 0) return to_pointer(address);

  const bool on_host = is_host_memory(data);
  // Memory that the graph itself allocates is not mapped until the graph runs.
  if (on_host ? gpu.shares_page_tables : is_captured) return const_cast<void*>(data);
  if (on_host) {
    refuse(
        "the {} ({}) is ordinary host memory, which the GPU cannot reach; use device, managed "
        "or pinned memory",
        what, data);
  }
  refuse("the {} ({}) is not memory that GPU {} can reach; was it freed, or is it on another GPU?",
         what, data, gpu.ordinal);
}

void* allocate_on(CUstream stream, std::size_t bytes, const Gpu& gpu) {
  if (!gpu.has_memory_pools) {
    fail(REDUX_ERROR_UNSUPPORTED,
         "the {} has no stream-ordered allocator; pass a workspace made over your own memory",
         gpu.model.name);
  }
  const RelaxedCapture relaxed;
  CUmemoryPool pool = nullptr;
  REDUX_CU(DeviceGetDefaultMemPool, &pool, gpu.handle);
  CUdeviceptr address = 0;
  REDUX_CU(MemAllocFromPoolAsync, &address, bytes, pool, stream);
  return to_pointer(address);
}

// The pool's first allocation takes 10 ms, where mapping pages ourselves takes 0.1.
std::span<char> allocate_for_good(std::size_t bytes, const Gpu& gpu) {
  const RelaxedCapture relaxed;
  if (gpu.has_virtual_memory) return map_pages(bytes, gpu);
  const SideStream side;
  auto* memory = static_cast<char*>(allocate_on(side.get(), bytes, gpu));
  side.wait();
  return {memory, bytes};
}

}  // namespace redux::core
