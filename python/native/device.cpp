#include "python/native/device.hpp"

#include <string>

#include "runtime/src/cuda/context.hpp"

namespace redux::python {
namespace {

namespace nb = nanobind;

// Allocating and freeing are relaxed, or the garbage collector could ruin a graph's capture.
class Memory {
 public:
  Memory(std::size_t bytes, int device) : gpu_(gpu_numbered(device)) {
    const core::ContextScope scope(gpu_);
    const core::RelaxedCapture relaxed;
    REDUX_CU(MemAlloc, &address_, std::max<std::size_t>(bytes, 1));
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  ~Memory() {
    try {
      const core::ContextScope scope(gpu_);
      const core::RelaxedCapture relaxed;
      REDUX_CU(MemFree, address_);
    } catch (const std::exception&) {  // the driver has shut down, and the memory with it
    }
  }

  CUdeviceptr address() const { return address_; }

 private:
  const core::Gpu& gpu_;
  CUdeviceptr address_ = 0;
};

CUstream stream_at(std::uintptr_t handle) {
  return static_cast<CUstream>(core::to_pointer(handle));
}

int device_of(CUdeviceptr address) {
  int device = 0;
  void* to = &device;
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL;
  if (address) REDUX_CU(PointerGetAttributes, 1, &which, &to, address);
  return device;
}

void wait_for_stream(int device, std::uintptr_t stream) {
  const core::ContextScope scope(gpu_numbered(device));
  REDUX_CU(StreamSynchronize, stream_at(stream));
}

void wait_for_all_streams(int device) {
  const core::ContextScope scope(gpu_numbered(device));
  core::check(core::driver().CtxSynchronize(), "cuCtxSynchronize");
}

// Runs `copy` on the legacy stream, and waits for it.
void copy_now(int device, auto copy) {
  const nb::gil_scoped_release released;
  const core::ContextScope scope(gpu_numbered(device));
  copy();
  REDUX_CU(StreamSynchronize, nullptr);
}

nb::bytes download(int device, CUdeviceptr address, std::size_t size) {
  std::string data(size, '\0');
  copy_now(device, [&] { REDUX_CU(MemcpyDtoHAsync, data.data(), address, size, nullptr); });
  return nb::bytes(data.data(), size);
}

void upload(int device, CUdeviceptr address, const nb::bytes& bytes) {
  const std::string_view data(bytes.c_str(), bytes.size());
  copy_now(device, [&] { REDUX_CU(MemcpyHtoDAsync, address, data.data(), data.size(), nullptr); });
}

}  // namespace

const core::Gpu& gpu_numbered(int device) {
  const std::vector<core::Gpu>& all = core::gpus();
  if (device < 0 || device >= std::ssize(all)) core::refuse("there is no GPU {}", device);
  return all[device];
}

void bind_device(nb::module_& module) {
  using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Memory>(module, "Memory")
      .def(nb::init<std::size_t, int>(), WithoutGil())
      .def_prop_ro("address", &Memory::address);
  module.def("device_of", device_of);
  module.def("wait_for_stream", wait_for_stream, WithoutGil());
  module.def("wait_for_all_streams", wait_for_all_streams, WithoutGil());
  module.def("download", download);
  module.def("upload", upload);
}

}  // namespace redux::python
