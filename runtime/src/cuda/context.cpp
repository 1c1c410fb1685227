#include "runtime/src/cuda/context.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "runtime/src/cuda/memory.hpp"

namespace redux::core {
namespace {

bool is_default(CUstream stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's macros
  return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

// Retaining also revives the context after a reset. We hold one reference for good, so that the
// context outlives the work that we queue in it.
CUcontext primary_context(const Gpu& gpu) {
  static std::mutex mutex;
  static auto& held = *new std::set<int>;
  const std::lock_guard lock(mutex);
  CUcontext context = retain_primary_context(gpu);
  if (!held.insert(gpu.ordinal).second) REDUX_CU(DevicePrimaryCtxRelease, gpu.handle);
  return context;
}

// Some drivers refuse a green context's stream in the older call.
CUcontext context_of(CUstream stream) {
  CUcontext context = nullptr;
  void* green = nullptr;
  driver().StreamGetCtx_v2 ? REDUX_CU(StreamGetCtx_v2, stream, &context, &green)
                           : REDUX_CU(StreamGetCtx, stream, &context);
  if (green) REDUX_CU(CtxFromGreenCtx, &context, green);
  return context;
}

}  // namespace

ContextScope::ContextScope(CUstream stream, const void* data) {
  CUcontext current = nullptr;
  REDUX_CU(CtxGetCurrent, &current);
  CUcontext wanted = current;
  if (!is_default(stream)) {
    wanted = context_of(stream);
  } else if (!current) {
    wanted = primary_context(owner_of(data));
  }
  const std::vector<Gpu>& all = gpus();
  if (wanted != current) enter(wanted);

  CUdevice handle = 0;
  const CUresult result = driver().CtxGetDevice(&handle);
  if (result != CUDA_SUCCESS && is_pushed_) driver().CtxPopCurrent(nullptr);
  check(result, "cuCtxGetDevice");
  gpu_ = &*std::ranges::find(all, handle, &Gpu::handle);
}

ContextScope::ContextScope(const Gpu& gpu) : gpu_(&gpu) { enter(primary_context(gpu)); }

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is open by now
ContextScope::~ContextScope() {
  if (is_pushed_) driver().CtxPopCurrent(nullptr);
}

void ContextScope::enter(CUcontext context) {
  REDUX_CU(CtxPushCurrent, context);
  is_pushed_ = true;
}

CUgraph capturing_graph(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  REDUX_CU(StreamGetCaptureInfo, stream, &status, nullptr, &graph, nullptr, nullptr);
  if (status == CU_STREAM_CAPTURE_STATUS_INVALIDATED) {
    throw_cuda_error(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "capturing a reduction");
  }
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : nullptr;
}

}  // namespace redux::core
