#include "runtime/src/scratch/arena.hpp"

#include <utility>

#include "runtime/src/cuda/memory.hpp"

namespace redux::core {

void* Arena::allocate(std::size_t bytes, const Gpu& gpu) {
  const std::size_t rounded = (bytes + 255) / 256 * 256;
  const std::lock_guard lock(mutex_);
  if (rounded > left_) {
    const std::span<char> pages = allocate_for_good(rounded, gpu);
    next_ = pages.data();
    left_ = pages.size();
  }
  left_ -= rounded;
  return std::exchange(next_, next_ + rounded);
}

}  // namespace redux::core
