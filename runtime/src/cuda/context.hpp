// Guards that change this thread's CUDA state and put it back as they found it.
#pragma once

#include "runtime/src/cuda/gpu.hpp"

namespace redux::core {

// Makes a context current.
class ContextScope {
 public:
  // The stream's context. A default stream on a thread with no context gets the primary context of
  // the GPU that holds `data`, else of GPU 0, as the CUDA runtime would give it.
  explicit ContextScope(CUstream stream, const void* data = nullptr);
  // The GPU's primary context.
  explicit ContextScope(const Gpu& gpu);
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

  const Gpu& gpu() const { return *gpu_; }

 private:
  void enter(CUcontext context);

  const Gpu* gpu_ = nullptr;
  bool is_pushed_ = false;
};

// Lets this thread allocate and wait without ruining a graph capture, its own or another thread's.
class RelaxedCapture {
 public:
  RelaxedCapture() { REDUX_CU(ThreadExchangeStreamCaptureMode, &mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is open by now
  ~RelaxedCapture() { driver().ThreadExchangeStreamCaptureMode(&mode_); }

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// A stream that neither waits for the caller's work nor disturbs a capture. None is kept between
// calls, since a device reset would destroy it without our knowing.
class SideStream {
 public:
  SideStream() { REDUX_CU(StreamCreate, &stream_, CU_STREAM_NON_BLOCKING); }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is open by now
  ~SideStream() { driver().StreamDestroy(stream_); }

  CUstream get() const { return stream_; }
  void wait() const { REDUX_CU(StreamSynchronize, stream_); }

 private:
  RelaxedCapture relaxed_;
  CUstream stream_ = nullptr;
};

// Unlike a stream's handle, it is never reused. Asking for it would ruin a capture.
using StreamId = unsigned long long;

inline StreamId id_of(CUstream stream) {
  StreamId id = 0;
  REDUX_CU(StreamGetId, stream, &id);
  return id;
}

// The graph that the stream is being captured into, or null.
CUgraph capturing_graph(CUstream stream);

}  // namespace redux::core
