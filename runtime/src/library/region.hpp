// The memory of one of a call's arrays.
#pragma once

#include "runtime/src/cuda/memory.hpp"
#include "runtime/src/launch/launch.hpp"

namespace redux::core {

// With any gaps between its elements.
struct Region {
  Region(std::string_view its_name, const void* pointer, Dtype dtype, const Extent& extent)
      : name(its_name),
        data(extent.count > 0 ? pointer : nullptr),
        type(info(dtype)),
        width(size_of(dtype)),
        start(to_address(data) + extent.first * width),
        end(start + extent.count * width) {}

  bool overlaps(const Region& other) const {
    return data && other.data && start < other.end && other.start < end;
  }

  // The GPU's address of the element that lies `shift` from the caller's pointer.
  void* on(const Target& target, std::int64_t shift = 0, AddressRange* last_seen = nullptr) const {
    if (!data) return nullptr;
    if (start % type.bytes != 0) {
      refuse("the {} ({}) is not aligned to the {} bytes of {}", name, data, type.bytes, type.name);
    }
    const void* reached =
        device_pointer(data, {start, end}, name, target.gpu, target.is_captured, last_seen);
    return to_pointer(to_address(reached) + shift * width);
  }

  std::string_view name;
  const void* data;  // null if the call has no such array
  const DtypeInfo& type;
  std::uint64_t width;
  CUdeviceptr start;
  CUdeviceptr end;
};

inline void require_apart(const Region& written, const Region& other) {
  if (!written.overlaps(other)) return;
  refuse("the {} ({}) overlaps the {} ({}); give it memory of its own", written.name, written.data,
         other.name, other.data);
}

}  // namespace redux::core
