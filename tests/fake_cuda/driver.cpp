// A scripted libcuda.so.1. Device memory is host memory, work runs as it is queued, and time is
// made up. See script.hpp and backstage.hpp.
#include "runtime/src/cuda/driver.hpp"

#include <unistd.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "tests/fake_cuda/backstage.hpp"
#include "tests/fake_cuda/kernels.hpp"
#include "tests/fake_cuda/ladder.hpp"
#include "tests/fake_cuda/script.hpp"

struct CUctx_st {};
struct CUlib_st {};
struct CUstream_st {
  unsigned long long id;
};
struct CUevent_st {
  double time_us;
};
struct CUkern_st {
  std::string name;
};

// ThreadSanitizer's, and null without it.
#pragma GCC visibility push(default)
extern "C" {
using Annotation = void(const char* file, int line);
[[gnu::weak]] Annotation AnnotateIgnoreSyncBegin, AnnotateIgnoreSyncEnd;
[[gnu::weak]] Annotation AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd;
}
#pragma GCC visibility pop

namespace redux::test::fake {
namespace {

using core::to_address;
using core::to_pointer;

constexpr std::size_t memory_bytes = std::size_t{1} << 30;
constexpr CUresult ok = CUDA_SUCCESS;

std::mutex mutex;
std::map<std::string, int> calls;
std::map<CUdeviceptr, std::size_t> allocations;
std::set<CUdeviceptr> reservations;  // the allocations that are only addresses
std::map<CUdeviceptr, std::size_t> mappings;
std::set<void*> registered;
std::size_t allocated = 0;
std::deque<CUkern_st> kernels;
CUctx_st primary;
CUctx_st green;
CUlib_st any_library;
thread_local const void* last_image = nullptr;
thread_local std::vector<CUcontext> contexts;
unsigned long long streams_made = 0;
double now_us = 0;
bool is_gated = false;
KernelRunner runner = nullptr;

template <class To, class From>
CUresult give(To* to, From value) {
  if (to) *to = To(value);
  return ok;
}

bool is_lost() { return std::filesystem::exists(setting("lost").value_or("")); }
CUresult scripted_error(CUresult usual) {
  if (const auto mark = setting("lost")) std::ofstream(*mark).flush();
  return CUresult(number("error", usual));
}

CUresult Init(unsigned) { return number("gpus", 1) > 0 && !is_lost() ? ok : CUDA_ERROR_NO_DEVICE; }
CUresult GetErrorName(CUresult, const char** name) { return give(name, "CUDA_ERROR_SCRIPTED"); }
CUresult GetErrorString(CUresult, const char** text) { return give(text, "a scripted error"); }

CUresult DeviceGetCount(int* count) { return give(count, number("gpus", 1)); }
CUresult DeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult DeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, memory_bytes); }
CUresult DeviceGetName(char* name, int size, CUdevice device) {
  const auto all = setting("name").value_or("Scripted GPU");
  std::snprintf(name, size, "%s", setting("name" + std::to_string(device)).value_or(all).c_str());
  return ok;
}
CUresult DeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  std::map<CUdevice_attribute, int> attributes = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, number("major", 9)},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, number("minor", 0)},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 8},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 20},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, setting("integrated") ? 10'000 : 1'000'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 4096},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, number("integrated", 0)},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, setting("holder") ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS : 0},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'500'000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
      {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, number("vmm", 1)},
  };
  return give(value, attributes[which]);
}

CUresult DevicePrimaryCtxRetain(CUcontext* context, CUdevice) {
  if (number("holder", getpid()) != getpid()) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  return give(context, &primary);
}
CUresult DevicePrimaryCtxRelease(CUdevice) { return ok; }
CUresult CtxGetCurrent(CUcontext* context) {
  return give(context, contexts.empty() ? nullptr : contexts.back());
}
CUresult CtxGetDevice(CUdevice* device) {
  return contexts.empty() ? CUDA_ERROR_INVALID_CONTEXT : give(device, 0);
}
CUresult CtxSynchronize() { return contexts.empty() ? CUDA_ERROR_INVALID_CONTEXT : ok; }
CUresult CtxPushCurrent(CUcontext context) { return give(&contexts.emplace_back(), context); }
CUresult CtxPopCurrent(CUcontext* context) {
  give(context, contexts.back());
  contexts.pop_back();
  return ok;
}

CUresult MemAlloc(CUdeviceptr* address, size_t bytes) {
  if (allocated + bytes > memory_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = to_address(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  allocated += allocations[*address] = bytes;
  return ok;
}
CUresult MemFree(CUdeviceptr address) {
  allocated -= allocations.extract(address).mapped();
  std::free(to_pointer(address));
  return ok;
}
CUresult MemGetInfo(size_t* free, size_t* total) {
  *total = memory_bytes;
  return give(free, memory_bytes - allocated - number("taken", 0));
}
CUresult MemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps*) { return give(pool, &primary); }
CUresult MemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void*) { return ok; }
CUresult MemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool, CUstream) {
  return MemAlloc(address, bytes);
}
CUresult MemFreeAsync(CUdeviceptr address, CUstream) { return MemFree(address); }
// Pages are so small that each allocation maps some, and a test can count them.
CUresult MemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*,
                                     CUmemAllocationGranularity_flags) {
  return give(bytes, 256);
}

CUresult MemAddressReserve(CUdeviceptr* address, size_t bytes, size_t, CUdeviceptr,
                           unsigned long long) {
  const CUresult result = MemAlloc(address, bytes);
  if (result == ok) reservations.insert(*address);
  return result;
}

CUresult MemAddressFree(CUdeviceptr address, size_t) {
  reservations.erase(address);
  return MemFree(address);
}
CUresult MemCreate(CUmemGenericAllocationHandle*, size_t, const CUmemAllocationProp*,
                   unsigned long long) {
  return ok;
}
CUresult MemRelease(CUmemGenericAllocationHandle) { return ok; }
CUresult MemMap(CUdeviceptr address, size_t bytes, size_t, CUmemGenericAllocationHandle,
                unsigned long long) {
  return give(&mappings[address], bytes);
}
CUresult MemUnmap(CUdeviceptr address, size_t bytes) {
  mappings.erase(mappings.lower_bound(address), mappings.lower_bound(address + bytes));
  return ok;
}
CUresult MemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc*, size_t) { return ok; }

CUresult MemHostAlloc(void** memory, size_t bytes, unsigned) {
  return give(memory, std::malloc(bytes));
}
CUresult MemHostRegister(void* memory, size_t, unsigned) {
  return registered.insert(memory).second ? ok : CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
}
CUresult MemHostUnregister(void* memory) {
  return registered.erase(memory) > 0 ? ok : CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
}
CUresult MemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream) {
  std::memcpy(to, to_pointer(from), bytes);
  return ok;
}
CUresult MemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) {
  std::memcpy(to_pointer(to), from, bytes);
  return ok;
}
CUresult MemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream) {
  std::memset(to_pointer(to), value, bytes);
  return ok;
}

// Its start and size, or zeros.
std::pair<CUdeviceptr, std::size_t> range_at(CUdeviceptr address,
                                             const std::map<CUdeviceptr, std::size_t>& ranges) {
  auto range = ranges.upper_bound(address);
  if (range == ranges.begin()) return {};
  --range;
  if (address >= range->first + range->second) return {};
  return *range;
}

CUresult PointerGetAttributes(unsigned count, CUpointer_attribute* which, void** values,
                              CUdeviceptr address) {
  auto [start, bytes] = range_at(address, allocations);
  if (start == 0 && setting("shared")) std::tie(start, bytes) = std::pair(1, 1ULL << 56);
  const bool is_allocated = start != 0 && !reservations.contains(start);
  const bool is_pinned = registered.contains(to_pointer(address));
  const bool is_mapped = is_allocated || is_pinned || range_at(address, mappings).first != 0;
  for (unsigned i = 0; i < count; ++i) {
    const auto answer = [&](CUpointer_attribute attribute, auto value) {
      if (which[i] == attribute) std::memcpy(values[i], &value, sizeof value);
    };
    answer(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 0);
    answer(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, is_mapped ? address : 0);
    answer(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, is_pinned ? unsigned{CU_MEMORYTYPE_HOST} : 0U);
    answer(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, start);
    answer(CU_POINTER_ATTRIBUTE_RANGE_SIZE, bytes);
    answer(CU_POINTER_ATTRIBUTE_CONTEXT, to_address(is_allocated ? &primary : nullptr));
  }
  return ok;
}

CUresult StreamCreate(CUstream* stream, unsigned) {
  return give(stream, new CUstream_st{++streams_made});
}
CUresult StreamDestroy(CUstream stream) {
  delete stream;
  return ok;
}
CUresult StreamGetCtx(CUstream, CUcontext* context) {
  return setting("green") ? CUDA_ERROR_NOT_SUPPORTED : give(context, &primary);
}
CUresult StreamGetCtx_v2(CUstream, CUcontext* context, void** green_context) {
  *green_context = setting("green") ? &green : nullptr;
  return give(context, &primary);
}
CUresult CtxFromGreenCtx(CUcontext* context, void* green_context) {
  return give(context, green_context);
}
CUresult StreamGetId(CUstream stream, unsigned long long* id) {
  return give(id, to_address(stream) > 2 ? stream->id : 0);
}
CUresult StreamSynchronize(CUstream) {
  return setting("late_fault") ? CUDA_ERROR_ILLEGAL_ADDRESS : give(&is_gated, false);
}

// Capture is left to the tests that have a GPU.
CUresult StreamGetCaptureInfo(CUstream, CUstreamCaptureStatus* status, cuuint64_t*, CUgraph*,
                              const CUgraphNode**, size_t*) {
  return give(status, CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult ThreadExchangeStreamCaptureMode(CUstreamCaptureMode*) { return ok; }
CUresult UserObjectCreate(CUuserObject*, void*, CUhostFn, unsigned, unsigned) {
  return CUDA_ERROR_NOT_SUPPORTED;
}
CUresult UserObjectRelease(CUuserObject, unsigned) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult GraphRetainUserObject(CUgraph, CUuserObject, unsigned, unsigned) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult EventCreate(CUevent* event, unsigned) { return give(event, new CUevent_st{}); }
CUresult EventRecord(CUevent event, CUstream) { return give(&event->time_us, now_us); }
CUresult EventElapsedTime(float* ms, CUevent start, CUevent stop) {
  return give(ms, 1e-3 * (stop->time_us - start->time_us));
}

CUresult LibraryLoadData(CUlibrary* library, const void* image, CUjit_option*, void**, unsigned,
                         CUlibraryOption*, void**, unsigned) {
  last_image = image;
  return std::memcmp(image, "\177ELF", 4) == 0 ? give(library, &any_library)
                                               : CUDA_ERROR_INVALID_IMAGE;
}
CUresult LibraryUnload(CUlibrary) { return ok; }
CUresult LibraryGetKernel(CUkernel* kernel, CUlibrary, const char* name) {
  if (applies("unloadable", name)) return scripted_error(CUDA_ERROR_INVALID_IMAGE);
  if (!runner && std::strstr(name, "_map_")) learn_map(last_image);
  return give(kernel, &kernels.emplace_back(CUkern_st{name}));
}
CUresult KernelGetFunction(CUfunction* function, CUkernel kernel) {
  return give(function, reinterpret_cast<CUfunction>(kernel));
}
CUresult FuncGetAttribute(int* value, CUfunction_attribute, CUfunction) { return give(value, 32); }
CUresult OccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int block_size,
                                                   size_t) {
  return give(blocks, 2048 / block_size);
}
CUresult LaunchKernelEx(const CUlaunchConfig* launch, CUfunction function, void** parameters,
                        void**) {
  const std::string& name = reinterpret_cast<CUkernel>(function)->name;
  if (contexts.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (setting("green") && contexts.back() != &green) return CUDA_ERROR_INVALID_HANDLE;
  if (runner) return runner(name.c_str(), *launch, parameters), ok;
  if (applies("fault", name)) return scripted_error(CUDA_ERROR_ILLEGAL_ADDRESS);
  is_gated |= name == "redux_helper_gate";
  if (setting("stall")) return ok;
  now_us += name.starts_with("ladder_") ? run_ladder_kernel(name, *launch, parameters, is_gated)
                                        : run_kernel(name, *parameters, is_gated);
  return ok;
}

// The lock puts all calls in an order that the real driver does not promise. Were ThreadSanitizer
// to see that order, it would miss nearly every race among the callers.
class UnseenLock {
 public:
  UnseenLock() {
    annotate({AnnotateIgnoreSyncBegin, AnnotateIgnoreWritesBegin});
    mutex.lock();
  }
  UnseenLock(const UnseenLock&) = delete;
  UnseenLock& operator=(const UnseenLock&) = delete;
  ~UnseenLock() {
    mutex.unlock();
    annotate({AnnotateIgnoreWritesEnd, AnnotateIgnoreSyncEnd});
  }

 private:
  static void annotate(std::initializer_list<Annotation*> annotations) {
    for (Annotation* annotation : annotations) {
      if (annotation) annotation(__FILE__, __LINE__);
    }
  }
};

// Wraps a function so that it holds the lock and is counted.
template <auto function, class... Arguments>
void* entry(const char* name, CUresult (*)(Arguments...)) {
  static const std::string counted_as = name;
  return reinterpret_cast<void*>(+[](Arguments... arguments) {
    const UnseenLock lock;
    ++calls[counted_as];
    return function(arguments...);
  });
}

}  // namespace
}  // namespace redux::test::fake

#pragma GCC visibility push(default)
using namespace redux::test::fake;

CUresult cuDriverGetVersion(int* version) { return give(version, number("driver", 13000)); }

CUresult cuGetProcAddress_v2(const char* symbol, void** pointer, int version, cuuint64_t,
                             CUdriverProcAddressQueryResult*) {
#define REDUX_ENTRY(name, version) \
  {"cu" #name, entry<name>(#name, PFN_cu##name##_v##version{name})},
  static const std::map<std::string, void*> entries = {REDUX_DRIVER_FUNCTIONS(REDUX_ENTRY)};
  if (version >= 12050 && symbol == std::string("cuStreamGetCtx")) {
    return give(pointer, entry<StreamGetCtx_v2>("StreamGetCtx_v2", StreamGetCtx_v2));
  }
  if (version >= 12040 && symbol == std::string("cuCtxFromGreenCtx")) {
    return give(pointer, entry<CtxFromGreenCtx>("CtxFromGreenCtx", CtxFromGreenCtx));
  }
  return give(pointer, entries.contains(symbol) ? entries.at(symbol) : nullptr);
}

extern "C" int fake_cuda_calls(const char* function) {
  const UnseenLock lock;
  return calls[function];
}

extern "C" void fake_cuda_run_kernels_with(redux::test::KernelRunner given) { runner = given; }
