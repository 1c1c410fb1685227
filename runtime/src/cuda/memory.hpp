// Questions about the caller's pointers, and the library's own allocations.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "runtime/src/cuda/gpu.hpp"

namespace redux::core {

// The GPU that holds `data`, else GPU 0.
const Gpu& owner_of(const void* data);

struct AddressRange {
  CUdeviceptr start;
  CUdeviceptr end;
};

// The address at which a kernel in the current context reaches `data`, of an array that spans
// `range`. Refuses memory that would fault, since that ends CUDA for the whole process, and a range
// that leaves its allocation. `what` names the array in the error.
void* device_pointer(const void* data, AddressRange range, std::string_view what, const Gpu& gpu,
                     bool is_captured);

// It has ended on return, and works during a capture.
void clear_now(void* memory, std::size_t bytes);

// Stream-ordered memory, which unlike cuMemAlloc's survives a device reset.
void* allocate_on(CUstream stream, std::size_t bytes, const Gpu& gpu);

// At least `bytes`, never to be freed. It is ready for any stream, and survives a device reset.
std::span<char> allocate_for_good(std::size_t bytes, const Gpu& gpu);

}  // namespace redux::core
