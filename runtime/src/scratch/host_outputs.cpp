#include "runtime/src/scratch/host_outputs.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>

#include "runtime/src/cuda/memory.hpp"
#include "runtime/src/problem/error.hpp"

namespace redux::core {
namespace {

using namespace std::chrono_literals;

// A result has arrived once it differs from this. One that happens to equal it costs only time.
constexpr unsigned char blank = 0xa5;
constexpr std::size_t most_polled_bytes = 512;
// Polling saves 2 us. After this long, the driver waits in our place, and reports any fault.
constexpr auto longest_poll = 100us;

constexpr std::size_t least_buffer_bytes = 4 << 10;
constexpr std::size_t most_spare_bytes = 256 << 20;

}  // namespace

// The pages are ours and only lent to the driver, since a device reset would free the driver's own.
class HostOutputs::Buffer {
 public:
  explicit Buffer(std::size_t bytes)
      : bytes_(bytes),
        data_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (data_ == MAP_FAILED)
      fail(REDUX_ERROR_OUT_OF_MEMORY, "the host has no {} bytes for the results", bytes);
    madvise(data_, bytes, MADV_DONTFORK);  // or a fork could leave us on other pages than the GPU
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is open by now
  ~Buffer() {
    driver().MemHostUnregister(data_);
    munmap(data_, bytes_);
  }

  std::size_t bytes() const { return bytes_; }
  unsigned char* data() const { return static_cast<unsigned char*>(data_); }

  void* on_device() const {
    if (void* address = pinned_address(data_)) return address;
    const RelaxedCapture relaxed;
    REDUX_CU(MemHostRegister, data_, bytes_,
             CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
    return pinned_address(data_);
  }

 private:
  std::size_t bytes_;
  void* data_;
};

class HostOutputs::Spares {
 public:
  static Spares& instance() {
    static auto& spares = *new Spares;  // never freed, since CUDA may not be called at exit
    return spares;
  }

  std::unique_ptr<Buffer> take(std::size_t wanted) {
    const std::size_t bytes = std::bit_ceil(std::max(wanted, least_buffer_bytes));
    if (const std::lock_guard lock(mutex_); !by_size_[bytes].empty()) {
      std::unique_ptr<Buffer> buffer = std::move(by_size_[bytes].back());
      by_size_[bytes].pop_back();
      bytes_ -= bytes;
      return buffer;
    }
    return std::make_unique<Buffer>(bytes);
  }

  void keep(std::unique_ptr<Buffer>& buffer) {
    const std::lock_guard lock(mutex_);
    if (bytes_ + buffer->bytes() > most_spare_bytes) return;
    bytes_ += buffer->bytes();
    by_size_[buffer->bytes()].push_back(std::move(buffer));
  }

 private:
  std::mutex mutex_;
  std::map<std::size_t, std::vector<std::unique_ptr<Buffer>>> by_size_;
  std::size_t bytes_ = 0;
};

HostOutputs::HostOutputs(CUstream stream, bool may_poll) : stream_(stream), may_poll_(may_poll) {}

// A call that failed halfway may have left a kernel that will still write.
// NOLINTNEXTLINE(bugprone-exception-escape): the driver is open by now
HostOutputs::~HostOutputs() {
  if (!is_delivered_ && !outputs_.empty()) driver().StreamSynchronize(stream_);
  for (Output& output : outputs_) Spares::instance().keep(output.buffer);
}

void* HostOutputs::stand_in_for(void* memory, std::size_t bytes, std::size_t width) {
  const Output& output =
      outputs_.emplace_back(Output{memory, bytes, width, Spares::instance().take(bytes)});
  bytes_ += bytes;
  if (is_polled()) std::memset(output.buffer->data(), blank, bytes);
  return output.buffer->on_device();
}

bool HostOutputs::is_polled() const { return may_poll_ && bytes_ <= most_polled_bytes; }

// Each element is stored whole, so one byte of it vouches for the rest.
bool HostOutputs::has_arrived() const {
  return std::ranges::all_of(outputs_, [](const Output& output) {
    const volatile unsigned char* bytes = output.buffer->data();
    for (std::size_t at = 0; at < output.bytes; at += output.width) {
      if (std::count(bytes + at, bytes + at + output.width, blank) == std::ptrdiff_t(output.width))
        return false;
    }
    return true;
  });
}

void HostOutputs::deliver() {
  const auto end = std::chrono::steady_clock::now() + (is_polled() ? longest_poll : 0us);
  bool is_there = outputs_.empty();
  while (!is_there && std::chrono::steady_clock::now() < end) is_there = has_arrived();
  if (!is_there) {
    const RelaxedCapture relaxed;
    REDUX_CU(StreamSynchronize, stream_);
  }
  std::atomic_thread_fence(std::memory_order_acquire);
  for (const Output& output : outputs_)
    std::memcpy(output.memory, output.buffer->data(), output.bytes);
  is_delivered_ = true;
}

}  // namespace redux::core
