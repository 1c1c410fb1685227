// Questions about the caller's pointers, and the library's own allocations.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "runtime/src/cuda/context.hpp"

namespace redux::core {

// The GPU that holds `data`, else GPU 0.
const Gpu& owner_of(const void* data);

struct AddressRange {
  CUdeviceptr start;
  CUdeviceptr end;

  bool holds(AddressRange other) const { return start <= other.start && other.end <= end; }
};

// The address at which a kernel in the current context reaches `data`, of an array that spans
// `range`. Refuses memory that would fault, since that ends CUDA for the whole process, and a range
// that leaves its allocation. `what` names the array in the error.
//
// A call that has many arrays keeps the allocation that was `last_seen`, since the next array often
// lies in it too, and the driver then need not be asked.
void* device_pointer(const void* data, AddressRange range, std::string_view what, const Gpu& gpu,
                     bool is_captured, AddressRange* last_seen = nullptr);

// The same for host memory, or null unless that is pinned.
void* pinned_address(const void* data);

// It has ended on return, and works during a capture.
void clear_now(void* memory, std::size_t bytes);

// Stream-ordered memory, which unlike cuMemAlloc's survives a device reset.
void* allocate_on(CUstream stream, std::size_t bytes, const Gpu& gpu);

// Such memory, for the work that is queued on the stream while this lives.
class StreamMemory {
 public:
  StreamMemory(CUstream stream, std::size_t bytes, const Gpu& gpu)
      : stream_(stream), data_(allocate_on(stream, bytes, gpu)) {}
  StreamMemory(const StreamMemory&) = delete;
  StreamMemory& operator=(const StreamMemory&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is open by now
  ~StreamMemory() { driver().MemFreeAsync(to_address(data_), stream_); }

  void* get() const { return data_; }

 private:
  RelaxedCapture relaxed_;
  CUstream stream_;
  void* data_;
};

// Waits for the stream, and gives a copy of a value in the GPU's memory.
template <class T>
T fetch(const T* from, CUstream stream) {
  T value{};
  REDUX_CU(MemcpyDtoHAsync, &value, to_address(from), sizeof value, stream);
  REDUX_CU(StreamSynchronize, stream);
  return value;
}

// At least `bytes`, never to be freed. It is ready for any stream, and survives a device reset.
std::span<char> allocate_for_good(std::size_t bytes, const Gpu& gpu);

}  // namespace redux::core
