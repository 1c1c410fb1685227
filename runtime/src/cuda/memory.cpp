#include "runtime/src/cuda/memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <mutex>

#include "runtime/src/cuda/context.hpp"

namespace redux::core {
namespace {

// What the driver knows of an address. All is zero for one that it does not know.
struct Mapping {
  explicit Mapping(CUdeviceptr address) {
    auto which =
        std::to_array({CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                       CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                       CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE});
    auto to = std::to_array<void*>({&on_device, &start, &bytes, &type, &context, &pool});
    // This call, unlike cuPointerGetAttribute, does not fail on such an address.
    REDUX_CU(PointerGetAttributes, which.size(), which.data(), to.data(), address);
  }

  CUdeviceptr end() const { return start + bytes; }
  bool is_pinned() const { return type == CU_MEMORYTYPE_HOST; }
  // From one call of an allocator. Other memory may be mapped or pinned a piece at a time.
  bool is_one_allocation() const { return !is_pinned() && (context || pool); }

  CUdeviceptr on_device = 0;
  CUdeviceptr start = 0;  // of the allocation, or of the addresses that were reserved for pieces
  std::size_t bytes = 0;
  unsigned type = 0;
  CUcontext context = nullptr;
  CUmemoryPool pool = nullptr;
};

// Whether the memory that starts in `piece` goes on until `end`.
bool reaches(Mapping piece, CUdeviceptr end, const Gpu& gpu) {
  if (piece.is_one_allocation()) return end <= piece.end();
  if (piece.is_pinned() && gpu.shares_page_tables) return true;
  while (piece.end() < end) {
    piece = Mapping(piece.end());
    if (piece.on_device == 0 || piece.is_one_allocation()) return false;
  }
  return piece.is_pinned() || Mapping(end - 1).on_device != 0;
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

// The default pool gives its memory back at every wait, and takes milliseconds to get it again.
CUmemoryPool make_pool(const Gpu& gpu) {
  CUmemPoolProps kind{};
  kind.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  kind.location.id = gpu.ordinal;
  CUmemoryPool pool = nullptr;
  REDUX_CU(MemPoolCreate, &pool, &kind);
  cuuint64_t kept_bytes = 32 << 20;
  REDUX_CU(MemPoolSetAttribute, pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes);
  return pool;
}

CUmemoryPool pool_of(const Gpu& gpu) {
  static std::mutex mutex;
  static auto& pools = *new std::vector<CUmemoryPool>(gpus().size());
  const std::lock_guard lock(mutex);
  if (!pools[gpu.ordinal]) pools[gpu.ordinal] = make_pool(gpu);
  return pools[gpu.ordinal];
}

}  // namespace

const Gpu& owner_of(const void* data) {
  int ordinal = 0;
  void* to = &ordinal;
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
  if (data) REDUX_CU(PointerGetAttributes, 1, &which, &to, to_address(data));
  return gpus().at(ordinal < 0 ? 0 : ordinal);
}

void* device_pointer(const void* data, AddressRange range, std::string_view what, const Gpu& gpu,
                     bool is_captured, AddressRange* last_seen) {
  if (last_seen && last_seen->holds(range)) return const_cast<void*>(data);
  if (const Mapping mapping(to_address(data)); mapping.on_device != 0) {
    if (last_seen && mapping.is_one_allocation()) *last_seen = {mapping.start, mapping.end()};
    const Mapping first = range.start == to_address(data) ? mapping : Mapping(range.start);
    if (first.on_device != 0 && reaches(first, range.end, gpu))
      return to_pointer(mapping.on_device);
    if (range.start < mapping.start) {
      refuse(
          "the {} ({}) has negative strides that lead out of its memory; point at the element "
          "whose indices are all 0",
          what, data);
    }
    refuse(
        "the {} ({}) needs {} bytes, but its memory ends before that; check the sizes, strides and "
        "dtype",
        what, data, range.end - range.start);
  }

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

void* pinned_address(const void* data) {
  const Mapping mapping(to_address(data));
  return mapping.is_pinned() ? to_pointer(mapping.on_device) : nullptr;
}

void clear_now(void* memory, std::size_t bytes) {
  const SideStream side;
  REDUX_CU(MemsetD8Async, to_address(memory), 0, bytes, side.get());
  side.wait();
}

void* allocate_on(CUstream stream, std::size_t bytes, const Gpu& gpu) {
  if (!gpu.has_memory_pools) {
    fail(REDUX_ERROR_UNSUPPORTED,
         "the {} has no stream-ordered allocator; pass a workspace made over your own memory",
         gpu.model.name);
  }
  const RelaxedCapture relaxed;
  CUdeviceptr address = 0;
  REDUX_CU(MemAllocFromPoolAsync, &address, bytes, pool_of(gpu), stream);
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
