// The CUDA driver API, opened on first need so that programs start on machines without it.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <optional>
#include <string_view>

// Each function, without its "cu", and the version of the signature that CUDA 12.0 gives it.
#define REDUX_DRIVER_FUNCTIONS(X)                    \
  X(CtxGetCurrent, 4000)                             \
  X(CtxGetDevice, 2000)                              \
  X(CtxPopCurrent, 4000)                             \
  X(CtxPushCurrent, 4000)                            \
  X(CtxSynchronize, 2000)                            \
  X(DeviceGet, 2000)                                 \
  X(DeviceGetAttribute, 2000)                        \
  X(DeviceGetCount, 2000)                            \
  X(DeviceGetName, 2000)                             \
  X(DevicePrimaryCtxRelease, 11000)                  \
  X(DevicePrimaryCtxRetain, 7000)                    \
  X(DeviceTotalMem, 3020)                            \
  X(EventCreate, 2000)                               \
  X(EventElapsedTime, 2000)                          \
  X(EventRecord, 2000)                               \
  X(FuncGetAttribute, 2020)                          \
  X(GetErrorName, 6000)                              \
  X(GetErrorString, 6000)                            \
  X(GraphRetainUserObject, 11030)                    \
  X(Init, 2000)                                      \
  X(KernelGetFunction, 12000)                        \
  X(LaunchKernelEx, 11060)                           \
  X(LibraryGetKernel, 12000)                         \
  X(LibraryLoadData, 12000)                          \
  X(LibraryUnload, 12000)                            \
  X(MemAddressFree, 10020)                           \
  X(MemAddressReserve, 10020)                        \
  X(MemAlloc, 3020)                                  \
  X(MemAllocFromPoolAsync, 11020)                    \
  X(MemCreate, 10020)                                \
  X(MemFree, 3020)                                   \
  X(MemFreeAsync, 11020)                             \
  X(MemGetAllocationGranularity, 10020)              \
  X(MemGetInfo, 3020)                                \
  X(MemHostAlloc, 2020)                              \
  X(MemHostRegister, 6050)                           \
  X(MemHostUnregister, 4000)                         \
  X(MemMap, 10020)                                   \
  X(MemPoolCreate, 11020)                            \
  X(MemPoolSetAttribute, 11020)                      \
  X(MemRelease, 10020)                               \
  X(MemSetAccess, 10020)                             \
  X(MemUnmap, 10020)                                 \
  X(MemcpyDtoHAsync, 3020)                           \
  X(MemcpyHtoDAsync, 3020)                           \
  X(MemsetD8Async, 3020)                             \
  X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(PointerGetAttributes, 7000)                      \
  X(StreamCreate, 2000)                              \
  X(StreamDestroy, 4000)                             \
  X(StreamGetCaptureInfo, 11030)                     \
  X(StreamGetCtx, 9020)                              \
  X(StreamGetId, 12000)                              \
  X(StreamSynchronize, 2000)                         \
  X(ThreadExchangeStreamCaptureMode, 10010)          \
  X(UserObjectCreate, 11030)                         \
  X(UserObjectRelease, 11030)

// REDUX_CU(MemAlloc, &address, bytes) calls cuMemAlloc, and throws if it fails.
#define REDUX_CU(function, ...) \
  ::redux::core::check(::redux::core::driver().function(__VA_ARGS__), "cu" #function)

namespace redux::core {

struct Driver {
#define REDUX_MEMBER(function, version) PFN_cu##function##_v##version function;
  REDUX_DRIVER_FUNCTIONS(REDUX_MEMBER)
#undef REDUX_MEMBER
  int version;  // 13000 for CUDA 13.0

  // Null before CUDA 12.5. They are spelt out, since older headers lack them.
  CUresult (*StreamGetCtx_v2)(CUstream stream, CUcontext* context, void** green_context);
  CUresult (*CtxFromGreenCtx)(CUcontext* context, void* green_context);
};

// Opens and initialises the driver. Throws REDUX_ERROR_NO_DEVICE with what is missing.
Driver open_driver();

inline const Driver& driver() {
  static const Driver api = open_driver();
  return api;
}

// The driver's CUDA version, if one is installed. Does not initialise it.
std::optional<int> installed_driver_version();

[[noreturn]] void throw_cuda_error(CUresult result, std::string_view call);

inline void check(CUresult result, std::string_view call) {
  if (result != CUDA_SUCCESS) throw_cuda_error(result, call);
}

inline CUdeviceptr to_address(const void* pointer) {
  return reinterpret_cast<CUdeviceptr>(pointer);
}
inline void* to_pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace redux::core
